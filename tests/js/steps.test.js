// A game with input_per_tick, against a server that the test plays.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { stepReport } from "./packets.js";
import { assertNear, enter, Rig, rest, SCHEMA, TICK_MS } from "./rig.js";

const HOPPERS = {
  ...SCHEMA,
  input_per_tick: true,
  kinds: [
    {
      name: "hopper",
      fields: [
        { name: "health", type: "int", min: 0, max: 100, smoothed: true },
        { name: "hops", type: "int", min: 0, max: 999, predicted: true },
      ],
    },
  ],
  input: { members: [{ name: "hop", type: "bool" }] },
};

/** Every hop is one unit along x. `upTicks` is how late the server reads what is sent. */
class Match {
  upTicks = 3;
  x = 100;
  hops = 0;
  hopsHeard = 0;
  /** In each second, state is held up for this long. */
  stallTicks = 0;
  #travelling = [];
  #waiting = [];
  #stalled = [];
  #received = 0;
  #applied = [0, 0, [false]];
  #early;

  constructor(options) {
    const predict = (body, { hop }) => {
      body.position.x += hop;
      body.fields.hops += hop;
      this.hopsHeard += hop && !body.replay;
    };
    this.rig = Rig.playing({ schema: HOPPERS, rttMs: 50, predict, ...options });
    this.avatar = this.rig.entity(1);
  }

  get stats() {
    return this.rig.session.stats;
  }

  /** A frame and a tick at a time, with a hop of one frame in each `period`. */
  play(ticks, period, draws = true) {
    let frame = 0;
    this.rig.run(ticks * TICK_MS, () => {
      this.#serve();
      this.rig.hold({ hop: ++frame % period === 0 && frame < ticks });
      if (draws) this.drawnX = this.avatar.pose.position.x;
    });
  }

  #serve() {
    const { rig } = this;
    const since = (tick) => (rig.tick - tick) | 0;
    this.#travelling.push(...rig.sent("input").map((change) => ({ change, sentAt: rig.tick })));
    while (this.#travelling.length && since(this.#travelling[0].sentAt) >= this.upTicks) {
      const { change } = this.#travelling.shift();
      if (change[0] <= this.#received) continue;
      this.#received = change[0];
      this.#early = Math.min(this.#early ?? Infinity, 0 - since(change[3]));
      this.#waiting.push(change);
    }
    if (this.#waiting.length && since(this.#waiting[0][3]) >= 0)
      this.#applied = this.#waiting.shift();
    this.x += this.#applied[2][0];
    this.hops += this.#applied[2][0];
    if (rig.tick % 3) return;
    const state = { position: [this.x, 100], velocity: [0, 0], fields: [this.hops] };
    const report = stepReport(HOPPERS, {
      waiting: this.#waiting.length,
      early: this.#early,
      ...state,
    });
    this.#stalled.push({ tick: rig.tick, echo: [0, this.#applied[0], 0, 0, report] });
    if (rig.tick % 60 < this.stallTicks) return;
    for (const packet of this.#stalled.splice(0)) rig.sync([], packet);
    this.#early = undefined;
  }
}

for (const firstTick of [1000, 2 ** 32 - 100]) {
  test(`each press gets the tick that it was predicted for, from tick ${firstTick}`, () => {
    const match = new Match({ firstTick });
    match.play(6, Infinity);
    match.play(301, 5);
    assert.deepEqual([match.avatar.shown.hops, match.hops < 60], [60, true]);
    match.play(30, Infinity);
    assert.deepEqual([match.hops, match.hopsHeard, match.drawnX], [60, 60, 160]);
    assert.ok(match.stats.predictedTicks > 300);
    assert.equal(match.stats.mispredictedTicks, 0);
    assertNear(match.stats.interpolationMs, 60, 1);
  });
}

test("the clock makes room for a slow uplink, and gives it up afterwards", () => {
  const match = new Match();
  match.play(120, 5);
  const { leadMs } = match.stats;
  match.upTicks = 20;
  match.play(600, 5);
  const { mispredictedTicks } = match.stats;
  assert.ok(mispredictedTicks > 0);
  match.play(300, 5);
  assert.equal(match.stats.mispredictedTicks, mispredictedTicks);
  match.upTicks = 3;
  match.play(2400, 5);
  assertNear(match.stats.leadMs, leadMs, 20);
});

test("on a stream that loses segments, input has time for one to be lost twice", () => {
  const match = new Match();
  match.play(120, 5);
  const { leadMs } = match.stats;
  match.stallTicks = 9;
  match.play(900, 5);
  match.upTicks += 25;
  match.play(30, 5);
  match.upTicks -= 25;
  match.play(60, 5);
  assert.equal(match.stats.mispredictedTicks, 0);
  match.stallTicks = 0;
  match.play(3600, 5);
  assertNear(match.stats.leadMs, leadMs, 20);
});

test("a shove fades in", () => {
  const match = new Match();
  match.play(60, Infinity);
  match.x += 10;
  match.play(4, Infinity);
  assert.ok(match.drawnX > 100 && match.drawnX < 106, `at ${match.drawnX}`);
  match.play(60, Infinity);
  assertNear(match.drawnX, 110, 0.01);
});

test("a tab that was hidden runs no step for the time that it missed", () => {
  const match = new Match();
  match.play(600, 5, false);
  match.play(30, Infinity, false);
  match.play(1, Infinity);
  assert.deepEqual([match.drawnX, match.hopsHeard], [100 + match.hops, 0]);
});

test("a packet with a damaged step report is not applied", () => {
  const { rig } = new Match();
  rig.sync([enter(5, 7, rest(0, 0), [])], { echo: [0, 0, 0, 0, Uint8Array.of(0)] });
  assert.equal(rig.entity(7), undefined);
});

test("a smoothed field is shown on the timeline of the pose", () => {
  const rig = Rig.playing({ schema: HOPPERS, interpolationMs: 100 });
  rig.sync([enter(5, 7, rest(0, 0), [0, 100])]);
  rig.run(500);
  rig.sync([[5, null, [0, 50]]]);
  const shown = [];
  rig.run(120, () => shown.push(rig.entity(7).shown.health));
  assert.equal(rig.entity(7).fields.health, 50);
  assert.deepEqual([shown[0] > 90, shown[4] > 50, shown[5]], [true, true, 50]);
  assert.equal(new Set(shown).size, 6);
});

test("the vectors that C shares are what this library predicts", () => {
  const path = (name) => fileURLToPath(new URL(`../vectors/${name}`, import.meta.url));
  const made = execFileSync(process.execPath, [path("make-steps.js")], { encoding: "utf8" });
  assert.equal(made, readFileSync(path("steps.json"), "utf8"));
});
