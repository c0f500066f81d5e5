// Facings and rotations, as protocol/rotation.c packs them.

/** @import { Space } from "./space.js" */

import { round } from "./numbers.js";

const FACING_HALF_TURN = 32768;
const PART_BITS = 10;
const PART_ZERO = 511;

/**
 * A unit quaternion. `{x: 0, y: 0, z: 0, w: 1}` faces along x, and a facing is a turn about z.
 * @typedef {{x: number, y: number, z: number, w: number}} Rotation
 */

/**
 * A facing is in 65,536ths of a turn, of which a game with height keeps only the upper bits.
 * @param {Space} space
 */
export const facingDroppedBits = (space) => (space.hasHeight ? 6 : 0);

/** @param {number} facing */
export function facingToRadians(facing) {
  const signed = facing > FACING_HALF_TURN ? facing - 2 * FACING_HALF_TURN : facing;
  return (signed / FACING_HALF_TURN) * Math.PI;
}

/**
 * @param {number} radians From -π to π.
 * @param {Space} space
 */
export function facingFromRadians(radians, space) {
  const droppedBits = facingDroppedBits(space);
  const kept = round((radians / Math.PI) * (FACING_HALF_TURN >> droppedBits));
  return (kept << droppedBits) & (2 * FACING_HALF_TURN - 1);
}

/** @param {number[]} parts */
function normalized([x, y, z, w]) {
  const length = Math.hypot(x, y, z, w);
  return { x: x / length, y: y / length, z: z / length, w: w / length };
}

/**
 * @param {number} packed Two bits name the largest part, and ten give each of the others.
 * @returns {Rotation}
 */
export function unpackRotation(packed) {
  const parts = [0, 1, 2].map((i) => {
    const code = (packed >>> (2 + i * PART_BITS)) % 2 ** PART_BITS;
    return (code - PART_ZERO) / (PART_ZERO * Math.SQRT2);
  });
  const rest = parts.reduce((left, part) => left - part * part, 1);
  parts.splice(packed % 4, 0, Math.sqrt(Math.max(rest, 0)));
  return normalized(parts);
}

/**
 * By the shorter way.
 * @param {Rotation} from
 * @param {Rotation} to
 * @param {number} fraction
 */
export function rotationBetween(from, to, fraction) {
  const dot = from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w;
  const kept = dot < 0 ? fraction - 1 : 1 - fraction;
  const parts = /** @type {const} */ (["x", "y", "z", "w"]);
  return normalized(parts.map((part) => from[part] * kept + to[part] * fraction));
}

/** @type {(radians: number) => Rotation} */
export const rotationFromFacing = (radians) => ({
  x: 0,
  y: 0,
  z: Math.sin(radians / 2),
  w: Math.cos(radians / 2),
});

/**
 * Where it turns the x axis, seen from above.
 * @param {Rotation} rotation
 */
export function rotationFacingRadians({ x, y, z, w }) {
  return Math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z));
}
