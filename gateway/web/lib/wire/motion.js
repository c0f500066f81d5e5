// Position as a pure function of a segment and a tick, equal to the server's to the last bit.

import { clamp, round } from "./numbers.js";

export const TICKS_PER_SECOND = 60;
export const TICK_MS = 1000 / TICKS_PER_SECOND;
export const EIGHTHS_PER_UNIT = 8;

const FACING_HALF_TURN = 32768;

export const REST = 0;
export const WALK = 1;
export const VELOCITY = 2;

/** @typedef {{x: number, y: number}} Point */

/**
 * What an entity does from `start` on. Lengths are whole eighths of a unit.
 * @typedef {object} Segment
 * @property {number} type REST, WALK or VELOCITY.
 * @property {number} start A tick.
 * @property {Point} from
 * @property {Point} vector A walk's destination, or the velocity.
 * @property {number} speed Of a walk.
 * @property {number} facingRadians
 * @property {boolean} teleport
 */

/**
 * An entity at one moment, in world units.
 * @typedef {object} Pose
 * @property {Point} position
 * @property {Point} destination Under a velocity, where it will be in a second.
 * @property {number} facingRadians
 * @property {number} speed Units a second; 0 at rest.
 * @property {boolean} walking It has a destination, as opposed to a velocity.
 */

/**
 * @param {Segment} segment
 * @param {number} tick A whole tick, compared modulo 2³².
 * @param {Point} world Its size in eighths.
 * @returns {Point} In eighths.
 */
export function positionAt({ type, start, from, vector, speed }, tick, world) {
  // The protocol's limits keep every product below 2⁵³, so doubles are exact here.
  const ticks = Math.max((tick - start) | 0, 0);
  if (type === VELOCITY) {
    return {
      x: clamp(from.x + round((vector.x * ticks) / TICKS_PER_SECOND), 0, world.x),
      y: clamp(from.y + round((vector.y * ticks) / TICKS_PER_SECOND), 0, world.y),
    };
  }
  if (type !== WALK) return from;

  const dx = vector.x - from.x;
  const dy = vector.y - from.y;
  const whole = TICKS_PER_SECOND * Math.floor(Math.sqrt(dx * dx + dy * dy));
  const done = speed * ticks;
  if (done >= whole) return vector;
  return { x: from.x + round((dx * done) / whole), y: from.y + round((dy * done) / whole) };
}

/**
 * @param {Segment} segment
 * @param {number} tick A whole tick.
 */
export function hasArrived(segment, tick) {
  if (segment.type !== WALK || tick < segment.start) return false;
  return samePoint(positionAt(segment, tick, segment.vector), segment.vector);
}

/**
 * @param {Segment} segment
 * @param {number} tick May fall between two ticks.
 * @param {Point} world Its size in eighths.
 * @returns {Pose}
 */
export function poseAt(segment, tick, world) {
  const { type, vector, facingRadians } = segment;
  const whole = Math.floor(tick);
  const here = positionAt(segment, whole, world);
  const position = toUnits(between(here, positionAt(segment, whole + 1, world), tick - whole));
  const pose = { position, destination: position, facingRadians, speed: 0, walking: false };
  if (type === VELOCITY) {
    pose.destination = toUnits(positionAt(segment, whole + TICKS_PER_SECOND, world));
    pose.speed = Math.hypot(vector.x, vector.y) / EIGHTHS_PER_UNIT;
  } else if (type === WALK && !samePoint(here, vector)) {
    pose.destination = toUnits(vector);
    pose.speed = segment.speed / EIGHTHS_PER_UNIT;
    pose.walking = true;
  }
  return pose;
}

/**
 * The facing of a segment that names none.
 * @param {number} type
 * @param {Point} from
 * @param {Point} vector
 */
export function headingRadians(type, from, vector) {
  if (type === WALK) return Math.atan2(vector.y - from.y, vector.x - from.x);
  return type === VELOCITY ? Math.atan2(vector.y, vector.x) : 0;
}

/** @param {number} facing In 65,536ths of a turn. */
export function facingToRadians(facing) {
  const signed = facing > FACING_HALF_TURN ? facing - 2 * FACING_HALF_TURN : facing;
  return (signed / FACING_HALF_TURN) * Math.PI;
}

/** @param {number} radians From -π to π. */
export function facingFromRadians(radians) {
  return round((radians / Math.PI) * FACING_HALF_TURN) & (2 * FACING_HALF_TURN - 1);
}

/**
 * Whether two segments describe one motion. A repeated record may give a rest another start.
 * @param {Segment} a
 * @param {Segment} b
 */
export function sameMotion(a, b) {
  if (a.type !== b.type || a.facingRadians !== b.facingRadians) return false;
  if (!samePoint(a.from, b.from)) return false;
  if (a.type === REST) return true;
  return a.start === b.start && a.speed === b.speed && samePoint(a.vector, b.vector);
}

/**
 * @param {Point} a
 * @param {Point} b
 */
export function samePoint(a, b) {
  return a.x === b.x && a.y === b.y;
}

/**
 * @param {Point} a
 * @param {Point} b
 * @param {number} fraction
 */
export function between(a, b, fraction) {
  return { x: a.x + (b.x - a.x) * fraction, y: a.y + (b.y - a.y) * fraction };
}

/** @param {Point} eighths */
export function toUnits({ x, y }) {
  return { x: x / EIGHTHS_PER_UNIT, y: y / EIGHTHS_PER_UNIT };
}

/** @param {Point} units */
export function toEighths({ x, y }) {
  return { x: round(x * EIGHTHS_PER_UNIT), y: round(y * EIGHTHS_PER_UNIT) };
}
