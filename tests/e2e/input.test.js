import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { startNats, startZoneOf, untilJoined } from "./support/nats.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";

/** The step of games/hoppers.c. */
function predict({ position, velocity, fields }, { hop }) {
  const hops = hop && !fields.held;
  velocity.x = 0.99 * velocity.x + 7.3 * hops;
  position.x += velocity.x / 60;
  fields.hops += hops;
  fields.held = hop;
}

function untilExact(client, hops) {
  let mark = client.stats;
  return until("30 ticks in a row that were predicted to the bit", () => {
    assert.equal(client.view.avatar.shown.hops, hops);
    if (client.stats.mispredictedTicks > mark.mispredictedTicks) mark = client.stats;
    return client.stats.predictedTicks >= mark.predictedTicks + 30;
  });
}

test("every kind of client plays a game with input_per_tick", async (t) => {
  const server = await new Program(t, "../tests/hoppers", ["--listen", "127.0.0.1:0"]).listening();
  const gateway = await startGateway(t, server);
  const native = await Headless.join(t, server, "native");
  const page = await LibraryClient.join(t, gateway, "page", { predict });
  const bare = await BareV1.join(t, gateway, "bare");
  const classic = await Classic.join(t, gateway, "classic");
  const { client } = page;
  const hopsOf = (name) =>
    [...client.entities.values()].find(({ fields }) => fields.name === name)?.fields.hops;

  await t.test("presses that take no time each count once", async () => {
    for (let number = 1; number <= 10; number++) {
      const input = { hop: number % 2 === 1 };
      client.hold(input);
      native.write(`input|${JSON.stringify(input)}`);
      bare.send(`input|${JSON.stringify([number, 0, input])}`);
    }
    await until("five hops each", () =>
      ["page", "native", "bare"].every((name) => hopsOf(name) === 5),
    );
    await classic.sees("page");
  });

  await t.test("so does one that is made while the connection is mended", async () => {
    page.socket.terminate();
    await until("the break", () => page.interruptions.length > 0);
    for (const hop of [true, false]) client.hold({ hop });
    await until("the sixth hop", () => hopsOf("page") === 6);
  });

  await t.test("JavaScript's replay comes to the server's result", () => untilExact(client, 6));
});

test("a transfer answers the call that asked for it, and input goes on by the tick", async (t) => {
  const nats = await startNats(t);
  const start = (zone) => startZoneOf(t, "../tests/hoppers", nats, zone);
  const west = await start("west");
  const gateway = await startGateway(t, west);
  const native = await Headless.join(t, west, "native");
  const { client } = await LibraryClient.join(t, gateway, "page", { predict });
  const hold = (hop) => {
    client.hold({ hop });
    native.write(`input|${JSON.stringify({ hop })}`);
  };
  const untilHops = (count) =>
    until(`${count} hops each`, () =>
      ["page", "native"].every((name) =>
        [...client.entities.values()].some(
          ({ fields }) => fields.name === name && fields.hops === count,
        ),
      ),
    );
  for (const hop of [true, false, true, false, true]) hold(hop);
  await untilHops(3);

  await assert.rejects(client.call("cross", "east"), { code: "rejected", message: "down" });
  // It starts late, so its ticks are behind those of the west.
  await untilJoined([west, await start("east")]);

  for (const [from, to] of [
    ["west", "east"],
    ["east", "west"],
  ]) {
    const answers = native.all("answer").length;
    native.write(`cross|"${to}"`);
    assert.equal(await client.call("cross", to), from);
    assert.equal((await until("the answer", () => native.all("answer")[answers])).data, from);
    // The new avatar has not hopped yet, and the key is still down.
    await untilHops(1);
    assert.equal(client.zone, to);
    for (const hop of [false, true, false, true]) hold(hop);
    await untilHops(3);
    await untilExact(client, 3);
  }
  assert.deepEqual(native.all("error"), []);
});
