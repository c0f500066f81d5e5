// The lie of the land: an island the size of the world. It is only a picture, and all of it can be
// walked on.

/** @import { Point } from "../lib/index.js" */

import { noise } from "./noise.js";

const PATH_SPACING = 1150;
const STREAM_SPACING = 2300;
const CORNER_RADIUS = 64;

/** Chosen for a meadow between two woods in the top left corner, where most visits start. */
const GROWTH_SEED = 25544;

/**
 * What is at one spot. Distances are in world units, and negative within the thing itself.
 * @typedef {object} Ground
 * @property {number} growth From about -1, open meadow, to 1, deep wood.
 * @property {number} toPath
 * @property {number} toWater
 * @property {number} toSea
 */

/**
 * @param {number} x
 * @param {number} y
 * @param {Point} worldSize
 * @returns {Ground}
 */
export function groundAt(x, y, worldSize) {
  const ripple = noise(x, y, 46, 1);
  const growth =
    0.7 * noise(x, y, 400, GROWTH_SEED) + 0.3 * noise(x, y, 150, GROWTH_SEED + 1) + 0.05 * ripple;

  // Paths and streams are straight lines in a space that the noise has bent.
  const bend = 150 * noise(x, y, 640, 4) + 26 * noise(x, y, 190, 5);
  const toPathLine = Math.min(
    toLine(x + bend - 330, PATH_SPACING),
    toLine(y - bend - 250, PATH_SPACING),
  );
  const meander = 330 * noise(x, y, 900, 6) + 70 * noise(x, y, 230, 7);
  const toStreamLine = toLine(0.86 * x + 0.5 * y + meander - 760, STREAM_SPACING);
  const pool = Math.max(noise(x, y, 380, 8), 0) ** 2;

  return {
    growth,
    toPath: toPathLine - 19 + 2.5 * ripple,
    toWater: toStreamLine - 34 - 70 * pool + 3 * ripple,
    toSea: toEdge(x, y, worldSize) + 34 + 9 * noise(x, y, 130, 9) + 3 * ripple,
  };
}

/**
 * @param {number} position
 * @param {number} spacing Of parallel lines, one of them at 0.
 */
function toLine(position, spacing) {
  return Math.abs(position - spacing * Math.round(position / spacing));
}

/**
 * To the edge of the world with its corners rounded, negative beyond it.
 * @param {number} x
 * @param {number} y
 * @param {Point} worldSize
 */
function toEdge(x, y, worldSize) {
  const outX = CORNER_RADIUS - Math.min(x, worldSize.x - x);
  const outY = CORNER_RADIUS - Math.min(y, worldSize.y - y);
  return CORNER_RADIUS - (outX > 0 && outY > 0 ? Math.hypot(outX, outY) : Math.max(outX, outY));
}
