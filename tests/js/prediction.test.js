import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertNear, drift, Eye, Rig, rest, walk } from "./rig.js";

const STEP = 100 / 60;

/** With a round trip of 200 ms, what is sent now comes back in the packet 13 ticks from now. */
const ECHO_MS = 13 * (1000 / 60);

function play(options) {
  // A little over, so that rounding cannot put the present a tick early.
  const rig = Rig.playing({ rttMs: 200.01, ...options });
  const eye = new Eye(rig.entity(1));
  rig.run(500, eye.look);
  return { rig, eye };
}

test("a click moves the avatar in the next frame, and its echo changes nothing", () => {
  const { rig, eye } = play();
  rig.send("set-dst", { x: 900, y: 100 });
  assert.equal(rig.session.stats.unconfirmedCommands, 1);
  rig.run(1000 / 60, eye.look);
  assertNear(eye.position.x, 100 + STEP, 0.1);
  assert.deepEqual(eye.entity.pose.destination, { x: 900, y: 100 });
  assert.equal(eye.entity.confirmed.walking, false);

  rig.run(200, eye.look);
  rig.sync([[0, walk([100, 100], [900, 100])]], { echo: [1, 0, 0] });
  rig.run(1000 - ECHO_MS, eye.look);
  assertNear(eye.position.x, 200, 0.1);
  assertNear(eye.longestStep, STEP, 0.13);
  assert.equal(rig.session.stats.unconfirmedCommands, 0);
});

test("a later click is replayed over the echo of an earlier one", () => {
  const { rig, eye } = play();
  rig.send("set-dst", [900, 100]);
  rig.run(100, eye.look);
  rig.send("set-dst", [110, 900]);
  rig.run(ECHO_MS - 100, eye.look);
  rig.sync([[0, walk([100, 100], [900, 100])]], { echo: [1, 0, 0] });
  rig.run(500, eye.look);
  assertNear(eye.position.x, 110, 0.1);
  assertNear(eye.longestStep, STEP, 0.13);
});

test("a walk that the server ignored is taken back smoothly", () => {
  const { rig, eye } = play();
  rig.send("set-dst", [900, 100]);
  rig.run(ECHO_MS, eye.look);
  rig.sync([], { echo: [1, 0, 0] });
  rig.run(1000, eye.look);
  assertNear(eye.position.x, 100, 0.01);
  assert.ok(eye.longestStep < 4, `a step of ${eye.longestStep} where a snap is 22`);
});

test("a command that is held up does not run ever further ahead", () => {
  const { rig, eye } = play();
  rig.send("set-dst", [900, 100]);
  rig.run(3000, () => {
    rig.sync();
    eye.look();
  });
  assert.ok(eye.position.x < 135);
});

test("a destination is clamped to the world", () => {
  const { rig, eye } = play();
  rig.send("set-dst", [-50, 1e6]);
  rig.run(50);
  assert.deepEqual(eye.entity.pose.destination, { x: 0, y: 8192 });
});

test("a diagonal is no faster, and letting go stops it", () => {
  const { rig, eye } = play();
  rig.hold({ x: 1, y: 1 });
  rig.run(1000, eye.look);
  rig.hold({});
  rig.run(500, eye.look);
  assertNear(eye.position.x, 100 + 100 * Math.SQRT1_2, 0.2);
  assert.equal(eye.entity.pose.speed, 0);
});

test("letting go of a key does not cancel a click", () => {
  const { rig, eye } = play();
  rig.hold({ x: 1 });
  rig.run(100);
  rig.send("set-dst", [110, 900]);
  rig.run(100);
  rig.hold({});
  rig.run(100);
  assert.equal(eye.entity.pose.walking, true);
});

