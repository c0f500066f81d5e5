import assert from "node:assert/strict";
import { test } from "node:test";
import { enter, Rig, rest, SCHEMA, teleport, walk } from "./rig.js";

function withBob() {
  const rig = Rig.playing();
  rig.sync([enter(5, 7, rest(200, 300))]);
  assert.deepEqual(rig.heard(), ["enter"]);
  return rig;
}

test("an entity enters, changes and leaves", () => {
  const rig = withBob();
  const bob = rig.entity(7);
  assert.deepEqual(bob.fields, { name: "bob" });
  assert.deepEqual(bob.confirmed.position, { x: 200, y: 300 });

  rig.sync([[5, 60, 1600, 2400, 600, 300]]);
  assert.deepEqual(bob.confirmed, {
    position: { x: 300, y: 300 },
    destination: { x: 600, y: 300 },
    velocity: { x: 100, y: 0 },
    facingRadians: 0,
    rotation: { x: 0, y: 0, z: 0, w: 1 },
    speed: 100,
    walking: true,
  });
  rig.sync([[5, null, [0, "rob"]]]);
  rig.sync([5]);
  assert.deepEqual(
    rig.events.map(({ type, moved, changedFields }) => [type, moved, changedFields]),
    [
      ["update", true, []],
      ["update", false, ["name"]],
      ["leave", undefined, undefined],
    ],
  );
  assert.equal(rig.entity(7), undefined);
});

test("a repeated record says nothing", () => {
  const rig = withBob();
  rig.run(100);
  rig.sync([enter(5, 7, rest(200, 300, 255))]);
  rig.sync([[5, teleport(rest(200, 300)), [0, "bob"]]]);
  assert.deepEqual(rig.heard(), []);

  rig.sync([[5, walk([200, 300], [0, 0])]]);
  rig.run(100);
  rig.sync([[5, 6, 1600, 2400, 0, 0]]);
  assert.deepEqual(rig.heard(), ["update"]);
});

test("an enter for the same id is an update, and for another id replaces it", () => {
  const rig = withBob();
  const bob = rig.entity(7);
  rig.sync([enter(5, 7, rest(0, 0))]);
  assert.deepEqual(rig.heard(), ["update"]);
  assert.equal(rig.entity(7), bob);

  rig.sync([enter(5, 8, rest(0, 0))]);
  assert.deepEqual(rig.heard(), ["leave", "enter"]);
  assert.deepEqual([...rig.session.scene.entities.keys()], [1, 8]);
});

test("a re-entry in another slot leaves exactly one live copy", () => {
  const rig = withBob();
  rig.sync([enter(6, 7, rest(1, 2))]);
  rig.sync([5]);
  assert.deepEqual(rig.heard(), ["leave", "enter"]);
  assert.deepEqual(rig.entity(7).confirmed.position, { x: 1, y: 2 });
});

test("records for an empty slot, and unknown messages, are ignored", () => {
  const rig = Rig.playing();
  rig.sync([9, [9, rest(0, 0)]]);
  rig.receive("novelty", 1, 2);
  assert.deepEqual(rig.heard(), []);
});

test("a new world empties the replica and shuts out the old epoch", () => {
  const rig = withBob();
  rig.receive("world", 2, 100, 100);
  rig.sync([enter(5, 7, rest(0, 0))], { epoch: 1 });
  assert.deepEqual(rig.heard(), ["leave", "leave", "world"]);
  assert.equal(rig.session.stats.synced, false);
});

test("facing above half a turn is a negative angle", () => {
  const rig = Rig.playing();
  rig.sync([
    enter(5, 7, [0, 0, 0, 0, 0, 0, 0, 49152, 0]),
    enter(6, 8, [0, 0, 0, 0, 0, 0, 0, 32768, 0]),
  ]);
  assert.equal(rig.entity(7).confirmed.facingRadians, -Math.PI / 2);
  assert.equal(rig.entity(8).confirmed.facingRadians, Math.PI);
});

test("fields of every type arrive by name, whatever the name", () => {
  const members = [{ name: "constructor", type: "int" }];
  const fields = [
    { name: "__proto__", type: "struct", members },
    { name: "skin", type: "bytes" },
    { name: "bag", type: "list", members },
    { name: "gold", type: "int", owner_only: true },
  ];
  const rig = Rig.playing({ schema: { ...SCHEMA, kinds: [{ name: "chest", fields }] } });
  rig.sync([enter(5, 7, rest(0, 0), [0, [1], 1, "AP8=", 2, [2, 0, [10], 1, [11]]])]);
  assert.deepEqual(Object.entries(rig.entity(7).fields), [
    ["__proto__", { constructor: 1 }],
    ["skin", Uint8Array.of(0, 255)],
    ["bag", [{ constructor: 10 }, { constructor: 11 }]],
    ["gold", null],
  ]);

  const bag = () => rig.entity(7).fields.bag.map((item) => item.constructor);
  rig.sync([[5, null, [1, "AP8=", 2, [3, 0, [20], 2, [22]]]]]);
  assert.deepEqual(bag(), [20, 11, 22]);
  assert.deepEqual(rig.events.at(-1).changedFields, ["bag"]);
  rig.sync([[5, null, [2, [1]]]]);
  assert.deepEqual(bag(), [20]);
});
