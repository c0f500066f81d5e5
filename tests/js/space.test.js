// Games with measures of their own: the tick rate, height, the origin and the resolution.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, Eye, enter, Rig, SCHEMA } from "./rig.js";

const XYZ = ["x", "y", "z"].map((name) => ({ name, type: "number" }));
const QUARTER_ROLL = (511 << 2) + (511 << 12) + 1022 * 2 ** 22;

/** The world is 200 units a side around 0, and the avatar rests at 0. */
function playing(tick_rate) {
  const schema = {
    ...SCHEMA,
    tick_rate,
    axes: 3,
    resolution: 64,
    gravity: [0, 0, -20],
    rotation: true,
    kinds: [{ ...SCHEMA.kinds[0], speed: 10 }],
    commands: [{ name: "fly", type: "struct", role: "walk", members: XYZ }],
    input: { role: "steer", members: XYZ },
  };
  const rig = Rig.playing({ schema, firstTick: 2 ** 32 - tick_rate / 2 });
  rig.receive("world", ++rig.epoch, 200, 200, 200, -100, -100, -100);
  rig.sync([enter(0, 1, atZero(0), [], true)], { view: [1, 0, 0, 50] });
  return rig;
}

const atZero = (type, [x, y, z] = [0, 0, 0], fall = 0, rotation = 0) =>
  [type, 0, 6400, 6400, 64 * x, 64 * y, 0, null, 0].concat(6400, 64 * z, 0, 0, 64 * fall, rotation);

for (const rate of [10, 240]) {
  test(`a throw is drawn on its arc at ${rate} ticks a second, across the tick wrap`, () => {
    const rig = playing(rate);
    rig.sync([enter(1, 2, atZero(3, [-4, 0, 10], -20))]);
    const heights = [];
    rig.run(1500, () => {
      rig.sync();
      heights.push(rig.entity(2).pose.position.z);
    });
    const { position, velocity } = rig.entity(2).pose;
    const seconds = position.x / -4;
    assertNear(seconds, 1.5 - 0.13, 0.1);
    assertNear(position.z, 10 * seconds - 10 * seconds * (seconds + 1 / rate), 0.1);
    assertNear(velocity.z, 10 - 20 * seconds, 0.1 + 20 / rate);
    assertNear(Math.max(...heights), 2.5 - 5 / rate, 0.03);
  });

  test(`the avatar flies at once and stops at the world's edge at ${rate} ticks a second`, () => {
    const rig = playing(rate);
    const eye = new Eye(rig.entity(1));
    rig.send("fly", { x: -3, y: 0, z: -4 });
    rig.run(700, eye.look);
    assert.deepEqual(rig.entity(1).pose.position, { x: -3, y: 0, z: -4 });
    assert.ok(eye.longestStep < 0.11, `${eye.longestStep}`);

    rig.sync([[0, [0, 0, 0, 0, 0, 0, 0, null, 1, 64]]], { echo: [1, 0, 0] });
    rig.hold({ z: -1 });
    rig.run(600);
    assert.deepEqual(rig.entity(1).pose.position, { x: -100, y: -100, z: -100 });
  });
}

test("the view has the world's corner, and a height", () => {
  const rig = playing(60);
  rig.sync([], { view: [0, 64, 128, 50, 192] });
  const { worldOrigin, worldSize, center } = rig.session.scene.view;
  assert.deepEqual(worldOrigin, { x: -100, y: -100, z: -100 });
  assert.deepEqual(worldSize, { x: 200, y: 200, z: 200 });
  assert.deepEqual(center, { x: -99, y: -98, z: -97 });
});

test("a new rotation is turned to, and is always of unit length", () => {
  const rig = playing(60);
  rig.sync([enter(1, 2, atZero(0))]);
  const rolls = [];
  const look = () => {
    const { x, y, z, w } = rig.entity(2).pose.rotation;
    assertNear(Math.hypot(x, y, z, w), 1, 1e-9);
    rolls.push(2 * Math.atan2(x, w));
  };
  rig.run(200, look);
  rig.sync([[1, atZero(0, undefined, 0, QUARTER_ROLL)]]);
  rig.run(800, look);
  assertNear(rolls.at(-1), Math.PI / 2, 0.001);
  for (let i = 1; i < rolls.length; i++) assertNear(rolls[i] - rolls[i - 1], 0.2, 0.2001);
});
