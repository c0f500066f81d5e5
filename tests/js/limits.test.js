// What a program may hand to the library, and how large it may be.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, SCHEMA } from "./rig.js";

const text = (name) => ({ name, type: "string", max_length: 16000 });
const ranged = (name, min, max, step) => ({ name, type: "number", min, max, step });
const playing = (schema) => Rig.playing({ schema: { ...SCHEMA, ...schema } });

test("a number from the end of a range may be sent back", () => {
  const rig = playing({ commands: [ranged("turn", -2 / 3, 2 / 3)] });
  for (const radians of [0.667, -0.667, 2 / 3, 0.12345]) rig.send("turn", radians);
  assert.deepEqual(rig.sent("turn"), [0.667, -0.667, 0.667, 0.123]);
  assert.throws(() => rig.send("turn", 0.668), /turn must be from/);
});

test("a command may take 4,096 bytes as msgpack", () => {
  const rig = playing({ commands: [text("say")] });
  assert.equal(rig.send("say", "x".repeat(4087)), "ok");
  for (const large of ["x".repeat(4088), "x".repeat(5000), "é".repeat(2044), "\x01".repeat(3000)]) {
    assert.throws(() => rig.send("say", large), { name: "TypeError", message: /bytes, over/ });
  }
  assert.equal(rig.session.stats.unconfirmedCommands, 1);
});

test("input may take 512 bytes, and bytes count as themselves", () => {
  const members = [text("note"), { name: "keys", type: "bytes", max_length: 2000 }];
  const rig = playing({ input: { members } });
  assert.equal(rig.hold({ note: "x".repeat(508) }), "ok");
  assert.equal(rig.hold({ keys: new Uint8Array(508) }), "ok");
  for (const input of [{ note: "x".repeat(509) }, { keys: new Uint8Array(509) }]) {
    assert.throws(() => rig.hold(input), { name: "TypeError", message: /513 bytes, over 512/ });
  }
});

test("held numbers are clamped to their ranges", () => {
  const members = [ranged("x", -1, 1), { name: "gear", type: "int", min: -1, max: 5 }];
  const rig = playing({ input: { members } });
  rig.hold({ x: 1.02, gear: -3 });
  assert.deepEqual(rig.sent("input"), [[1, 0, [1, -1]]]);
  assert.throws(() => rig.hold({ x: Number.NaN }), /finite/);
});

class Vector {
  #x = 0.5;
  get x() {
    return this.#x;
  }
  get Y() {
    return -1;
  }
}

test("a struct may be any engine's vector", () => {
  for (const vector of [
    new Vector(),
    Object.create({ x: 0.5, y: -1 }),
    new Proxy({}, { get: (_, key) => ({ x: 0.5, y: -1 })[key] }),
    Float32Array.of(0.5, -1),
    new Map(Object.entries({ x: 0.5, y: -1 })),
  ]) {
    const rig = Rig.playing();
    rig.hold(vector);
    assert.deepEqual(rig.sent("input"), [[1, 0, [0.5, -1]]]);
  }
  assert.throws(() => Rig.playing().hold({ x: () => 1 }), /input\.x must be a finite number/);
});

test("a login that cannot travel is refused at once", () => {
  const schema = { ...SCHEMA, join: { members: [text("note")] } };
  for (const [note, token] of [
    ["x".repeat(13_000), undefined],
    ["x".repeat(4093), undefined],
    ["x", "t".repeat(17_000)],
  ]) {
    const rig = new Rig({ name: "me", join: { note } });
    rig.identify = (answer) => answer({ token }, rig.now);
    rig.receive("schema", schema);
    assert.deepEqual([rig.events[1].type, rig.events[1].code, rig.frames], ["refused", "args", []]);
  }
});

test("so is one that the gateway cannot read", () => {
  const rig = new Rig({ name: "me" });
  rig.receive("schema", SCHEMA);
  rig.receive("error", 0, "login: invalid JSON");
  assert.deepEqual(rig.events[1], { type: "refused", code: "args", text: "login: invalid JSON" });
});

test("a schema of unknown size has time to arrive, and a small one does not", () => {
  const rig = new Rig({ name: "me" });
  rig.session.opened(rig.now);
  rig.run(60_000);
  rig.receive("schema", SCHEMA);
  rig.welcome();
  assert.equal(rig.session.state, "playing");

  rig.session.disconnected(rig.now);
  while (rig.opens < 2) rig.run(17);
  rig.session.opened(rig.now);
  rig.run(11_000);
  assert.equal(rig.opens, 3);
});
