import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { Classic } from "./support/sockets.js";
import { startChatter, startGateway, startStack } from "./support/stack.js";
import { letPass, timed, until } from "./support/wait.js";

const REFUSAL = { Characters: null, Error: "Cannot login. Try another name" };
const FAR_AWAY = { x: 2000, y: 100 };

test("before its login, a client sees the spawn point, even when nobody is there", async (t) => {
  const { server, gateway } = await startStack(t);
  const watcher = await Classic.open(t, gateway);
  await until("a view", () => watcher.view);
  assert.deepEqual(watcher.frames, [{ Characters: {}, Error: "" }]);

  await Headless.join(t, server, "ann");
  await watcher.sees("ann");
  const seenBefore = watcher.views.length;
  watcher.login("bob");
  await watcher.sees("bob");
  const others = watcher.views.slice(seenBefore).map((view) => view.ann?.Name);
  assert.deepEqual(new Set(others), new Set(["ann"]), "nobody seems to leave at a login");
});

test("a view has exactly NanoMMO's fields, and stops coming when all is at rest", async (t) => {
  const { gateway } = await startStack(t);
  const bob = await Classic.join(t, gateway, "bob");
  bob.send('set-dst|{"x":130,"Y":140.0,"unknown":[]}');
  await bob.seesAt("bob", { x: 130, y: 140 });
  const place = { X: 130, Y: 140 };
  const arrived = { Pos: place, Dst: place, Angle: 0.927, Speed: 100, Name: "bob" };
  assert.deepEqual(bob.frames.at(-1), { Characters: { bob: arrived }, Error: "" });

  const count = bob.frames.length;
  await letPass(1200);
  assert.equal(bob.frames.length, count);
});

test("a walk is shown as of now, 20 times a second at most", async (t) => {
  const { gateway } = await startStack(t);
  const bob = await Classic.join(t, gateway, "bob");
  const before = bob.views.length;
  const elapsedMs = await timed(() => {
    bob.walkTo({ x: 300, y: 100 });
    return bob.seesAt("bob", { x: 300, y: 100 });
  });
  const steps = bob.views.slice(before).map((view) => view.bob.Pos.X);
  t.diagnostic(`${steps.length} views in ${elapsedMs} ms`);
  assert(elapsedMs > 1900, "200 units take two seconds");
  assert(steps.length >= 15 && steps.length <= elapsedMs / 50 + 1);
  assert(steps.every((x, i) => i === 0 || x > steps[i - 1]));
});

test("a client outlives its 128th ping, whose number is no longer one byte of UTF-8", async (t) => {
  const { gateway } = await startStack(t);
  const bob = await Classic.join(t, gateway, "bob");
  bob.walkTo({ x: 8000, y: 100 });
  await until("140 views", () => bob.frames.length > 140 || bob.closeCode, 60_000);
  assert.equal(bob.closeCode, undefined);
});

test("with two pings unanswered the gateway waits, then writes the newest view", async (t) => {
  const { server, gateway } = await startStack(t);
  const ann = await Headless.join(t, server, "ann");
  const watcher = await Classic.open(t, gateway, { autoPong: false });
  const pings = [];
  watcher.socket.on("ping", (payload) => pings.push(payload));
  await watcher.sees("ann");
  ann.walkTo({ x: 200, y: 100 });
  await ann.seesAt("ann", { x: 200, y: 100 });
  assert.deepEqual([watcher.views.length, pings.length], [2, 2]);

  watcher.socket.pong(pings[1]);
  await until("a third view", () => watcher.views[2]);
  assert(watcher.views[2].ann.Pos.X > 190);
});

test("a bad name is refused in NanoMMO's words, and the client may try again", async (t) => {
  const { server, gateway } = await startStack(t);
  await Headless.join(t, server, "café");
  const client = await Classic.open(t, gateway);
  const names = [
    "café",
    "cafe\u0301",
    " café ",
    "",
    "  ",
    "a".repeat(33),
    "a\nb",
    "\0",
    7,
    {},
    true,
  ];
  for (const name of names) client.login(name);
  client.login("bob");
  await client.sees("bob");
  const refusals = client.frames.filter((frame) => frame.Error);
  assert.deepEqual(refusals, Array(names.length).fill(REFUSAL));
});

test("login|undefined and login|null get generated names", async (t) => {
  const { gateway } = await startStack(t);
  const clients = [await Classic.open(t, gateway), await Classic.open(t, gateway)];
  clients[0].send("login|undefined");
  clients[1].send("login|null");
  await until("both to be in view", () => clients[0].characters().size === 2);
  for (const name of clients[0].characters().keys()) assert.match(name, /^Player-\d+$/);
});

test("commands that follow the login at once all arrive in order, however many", async (t) => {
  const server = await startChatter(t);
  const gateway = await startGateway(t, server);
  const ann = await Headless.join(t, server, "ann");
  const bob = await Classic.open(t, gateway);
  const lines = Array.from({ length: 450 }, (_, i) => `${i}`.padEnd(200, "."));
  bob.login("bob");
  for (const line of lines) bob.say(line);
  await ann.hears("bob", lines.at(-1));
  assert.deepEqual(
    ann.heard().map(({ text }) => text),
    lines,
  );
  assert.deepEqual(bob.errors, []);
});

test("any end of the socket takes the player out at once", async (t) => {
  const { server, gateway } = await startStack(t, "--grace", 600);
  const ann = await Headless.join(t, server, "ann");
  const endings = [(socket) => socket.close(4000), (socket) => socket.terminate()];
  for (const end of endings) {
    const bob = await Classic.join(t, gateway, "bob");
    bob.walkTo(FAR_AWAY);
    await ann.sees("bob");
    end(bob.socket);
    assert((await timed(() => ann.losesSightOf("bob"))) < 3000);
  }
});
