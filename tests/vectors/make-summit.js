// Writes summit.json: runs over one course, which the server's step and the page's must both play
// to the same states. Run it after a change to the rules of movement.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { hash } from "../../gateway/web/page/noise.js";
import * as rules from "../../server/games/summit/web/summit/step.js";

let drawn = 0;
const below = (count) => Math.floor(count * hash(drawn++, 0, 1));
const within = (reach) => below(2 * reach + 1) - reach;

/** Crowded around the spire, so that aimless running meets every sort of platform. */
const course = Array.from({ length: 38 }, (_, i) => {
  const [radians, away] = [2.4 * i, 1300 + below(1200)];
  const [x, y] = [Math.cos(radians), Math.sin(radians)].map((share) => Math.round(away * share));
  const velocity = { x: 0, y: 0, z: 0, ...[{}, { x: within(9), y: 7 }, { z: 6 }][i % 3] };
  const sort = i % 6 === 0 ? rules.CHECKPOINT : i % 12 === 9 ? rules.SPRING : rules.PLAIN;
  const home = { x, y, z: 35 * i };
  return { home, velocity, radius: 300 + below(300), ticks: i % 3 ? 40 + below(80) : 0, sort };
});

const met = new Set();

function note(before, after, fell) {
  const { velocity } = course[after.ground] ?? {};
  const happenings = {
    fall: fell,
    slider: velocity?.y,
    lift: velocity?.z,
    spring: after.velocity.z === rules.SPRING_SPEED,
    checkpoint: after.checkpoint !== before.checkpoint,
    dash: rules.isDashing(after),
    secondJump: after.jumps_left === 0,
    spire:
      !fell &&
      Math.hypot(before.velocity.x, before.velocity.y) > 20 &&
      !after.velocity.x &&
      !after.velocity.y,
    stunnedLanding: after.stun && before.ground === rules.IN_AIR && velocity,
  };
  for (const [name, happens] of Object.entries(happenings)) if (happens) met.add(name);
}

function newRun(_, index) {
  const { home } = course[3 * index];
  const climber = {
    position: { ...home, z: home.z + 200 },
    velocity: { x: within(9), y: within(9), z: 0 },
    ...{ ground: rules.IN_AIR, checkpoint: 0, jumps_left: 2, jump_wish: 0, dash: 0 },
    ...{ stun: index % 2 ? 32 : 0, jump_held: false },
  };
  let tick = below(2 ** 31);
  const run = { tick, from: structuredClone(climber), legs: [] };
  while (run.legs.length < 16) {
    const ticks = 1 + below(45);
    const controls = { x: within(16) / 16, y: within(16) / 16, jump: !below(3), dash: !below(5) };
    if (below(2)) {
      const { x, y } = climber.position;
      Object.assign(controls, { x: -Math.sign(x), y: -Math.sign(y) });
    }
    for (let i = 0; i < ticks; i++) {
      const before = structuredClone(climber);
      note(before, climber, rules.step(climber, controls, course, ++tick));
    }
    run.legs.push({ ticks, controls, to: structuredClone(climber) });
  }
  return run;
}

const runs = Array.from({ length: 8 }, newRun);
assert.equal(met.size, 9, `the runs meet only ${[...met]}`);
const text = JSON.stringify({ course, runs }).replace(/\{"(home|ticks?)"/g, "\n$&");
writeFileSync(new URL("summit.json", import.meta.url), `${text}\n`);
