// How a climber moves: ../../step.c, line for line. Lengths are whole steps, and times are ticks.

export const TICK_RATE = 60;
export const METRE = 256;
export const GRAVITY = 2;
export const RUN_SPEED = 30;
export const GROUND_GRIP = 6;
export const AIR_GRIP = 3;
export const JUMPS = 2;
export const JUMP_SPEED = 48;
export const JUMP_WISH_TICKS = 8;
export const SPRING_SPEED = 80;
export const DASH_SPEED = 72;
export const DASH_TICKS = 10;
export const DASH_CYCLE_TICKS = 70;
export const FOOT_RADIUS = 80;
export const SPIRE_RADIUS = 900;
export const FALL_DEPTH = 1536;
export const PAUSE_TICKS = 30;
export const IN_AIR = -1;
export const [PLAIN, CHECKPOINT, SPRING] = [0, 1, 2];

/** @typedef {{x: number, y: number, z: number}} Steps */
/** @typedef {{home: Steps, velocity: Steps, radius: number, ticks: number, sort: number}} Platform */
/** @typedef {{x: number, y: number, jump: boolean, dash: boolean}} Controls */
/**
 * @typedef {{position: Steps, velocity: Steps, ground: number, checkpoint: number,
 *   jumps_left: number, jump_wish: number, dash: number, stun: number, jump_held: boolean}} Climber
 */

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(x: number, y: number, radius: number) => boolean} */
const isWithin = (x, y, radius) => x * x + y * y <= radius * radius;

/** @type {(climber: {dash: number}) => boolean} */
export const isDashing = ({ dash }) => dash > DASH_CYCLE_TICKS - DASH_TICKS;

/** @type {(platform: Platform, tick: number) => Steps} For drawing, the tick may have a fraction. */
export function platformAt({ home, velocity, ticks }, tick) {
  const half = ticks + PAUSE_TICKS;
  const phase = tick % (2 * half);
  const gone = clamp(phase < half ? phase : half + ticks - phase, 0, ticks);
  const [x, y, z] = [gone * velocity.x, gone * velocity.y, gone * velocity.z];
  return { x: home.x + x, y: home.y + y, z: home.z + z };
}

/** @type {(climber: Climber, course: Platform[], tick: number) => Steps} */
function groundVelocity({ ground }, course, tick) {
  if (ground === IN_AIR) return { x: 0, y: 0, z: 0 };
  const before = platformAt(course[ground], (tick - 1) >>> 0);
  const now = platformAt(course[ground], tick);
  return { x: now.x - before.x, y: now.y - before.y, z: now.z - before.z };
}

/** @type {(climber: Climber, controls: Controls, ground: Steps) => void} */
function steer(climber, { x, y, dash }, ground) {
  const { velocity } = climber;
  const push = Math.sqrt(x * x + y * y);
  if (climber.ground !== IN_AIR) velocity.z = ground.z;
  if (climber.stun && climber.ground === IN_AIR) return;
  if (dash && push > 0 && !climber.dash && !climber.stun) {
    climber.dash = DASH_CYCLE_TICKS;
    velocity.x = ((x * DASH_SPEED) / push) | 0;
    velocity.y = ((y * DASH_SPEED) / push) | 0;
    velocity.z = 0;
  }
  if (isDashing(climber)) return;
  const speed = climber.stun ? 0 : RUN_SPEED / Math.max(push, 1);
  const grip = climber.ground === IN_AIR ? AIR_GRIP : GROUND_GRIP;
  velocity.x += clamp(ground.x + ((x * speed) | 0) - velocity.x, -grip, grip);
  velocity.y += clamp(ground.y + ((y * speed) | 0) - velocity.y, -grip, grip);
}

/** @type {(climber: Climber, controls: Controls) => void} */
function jump(climber, controls) {
  if (controls.jump && !climber.jump_held) climber.jump_wish = JUMP_WISH_TICKS;
  climber.jump_held = controls.jump;
  if (!climber.jump_wish || !climber.jumps_left || climber.stun) return;
  climber.jump_wish = 0;
  climber.jumps_left--;
  climber.ground = IN_AIR;
  if (climber.velocity.z < JUMP_SPEED) climber.velocity.z = JUMP_SPEED;
}

/** @type {(climber: Climber, course: Platform[]) => void} */
function move(climber, course) {
  const { position: at, velocity } = climber;
  const isBelowSummit = at.z < course[course.length - 1].home.z;
  if (isBelowSummit && isWithin(at.x + velocity.x, at.y + velocity.y, SPIRE_RADIUS)) {
    velocity.x = velocity.y = 0;
  }
  if (climber.ground === IN_AIR && !isDashing(climber)) velocity.z -= GRAVITY;
  at.x += velocity.x;
  at.y += velocity.y;
  at.z += velocity.z;
}

/** @type {(climber: Climber, zBefore: number, course: Platform[], tick: number) => void} */
function land(climber, zBefore, course, tick) {
  const at = climber.position;
  climber.ground = IN_AIR;
  for (const [i, platform] of course.entries()) {
    const top = platformAt(platform, tick);
    if (!isWithin(at.x - top.x, at.y - top.y, platform.radius + FOOT_RADIUS)) continue;
    const topBefore = platformAt(platform, (tick - 1) >>> 0).z;
    if (zBefore < topBefore || at.z > top.z) continue;
    const springs = platform.sort === SPRING;
    at.z = top.z;
    climber.velocity.z = springs ? SPRING_SPEED : top.z - topBefore;
    climber.ground = springs ? IN_AIR : i;
    climber.jumps_left = springs ? JUMPS - 1 : JUMPS;
    if (platform.sort === CHECKPOINT) climber.checkpoint = i;
  }
}

/**
 * Brings the climber from the tick before to `tick`. True if it fell, and is at its checkpoint.
 * @type {(climber: Climber, controls: Controls, course: Platform[], tick: number) => boolean}
 */
export function step(climber, controls, course, tick) {
  if (climber.jump_wish) climber.jump_wish--;
  if (climber.dash) climber.dash--;
  if (climber.stun) climber.stun--;
  const zBefore = climber.position.z;
  steer(climber, controls, groundVelocity(climber, course, tick));
  jump(climber, controls);
  move(climber, course);
  land(climber, zBefore, course, tick);

  const checkpoint = course[climber.checkpoint].home;
  if (climber.position.z > checkpoint.z - FALL_DEPTH) return false;
  climber.position = { ...checkpoint };
  climber.velocity = { x: 0, y: 0, z: 0 };
  return true;
}
