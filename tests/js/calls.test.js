import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, Rig, SCHEMA } from "./rig.js";

const HAND = { name: "answer", type: "list", item: { name: "item", type: "bytes" } };
const COMMANDS = [...SCHEMA.commands, { name: "draw", type: "int", answer: HAND }];

const playing = (options) => Rig.playing({ schema: { ...SCHEMA, commands: COMMANDS }, ...options });

/** Its answer, or the code and reason of its failure. */
function call(rig, op = "draw", args = 1) {
  return rig.session.call(op, args, rig.now).catch(({ code, message }) => `${code}: ${message}`);
}

const settled = (promise) => Promise.race([promise, new Promise((r) => setImmediate(r, "waits"))]);

test("each call gets its own answer, in whatever order they come", async () => {
  const rig = playing();
  rig.send("say", "first");
  const calls = [call(rig), call(rig), call(rig, "say", "hi")];
  assert.deepEqual(rig.frames.slice(1), ["|draw|1", "|draw|1", '|say|"hi"']);
  rig.receive("answer", 1000, 4, null);
  rig.receive("error", 3, "The deck is empty", 1, "rejected");
  rig.receive("answer", 1000, 2, ["AP8="]);
  const expected = [[Uint8Array.of(0, 255)], "rejected: The deck is empty", null];
  assert.deepEqual(await Promise.all(calls), expected);
  assert.deepEqual(rig.heard(), []);
});

test("a call waits through a resume, and answers count as events", async () => {
  const rig = playing();
  const [first, second] = [call(rig), call(rig)];
  rig.receive("answer", 1000, 1, []);
  rig.reconnect();
  assert.equal(rig.sent("login")[0].events, 1);
  rig.welcome({ resumed: true, commands: 1 });
  assert.deepEqual(rig.sent("|draw"), [1]);
  assert.equal(await settled(second), "waits");
  rig.receive("answer", 1000, 2, []);
  assert.deepEqual(await Promise.all([first, second]), [[], []]);
});

test("a reset fails the calls whose ends it dropped, and no later one", async () => {
  const rig = playing();
  const calls = [call(rig), call(rig)];
  rig.receive("error", 0, "Too much", 1, "reset", 1);
  assert.deepEqual(await Promise.all(calls.map(settled)), ["reset: Too much", "waits"]);
});

test("a transfer fails what the old zone took, and the new one answers the rest", async () => {
  const rig = playing();
  const calls = [call(rig), call(rig)];
  rig.receive("transfer", { zone: "cave", ticket: "ticket", commands: 1 });
  rig.frames.length = 0;
  rig.receive("schema", { ...rig.schema, commands: [{ ...COMMANDS.at(-1), max: 9 }] });
  rig.welcome({ transferred: true, commands: 0 });
  assert.deepEqual(rig.sent("|draw"), [1]);
  rig.receive("answer", 5, 1, []);
  assert.deepEqual(await Promise.all(calls), ["moved: Moved to another server", []]);
});

for (const [ending, code, end] of [
  ["a kick", "kicked", (rig) => rig.receive("close", "kicked", "Bye")],
  ["a new player", "reset", (rig) => [rig.reconnect(), rig.welcome()]],
  ["a refused resume", "reset", (rig) => [rig.reconnect(), rig.receive("refused", "game", "No")]],
  ["an unreadable answer", "protocol", (rig) => rig.receive("answer", 1000, 1, 7)],
  ["a server that stays away", "timeout", (rig) => [rig.reconnect(), rig.run(60_100)]],
]) {
  test(`${ending} fails a call`, async () => {
    const rig = playing({ persistent: code === "timeout" });
    const outcome = call(rig);
    end(rig);
    assert.match(await settled(outcome), new RegExp(`^${code}: `));
  });
}

test("a call that cannot be sent fails at once", async () => {
  assert.equal(await call(new Rig()), "offline: Not logged in");
  const rig = playing();
  await assert.rejects(rig.session.call("draw", "two", rig.now), TypeError);
  while (rig.send("say", "x") === "ok");
  assert.match(await call(rig), /^busy: /);
});

test("the server's tick is half a round trip past the packets', and runs through a silence", () => {
  assert.equal(new Rig().session.scene.serverTick, null);
  const rig = playing({ rttMs: 200 });
  for (let second = 0; second < 5; second++) {
    rig.run(1000);
    assertNear(rig.session.scene.serverTick, rig.tick + 6, 1);
  }
});
