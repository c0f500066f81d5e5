/**
 * x and y lie on the ground. A game with three axes has the height too, as the number z. A flat
 * game's points have no z, and its type is left open so that neither sort of game needs a cast.
 * @typedef {{x: number, y: number, z?: any}} Point
 */

/**
 * A point with the same axes as `model`.
 * @param {Point} model
 * @param {(axis: "x" | "y" | "z") => number} valueOn Called in the axes' order.
 * @returns {Point}
 */
export function eachAxis(model, valueOn) {
  if (model.z === undefined) return { x: valueOn("x"), y: valueOn("y") };
  return { x: valueOn("x"), y: valueOn("y"), z: valueOn("z") };
}

/** @type {(a: Point, b: Point) => Point} */
export const plus = (a, b) => eachAxis(a, (axis) => a[axis] + b[axis]);

/** @type {(a: Point, b: Point) => Point} */
export const minus = (a, b) => eachAxis(a, (axis) => a[axis] - b[axis]);

/** @type {(a: Point, factor: number) => Point} */
export const times = (a, factor) => eachAxis(a, (axis) => a[axis] * factor);

/** @type {(a: Point, b: Point, fraction: number) => Point} */
export const between = (a, b, fraction) =>
  eachAxis(a, (axis) => a[axis] + (b[axis] - a[axis]) * fraction);

/** @type {(a: Point) => number} */
export const lengthOf = ({ x, y, z }) => (z ? Math.hypot(x, y, z) : Math.hypot(x, y));

/** @type {(a: Point) => boolean} */
export const isZero = ({ x, y, z }) => !(x || y || z);

/** @type {(a: Point, b: Point) => boolean} */
export const samePoint = (a, b) => a.x === b.x && a.y === b.y && a.z === b.z;