test("a change of round trip does not jolt the avatar", () => {
  const { rig, eye } = play();
  rig.hold({ x: 1 });
  rig.run(ECHO_MS, eye.look);
  rig.sync([[0, drift([100, 100], [100, 0])]], {
    echo: [0, 1, 0],
    status: [1, 500, 25, 8000, 100],
  });
  rig.run(2000, eye.look);
  assert.ok(eye.longestStep < 1.2 * STEP);
  const { rttMs, lossPercent, allowedKbitPerS, players } = rig.session.stats;
  assert.deepEqual([rttMs, lossPercent, allowedKbitPerS, players], [500, 2.5, 64, 1]);
});

/** A game with a wall at x = 150. */
function predict(body, input) {
  body.velocity = { x: 60 * input.x, y: 0 };
  body.position.x = Math.min(body.position.x + input.x, 150);
}

test("a game's own rules are replayed with the input in force at each tick", () => {
  const { rig, eye } = play({ predict });
  rig.hold({ x: 1 });
  rig.run(ECHO_MS, eye.look);
  assertNear(eye.position.x, 114, 0.2);
  rig.sync([[0, drift([101, 100], [60, 0])]], { echo: [0, 1, 0] });
  rig.run(500 - ECHO_MS, eye.look);
  assertNear(eye.position.x, 131, 0.1);
  rig.run(500, eye.look);
  assertNear(eye.position.x, 150, 0.1);
  rig.hold({ x: -1 });
  rig.run(100, eye.look);
  assertNear(eye.position.x, 143.4, 0.1);
  assertNear(eye.longestStep, 1, 0.16);
});

test("a press moves the avatar in the next frame, however recent the last input", () => {
  const { rig, eye } = play({ predict });
  for (const input of [{ y: 1 }, { x: 1, y: 1 }]) rig.hold(input);
  rig.run(1000 / 60, eye.look);
  assert.ok(eye.position.x > 100.9);

  rig.run(ECHO_MS, eye.look);
  rig.sync([[0, drift([101, 100], [60, 0])]], { echo: [0, 2, 0] });
  rig.run(500, eye.look);
  assertNear(eye.position.x, 144, 0.1);
});

test("the hook is given only input that was sent", () => {
  const given = new Set();
  const { rig, eye } = play({ predict: (_, { x }) => given.add(x) });
  let frame = 0;
  rig.run(500, () => {
    rig.hold({ x: ++frame / 100 });
    eye.look();
  });
  const sent = new Set([0, ...rig.sent("input").map(([, , [x]]) => x)]);
  assert.ok(given.size > 10 && sent.size < 20);
  assert.ok([...given].every((x) => sent.has(x)));
});

test("the avatar and the camera outlast a hook that gives no number", () => {
  for (const nonsense of [Number.NaN, Infinity, undefined, 1e308]) {
    let broken = true;
    const { rig, eye } = play({
      predict: (body) => Object.assign(body.position, broken && { x: nonsense }),
    });
    assert.ok(Number.isFinite(eye.longestStep));
    broken = false;
    rig.run(2000, eye.look);
    assertNear(rig.session.scene.view.center.x, 100, 0.01);
  }
});

test("the vectors that C shares are what this library predicts", () => {
  const path = (name) => fileURLToPath(new URL(`../vectors/${name}`, import.meta.url));
  const made = execFileSync(process.execPath, [path("make-prediction.js")], { encoding: "utf8" });
  assert.equal(made, readFileSync(path("prediction.json"), "utf8"));
});

test("the replay is bounded at two seconds", () => {
  let steps = 0;
  const { rig, eye } = play({ predict: () => steps++ });
  rig.run(5000);
  steps = 0;
  eye.look();
  assert.ok(steps <= 2 * 120, "once for this frame and once for the last");
});

test("an entity that is followed but not owned is not predicted", () => {
  const { rig } = play();
  rig.sync([[5, rest(7, 7), [], 7, 0, false]], { view: [7, 0, 0, 2400] });
  rig.hold({ x: 1 });
  rig.run(200);
  const { avatar, entity, center } = rig.session.scene.view;
  assert.deepEqual([avatar, entity.id, center], [null, 7, { x: 7, y: 7 }]);
});
