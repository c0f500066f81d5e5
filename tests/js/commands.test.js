import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, SCHEMA } from "./rig.js";

function sendUntilBusy(rig) {
  let count = 0;
  while (rig.send("say", "x") === "ok") count++;
  return count;
}

test("nothing can be sent before a login", () => {
  const rig = new Rig();
  rig.receive("schema", SCHEMA);
  assert.deepEqual([rig.send("say", "x"), rig.hold({})], ["offline", "offline"]);
  assert.deepEqual(rig.frames, []);
});

test("a burst is 256, and then 100 a second", () => {
  const rig = Rig.playing();
  assert.equal(sendUntilBusy(rig), 256);
  rig.sync([], { echo: [256, 0, 0] });
  assert.equal(sendUntilBusy(rig), 0);
  rig.now += 500;
  assert.equal(sendUntilBusy(rig), 50);
  assert.equal(rig.sent("say").length, 306);
});

test("256 may be unconfirmed, however long they wait", () => {
  const rig = Rig.playing();
  sendUntilBusy(rig);
  rig.now += 5000;
  assert.equal(sendUntilBusy(rig), 0);
  rig.sync([], { echo: [10, 0, 0] });
  assert.equal(sendUntilBusy(rig), 10);
});

test("arguments that do not fit are named, and neither sent nor counted", () => {
  const rig = Rig.playing();
  for (const [op, args, message] of [
    ["fly", null, /no command "fly"/],
    ["set-dst", { x: Number.NaN, y: 0 }, /set-dst\.x must be a finite number/],
    ["set-dst", { x: 0, y: Infinity }, /set-dst\.y must be a finite number/],
    ["set-dst", { x: 1e300, y: 0 }, /set-dst\.x must be from/],
    ["set-dst", { x: "1", y: 0 }, /set-dst\.x/],
    ["set-dst", { x: 1 }, /set-dst\.y/],
    ["set-dst", 5, /set-dst must be an object/],
    ["say", "é".repeat(33), /64 bytes at most/],
    ["say", "a\0b", /NUL/],
    ["say", "\ud800", /valid Unicode/],
  ]) {
    assert.throws(() => rig.send(op, args), { name: "TypeError", message });
  }
  assert.throws(() => rig.hold({ x: "left" }), /input\.x/);
  assert.deepEqual(rig.frames, []);
  assert.equal(rig.session.stats.unconfirmedCommands, 0);
});

test("every type has its wire form", () => {
  const members = [
    { name: "on", type: "bool" },
    { name: "toString", type: "int", min: 3, max: 9, optional: true },
    { name: "key", type: "bytes" },
    { name: "target", type: "entity" },
    { name: "stops", type: "list", members: [{ name: "x", type: "number" }] },
  ];
  const commands = [{ name: "use", type: "struct", members }, { name: "wave" }];
  const rig = Rig.playing({ schema: { ...SCHEMA, commands } });
  rig.send("use", { ON: true, key: Uint8Array.of(0, 255), target: 7, stops: [{ x: 0.5 }], z: 1 });
  rig.send("wave");
  assert.deepEqual(rig.frames, ['use|[true,3,"AP8=",7,[[0.5]]]', "wave|null"]);
});

test("a game with rewind is told what the screen showed", () => {
  const kinds = [{ ...SCHEMA.kinds[0], rewind: true }];
  const rig = Rig.playing({ schema: { ...SCHEMA, kinds }, firstTick: 2, interpolationMs: 90 });
  rig.sync();
  rig.send("say", "bang");
  assert.deepEqual(rig.frames, [`sight|[${2 ** 32 - 4},153,2,1]`, 'say|"bang"']);
});
