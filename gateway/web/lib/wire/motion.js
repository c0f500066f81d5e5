// Position as a pure function of a segment and a tick, equal to the server's to the last bit.

/** @import { Rotation } from "./rotation.js" */
/** @import { Space } from "./space.js" */
/** @import { Point } from "./vector.js" */

import { clamp, round } from "./numbers.js";
import { rotationFromFacing, unpackRotation } from "./rotation.js";
import { between, eachAxis, lengthOf, minus, samePoint, times } from "./vector.js";

export const REST = 0;
export const WALK = 1;
export const VELOCITY = 2;
export const ACCELERATED = 3;

const ACCELERATED_TICKS_MAX = 2 ** 16;

/**
 * What an entity does from `start` on. Lengths are whole steps.
 * @typedef {object} Segment
 * @property {number} type REST, WALK, VELOCITY or ACCELERATED.
 * @property {number} start A tick.
 * @property {Point} from
 * @property {Point} vector A walk's destination, or the velocity at the start.
 * @property {Point} acceleration
 * @property {number} speed Of a walk.
 * @property {number} facingRadians
 * @property {number} rotation Packed, or 0 for one that only has a facing.
 * @property {boolean} teleport
 */

/**
 * An entity at one moment, in world units.
 * @typedef {object} Pose
 * @property {Point} position
 * @property {Point} destination Under a velocity, where it will be in a second.
 * @property {Point} velocity Units a second.
 * @property {number} facingRadians
 * @property {Rotation} rotation The facing, unless the game has rotated it.
 * @property {number} speed Units a second; 0 at rest.
 * @property {boolean} walking It has a destination, as opposed to a velocity.
 */

/** @type {(segment: Segment, tick: number) => number} */
function elapsedTicks({ type, start }, tick) {
  return clamp((tick - start) | 0, 0, type === ACCELERATED ? ACCELERATED_TICKS_MAX : Infinity);
}

/**
 * @param {Segment} segment
 * @param {number} tick A whole tick, compared modulo 2³².
 * @param {Space} space
 * @returns {Point} In steps.
 */
export function positionAt(segment, tick, { tickRate, bounds }) {
  // The protocol's limits keep every product below 2⁵³, so doubles are exact here.
  const { type, from, vector, acceleration, speed } = segment;
  const ticks = elapsedTicks(segment, tick);
  if (type === REST) return from;
  if (type === WALK) {
    const way = minus(vector, from);
    const { x, y, z = 0 } = way;
    const whole = tickRate * Math.floor(Math.sqrt(x * x + y * y + z * z));
    const done = speed * ticks;
    if (done >= whole) return vector;
    return eachAxis(from, (axis) => from[axis] + round((way[axis] * done) / whole));
  }
  return eachAxis(from, (axis) => {
    const drift = vector[axis] * ticks;
    const moved =
      type === VELOCITY
        ? drift / tickRate
        : (drift * tickRate + acceleration[axis] * ((ticks * (ticks + 1)) / 2)) / tickRate ** 2;
    return clamp(from[axis] + round(moved), 0, bounds[axis]);
  });
}

/**
 * @param {Segment} segment Not at rest.
 * @param {number} tick A whole tick.
 * @param {Space} space
 * @returns {Point} In units a second.
 */
function velocityAt(segment, tick, space) {
  const { type, from, vector, acceleration, speed } = segment;
  if (type === WALK) {
    const way = minus(vector, from);
    return times(space.vectorUnits(way), speed / lengthOf(way));
  }
  const ticks = elapsedTicks(segment, tick);
  return space.vectorUnits(
    eachAxis(vector, (axis) => vector[axis] + (acceleration[axis] * ticks) / space.tickRate),
  );
}

/**
 * @param {Segment} segment
 * @param {number} tick A whole tick.
 * @param {Space} space
 */
export function hasArrived(segment, tick, space) {
  if (segment.type !== WALK || tick < segment.start) return false;
  return samePoint(positionAt(segment, tick, space), segment.vector);
}

/**
 * @param {Segment} segment
 * @param {number} tick May fall between two ticks.
 * @param {Space} space
 * @returns {Pose}
 */
export function poseAt(segment, tick, space) {
  const { type, vector, facingRadians, rotation } = segment;
  const whole = Math.floor(tick);
  const here = positionAt(segment, whole, space);
  const next = positionAt(segment, whole + 1, space);
  const position = space.pointUnits(between(here, next, tick - whole));
  const walking = type === WALK && !samePoint(here, vector);
  const isOpen = type >= VELOCITY;
  const pose = {
    position,
    destination: position,
    velocity: walking || isOpen ? velocityAt(segment, whole, space) : { ...space.zero },
    facingRadians,
    rotation: rotation ? unpackRotation(rotation) : rotationFromFacing(facingRadians),
    speed: 0,
    walking,
  };
  if (isOpen) {
    pose.destination = space.pointUnits(positionAt(segment, whole + space.tickRate, space));
    pose.speed = lengthOf(pose.velocity);
  } else if (walking) {
    pose.destination = space.pointUnits(vector);
    pose.speed = segment.speed / space.resolution;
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
  return type === REST ? 0 : Math.atan2(vector.y, vector.x);
}

/**
 * Whether two segments describe one motion. A repeated record may give a rest another start.
 * @param {Segment} a
 * @param {Segment} b
 */
export function sameMotion(a, b) {
  if (a.type !== b.type || a.facingRadians !== b.facingRadians) return false;
  if (a.rotation !== b.rotation || !samePoint(a.from, b.from)) return false;
  if (a.type === REST) return true;
  if (a.start !== b.start || a.speed !== b.speed) return false;
  return samePoint(a.vector, b.vector) && samePoint(a.acceleration, b.acceleration);
}
