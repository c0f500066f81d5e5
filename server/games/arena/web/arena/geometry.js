/** @import { Point } from "../lib/index.js" */

/**
 * @param {Point} a
 * @param {Point} b
 */
export function distanceBetween(a, b) {
  return Math.hypot(b.x - a.x, b.y - a.y);
}

/**
 * @param {Point} from
 * @param {Point} to
 */
export function radiansToward(from, to) {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

/**
 * @param {Point} from
 * @param {number} radians
 * @param {number} length
 */
export function pointAlong(from, radians, length) {
  return { x: from.x + length * Math.cos(radians), y: from.y + length * Math.sin(radians) };
}

/**
 * How far a ray goes before it touches a circle, or Infinity if it never does.
 * @param {Point} from
 * @param {number} radians
 * @param {Point} center
 * @param {number} radius
 */
export function rayToCircle(from, radians, center, radius) {
  const [x, y] = [center.x - from.x, center.y - from.y];
  const ahead = x * Math.cos(radians) + y * Math.sin(radians);
  const aside = y * Math.cos(radians) - x * Math.sin(radians);
  if (ahead < 0 || Math.abs(aside) > radius) return Infinity;
  return Math.max(ahead - Math.sqrt(radius ** 2 - aside ** 2), 0);
}
