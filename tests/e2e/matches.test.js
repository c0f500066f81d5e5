// Matches through a stop, with real processes. tests/server/ has the rest, in virtual time.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { startGame, startNats, startZoneOf, untilJoined } from "./support/nats.js";
import { startGateway } from "./support/stack.js";
import { letPass, until } from "./support/wait.js";

const DUEL = "../tests/duel";
const RETRY_MS = 1000;

/** A player of games/duel.c. `events` gives all that it has heard, as `{op, value}`. */
function duellist(name, send, events) {
  const heard = (wanted) => events().filter(({ op }) => op === wanted);
  const hears = async (op, number = 1) =>
    (await until(`${name} to hear ${op}`, () => heard(op)[number - 1])).value;
  const ask = (op, value) => {
    const number = heard("state").length + 1;
    send(op, value);
    return hears("state", number);
  };
  return { hears, ask };
}

async function inBrowser(t, gateway, name) {
  const page = new LibraryClient(t, gateway, name, {
    secret: `the secret of ${name}`,
    persistent: true,
  });
  const events = [];
  page.client.on("message", (event) => events.push(event));
  await until(`${name} to be welcome`, () => page.client.state === "playing");
  const send = (op, value) => page.client.send(op, value);
  return { page, ...duellist(name, send, () => events) };
}

/** A killed client's player is refused to others until its link has been silent for a while. */
async function natively(t, server, name) {
  const client = await until(`${name} to get in`, async () => {
    const next = new Headless(t, server, name);
    await until("an answer", () => next.all("welcome")[0] ?? next.all("error")[0]);
    if (next.all("welcome")[0]) return next;
    await next.program.crash();
    await letPass(RETRY_MS);
  });
  const send = (op, value) => client.write(`${op}|${JSON.stringify(value) ?? ""}`);
  const events = () => client.all("message").map(({ op, data }) => ({ op, value: data }));
  return { client, ...duellist(name, send, events) };
}

const untilAway = (server, who) =>
  until(`${who} to be away`, async () =>
    (await server.admin.get("/players")).some(
      ({ name, state }) => name === who && state === "away",
    ),
  );

describe("a stop", { concurrency: 2 }, () => {
  test("a match is played to its end through a rolling deploy", async (t) => {
    const nats = await startNats(t);
    const start = (name, ...flags) =>
      startZoneOf(t, DUEL, nats, "tables", "--instance", name, ...flags);
    // The old one has more room, so it gets a table that has a player in each.
    const old = await start("old");
    const fresh = await start("new", "--max-clients", 100);
    const both = { address: `${old.address},${fresh.address}` };
    const gateways = await Promise.all([both, fresh].map((server) => startGateway(t, server)));
    await untilJoined([old, fresh]);

    let ann = await inBrowser(t, gateways[0], "ann");
    let bob = await natively(t, fresh, "bob");
    const cat = await inBrowser(t, gateways[0], "cat");
    await Promise.all([ann.ask("find", ""), bob.ask("find", ""), cat.ask("find", "friends")]);
    const table = { instance: "old", code: "open-1", count: 0, waiting: false, wins: 0 };
    assert.deepEqual([await ann.hears("seated"), await bob.hears("seated")], [table, table]);
    await ann.ask("add");

    old.child.kill("SIGTERM");
    const moved = await cat.hears("joined", 2);
    assert.deepEqual([moved.instance, moved.code, moved.waiting], ["new", "friends", true]);
    assert.match((await old.admin.request("GET", "/health")).text, /"draining"/);
    assert.equal((await bob.ask("add")).count, 2);
    await bob.client.program.crash();

    // The new instance makes matches meanwhile, also of a login that came to the old one.
    const dan = await inBrowser(t, gateways[0], "dan");
    await dan.ask("find", "FRIENDS");
    assert.deepEqual(await cat.hears("seated"), { ...table, instance: "new", code: "friends" });

    // A new login and then a resume, both by way of the new instance.
    ann.page.client.on("reconnecting", () => ann.page.client.leave());
    ann.page.socket.terminate();
    await untilAway(old, "ann");
    ann = await inBrowser(t, gateways[1], "ann");
    assert.deepEqual(await ann.ask("look"), { ...table, count: 2 });
    ann.page.socket.terminate();
    assert.deepEqual(await ann.ask("add"), { ...table, count: 3 });

    bob = await natively(t, fresh, "bob");
    assert.deepEqual(await bob.ask("add"), { ...table, count: 4, wins: 1 });
    const after = await bob.hears("joined");
    assert.deepEqual([after.instance, after.wins], ["new", 1]);
    assert.equal((await ann.hears("joined")).instance, "new");
    assert.equal(await old.exit(), 0);

    // The gateway has no player there any more, and still hears of the stop.
    await gateways[0].says(/the server at \S+ has stopped/);
    const eve = await inBrowser(t, gateways[0], "eve");
    assert.equal((await eve.hears("joined")).instance, "new");
    fresh.child.kill("SIGINT");
    await fresh.says(/draining/);
  });

  test("a single server saves while it drains, and a second signal ends the wait", async (t) => {
    const flags = ["--data", scratchFolder(t)];
    const server = await startGame(t, DUEL, ...flags);
    const gateway = await startGateway(t, server);
    const players = [];
    for (const name of ["ann", "bob", "cat", "dan"]) {
      players.push(await inBrowser(t, gateway, name));
      await players.at(-1).ask("find", "");
    }
    await players[3].hears("seated");
    server.child.kill("SIGTERM");
    await server.says(/waiting up to 900 s for 2 held worlds/);
    for (let i = 0; i < 4; i++) await players[0].ask("add");
    assert.equal((await players[0].hears("saved")).wins, 1);
    assert.equal((await server.admin.metrics()).get("freshet_worlds_held"), 1);
    await server.stop();

    const again = await startGame(t, DUEL, ...flags, "--listen", server.address);
    assert.equal((await players[0].hears("joined", 2)).wins, 1);
    await again.stop();
  });
});
