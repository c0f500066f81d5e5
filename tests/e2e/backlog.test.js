import assert from "node:assert/strict";
import { test } from "node:test";
import { adminOf } from "./support/admin.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { startNats, startZoneOf, untilJoined } from "./support/nats.js";
import { BareV1 } from "./support/sockets.js";
import { startChatter, startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";

const numbersHeard = (player, from) =>
  player
    .heard()
    .filter((line) => line.from === from)
    .map(({ text }) => Number(text));

const upTo = (count) => Array.from({ length: count }, (_, i) => i);

test("clients that stop reading during megabytes of chat get all of it", async (t) => {
  const server = await startChatter(t);
  const gateway = await startGateway(t, server);
  const [talker, native, browser] = await Promise.all([
    Headless.join(t, server, "talker"),
    Headless.join(t, server, "native"),
    LibraryClient.join(t, gateway, "browser"),
  ]);
  const lines = 4000;
  native.program.child.kill("SIGSTOP");
  browser.socket.pause();
  try {
    talker.write(`burst|${lines}`);
    await until("the talker to hear itself", () => talker.heard().length === lines);
  } finally {
    native.program.child.kill("SIGCONT");
    browser.socket.resume();
  }
  for (const player of [native, browser]) {
    await until(`${player.name} to catch up`, () => player.heard().length === lines);
    assert.deepEqual(numbersHeard(player, "talker"), upTo(lines));
  }
  assert.deepEqual([native.all("reset"), talker.all("leave")], [[], []]);
  assert(browser.interruptions.every(({ code }) => code === "lost"));
});

test("past the bound each kind of client is told of a reset, and plays on", async (t) => {
  const server = await startChatter(t, "--admin", "127.0.0.1:0");
  const [admin, gateway] = await Promise.all([adminOf(server), startGateway(t, server)]);
  const [native, browser, bare] = await Promise.all([
    Headless.join(t, server, "native"),
    LibraryClient.join(t, gateway, "browser"),
    BareV1.join(t, gateway, "bare"),
  ]);
  bare.acknowledge();
  const resets = [];
  browser.client.on("reset", (reset) => resets.push(reset));
  const lines = 8300;
  const said = upTo(20);
  native.write(`burst|${lines}`);
  for (const number of said) native.say(String(lines + number));

  for (const player of [native, browser, bare]) {
    await player.hears("on_reset", "again");
    await player.hears("native", String(lines + said.at(-1)));
    const numbers = numbersHeard(player, "native");
    assert.deepEqual(numbers, upTo(lines + said.length).slice(numbers[0]));
  }
  assert.equal(native.all("reset").length, 1);
  assert.deepEqual(resets, [{ lostCommands: 0, reloaded: false, resumed: true }]);
  assert.deepEqual(
    bare.all("error").map(([command, , serial, code]) => [command, serial, code]),
    [[0, 1, "reset"]],
  );
  assert.equal((await admin.metrics()).get("freshet_resets_total"), 3);

  // A client that has only counted what arrived is in step.
  const [{ resume }] = await bare.receives("welcome");
  const again = await BareV1.open(t, gateway);
  again.send(`login|${JSON.stringify({ resume, events: bare.heard().length, rejected: 1 })}`);
  assert.equal((await again.receives("welcome"))[0].resumed, true);
  assert.deepEqual([browser.interruptions, native.all("reconnecting")], [[], []]);
  assert.equal(await native.leave(), 0);
});

test("a transfer waits for the megabytes of events that came before it", async (t) => {
  const nats = await startNats(t);
  const zones = ["west", "east"].map((zone) => startZoneOf(t, "../tests/chatter", nats, zone));
  const [west, east] = await Promise.all(zones);
  await untilJoined([west, east]);
  const bob = await Headless.join(t, west, "bob");
  bob.write('burst|2000\ntravel|"east"');
  await bob.prints("arrived");
  assert.deepEqual(numbersHeard(bob, "bob"), upTo(2000));
  assert.deepEqual(bob.all("reset"), []);
});
