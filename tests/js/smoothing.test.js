import assert from "node:assert/strict";
import { test } from "node:test";
import { Clock } from "../../gateway/web/lib/scene/clock.js";
import { assertNear, drift, Eye, enter, Rig, rest, TICK_MS, teleport, walk } from "./rig.js";

const STEP = 100 / 60;
const MONTH_MS = 30 * 24 * 3600 * 1000;

function watchBob(motion, options) {
  const rig = Rig.playing(options);
  rig.sync([enter(5, 7, motion)]);
  return { rig, eye: new Eye(rig.entity(7)) };
}

for (const [name, options] of Object.entries({
  "from zero": { firstTick: 0 },
  "across the tick wrap": { firstTick: 2 ** 32 - 30 },
  "after 30 days of uptime": { now: MONTH_MS },
})) {
  test(`a turn that comes in time is drawn exactly, 100 ms behind, ${name}`, () => {
    const { rig, eye } = watchBob(walk([0, 0], [1000, 0]), options);
    rig.run(1000, eye.look);
    assertNear(eye.position.x, 90, 0.1);
    rig.sync([[5, walk([100, 0], [100, 1000])]]);
    rig.run(200, eye.look);
    assertNear(eye.position.x, 100, 0.01);
    assertNear(eye.position.y, 10, 0.1);
    assertNear(eye.longestStep, STEP, 0.13);
  });
}

test("an update that is 400 ms late bends the path and does not break it", () => {
  const { rig, eye } = watchBob(walk([0, 0], [1000, 0]));
  rig.run(1400, eye.look);
  rig.sync([[5, walk([100, 0], [100, 1000], 24)]]);
  rig.run(1000, eye.look);
  assert.ok(eye.longestStep < 9, `a step of ${eye.longestStep} where a snap is 42`);
  assertNear(eye.position.x, 100, 0.01);
  assertNear(eye.position.y, 130, 0.1);
});

test("a gap left by a skipped update is smoothed when the screen reaches it", () => {
  const { rig, eye } = watchBob(rest(0, 0));
  rig.run(500, eye.look);
  rig.sync([[5, rest(50, 0)]]);
  rig.run(1000, eye.look);
  assert.ok(eye.longestStep < 9);
  assertNear(eye.position.x, 50, 0.01);
});

test("a teleport is not smoothed", () => {
  const { rig, eye } = watchBob(rest(0, 0));
  rig.sync([[5, teleport(rest(500, 0))]]);
  rig.run(200, eye.look);
  assert.equal(eye.longestStep, 500);
});

test("facing turns gradually, the short way round", () => {
  const { rig, eye } = watchBob(drift([500, 500], [-100, 20]));
  rig.sync([[5, drift([500, 500], [-100, -20])]]);
  const facings = new Set();
  rig.run(1000, () => facings.add(eye.entity.pose.facingRadians));
  assert.ok(facings.size > 10);
  assert.ok([...facings].every((radians) => Math.abs(radians) > 2.9));
  assertNear(eye.entity.pose.facingRadians, Math.atan2(-20, -100), 0.001);
});

test("after five minutes in the background the view is the present at once", () => {
  const { rig, eye } = watchBob(rest(0, 0));
  for (let second = 1; second <= 300; second++) {
    rig.now += 1000;
    rig.sync([[5, rest(second, 0, 30)]]);
  }
  assert.deepEqual(eye.entity.pose.position, { x: 300, y: 0 });
});

test("an entity that idled for 40,000 ticks moves like any other", () => {
  const { rig, eye } = watchBob(rest(0, 0));
  for (let i = 0; i < 400; i++) {
    rig.sync();
    rig.run(100 * TICK_MS, eye.look);
  }
  rig.sync([[5, walk([0, 0], [1000, 0])]]);
  rig.run(1100, eye.look);
  assertNear(eye.position.x, 100, 0.1);
});

test("when packets stop, things coast for a while and then stand", () => {
  const { rig, eye } = watchBob(drift([0, 0], [100, 0]));
  rig.run(8000, eye.look);
  assertNear(eye.position.x, 290, 0.1);
});

/** Feeds a clock a packet each tick, and returns how far behind the server it is each time. */
function lagsMs(delayMsAt) {
  const clock = new Clock(TICK_MS);
  return Array.from({ length: 1200 }, (_, tick) => {
    const now = tick * TICK_MS;
    clock.observe(1000 + tick - Math.round(delayMsAt(now) / TICK_MS), now);
    clock.advance(now);
    return (1000 + tick - clock.arrivingTick) * TICK_MS;
  });
}

test("the clock ignores jitter", () => {
  const lags = lagsMs((now) => (now % 1000 < 100 ? 50 : 250));
  for (const lagMs of lags) assertNear(lagMs, 50, 0.01);
});

test("the clock slews to a lasting change of delay, and snaps to a large one", () => {
  const lags = lagsMs((now) => (now < 2000 ? 50 : 350));
  for (let i = 1; i < lags.length; i++) assertNear(lags[i], lags[i - 1], TICK_MS / 10 + 1e-6);
  assertNear(lags.at(-1), 350, 0.01);
  assertNear(lagsMs((now) => (now < 1990 ? 1000 : 50))[120], 50, 0.01);
});

for (const interpolationMs of [100, 500, 3000]) {
  test(`an entity that turns in every tick stays on its path, ${interpolationMs} ms behind`, () => {
    const { rig, eye } = watchBob(rest(0, 0), { interpolationMs });
    const xAt = (tick) => 10 * Math.max(tick - rig.firstTick - 1, 0);
    rig.run(5000, () => {
      const [y, down] = rig.tick % 2 ? [0, 60] : [1, -60];
      rig.sync([[5, drift([xAt(rig.tick), y], [600, down])]]);
      eye.look();
      assertNear(eye.position.x, xAt(rig.session.scene.view.renderTick), 0.01);
    });
  });
}

const visibleIds = (rig) => rig.session.scene.visible.map(({ id }) => id);

test("a bolt is visible from the muzzle to its target, and is in view as the packets say", () => {
  const rig = Rig.playing();
  rig.sync([enter(5, 7, walk([0, 0], [50, 0]))]);
  const bolt = rig.entity(7);
  const xs = [];
  const look = () => visibleIds(rig).includes(7) && xs.push(bolt.pose.position.x);
  rig.run(550, look);
  rig.sync([5]);
  assert.deepEqual([rig.heard(), rig.entity(7)], [["enter", "leave"], undefined]);
  rig.run(500, look);
  assertNear(xs[0], 0, STEP + 0.1);
  assert.equal(xs.at(-1), 50);
  assertNear(xs.length, 31, 1);
});

test("the avatar comes and goes at once, and nothing is visible twice or in the next world", () => {
  const rig = Rig.playing();
  assert.deepEqual(visibleIds(rig), [1]);
  assert.deepEqual(rig.entity(1).pose.position, { x: 100, y: 100 });
  rig.sync([0, enter(5, 7, rest(0, 0, 99))]);
  rig.sync([5]);
  assert.deepEqual(visibleIds(rig), [7]);
  rig.sync([enter(6, 7, rest(0, 0, 99))]);
  assert.deepEqual(visibleIds(rig), [7]);
  rig.receive("world", 9, 100, 100);
  assert.deepEqual(visibleIds(rig), []);
});
