// The ground: nanommo's island, or plain squares. It is only a picture, and all of it can be walked
// on. Another game's players would take the island's rivers and trees for obstacles.

/** @import { Point } from "../lib/index.js" */
/** @import { Context } from "./surface.js" */
/** @import { Area } from "./tiles.js" */

import { contour } from "./contour.js";
import { client } from "./game.js";
import { noise } from "./noise.js";
import { plan } from "./plan.js";
import { box } from "./shapes.js";
import { squaresIn } from "./tiles.js";

export const GRASS = "#8cc468";
const OUTSIDE = "#4d7f52";
const DARK_SQUARE = "#85be63";
const SQUARE_UNITS = 100;

/** Beyond this many across, squares would be too small to see. */
const SQUARES_MAX = 64;

const PATH_SPACING = 1150;
const STREAM_SPACING = 2300;
const CORNER_RADIUS = 64;

/** Chosen for a meadow between two woods in the top left corner, where most visits start. */
const GROWTH_SEED = 25544;

/**
 * One spot of the island. Growth is from about -1, open meadow, to 1, deep wood. The others are
 * distances, which are negative within the thing itself.
 * @typedef {{growth: number, toPath: number, toWater: number, toSea: number}} Ground
 */

/** Paths stop where the beach starts. */
const path = (/** @type {Ground} */ { toPath, toSea }) => Math.max(toPath, 30 - toSea);

/** @type {[string, (ground: Ground) => number][]} Bottom first; each covers where it is negative. */
const LAYERS = [
  ["#98cc6d", ({ growth }) => growth + 0.08],
  ["#a6d474", ({ growth }) => growth + 0.36],
  ["#7fba62", ({ growth }) => 0.16 - growth],
  ["#70ad5d", ({ growth }) => 0.4 - growth],
  ["#b5c47a", (ground) => path(ground) - 4],
  ["#e3cf9c", path],
  ["#ebdaab", (ground) => path(ground) + 8],
  ["#eddfb2", ({ toWater, toSea }) => Math.min(toWater - 9, toSea - 38)],
  ["#dccb9b", ({ toSea }) => toSea - 9],
  ["#e4f6ee", ({ toWater, toSea }) => Math.min(toWater, toSea)],
  ["#93dad8", ({ toWater, toSea }) => Math.min(toWater + 3, toSea + 5)],
  ["#74cbd6", ({ toWater, toSea }) => Math.min(toWater + 16, toSea + 24)],
  ["#58b6cb", ({ toSea }) => toSea + 52],
  ["#409db9", ({ toSea }) => toSea + 92],
  ["#2f87a6", ({ toSea }) => toSea + 150],
];

export const isIsland = () => client.schema?.id === "nanommo";

/** Changes when the picture does. */
export const landName = () => JSON.stringify([plan.size, isIsland()]);

/**
 * @param {Context} context In the plan's units.
 * @param {Area} area
 * @param {number} cell The distance between samples of the island.
 */
export function paintGround(context, area, cell) {
  const color = isIsland() ? GRASS : OUTSIDE;
  box(context, color, area.left - 1, area.top - 1, area.span + 2, area.span + 2);
  if (!isIsland()) return paintSquares(context, area, plan.size);
  // Every area samples one grid, so that neighbours meet without a seam.
  const points = [...squaresIn(area, cell, 2 * cell)];
  const samples = points.map(({ x, y }) => groundAt(x, y, plan.size));
  for (const [color, depthOf] of LAYERS) {
    context.fillStyle = color;
    context.fill(contour(points, samples.map(depthOf)));
  }
}

/**
 * The faint squares show the player that they are moving.
 * @param {Context} context
 * @param {Area} area
 * @param {Point} worldSize
 */
function paintSquares(context, area, worldSize) {
  context.rect(0, 0, worldSize.x, worldSize.y);
  context.clip();
  box(context, GRASS, 0, 0, worldSize.x, worldSize.y);
  const side = Math.max(SQUARE_UNITS, area.span / SQUARES_MAX);
  for (const { column, row, x, y } of squaresIn(area, side)) {
    if ((row + column) % 2) box(context, DARK_SQUARE, x, y, side, side);
  }
}

/** @type {(x: number, y: number, worldSize: Point) => Ground} */
export function groundAt(x, y, worldSize) {
  const ripple = noise(x, y, 46, 1);
  const growth =
    0.7 * noise(x, y, 400, GROWTH_SEED) + 0.3 * noise(x, y, 150, GROWTH_SEED + 1) + 0.05 * ripple;

  // Paths and streams are straight lines in a space that the noise has bent.
  const bend = 150 * noise(x, y, 640, 4) + 26 * noise(x, y, 190, 5);
  const toPath = Math.min(
    ...[x + bend - 330, y - bend - 250].map((at) => toLine(at, PATH_SPACING)),
  );
  const meander = 330 * noise(x, y, 900, 6) + 70 * noise(x, y, 230, 7);
  const toStream = toLine(0.86 * x + 0.5 * y + meander - 760, STREAM_SPACING);
  const pool = Math.max(noise(x, y, 380, 8), 0) ** 2;

  // The coast follows the world's edge, with its corners rounded.
  const outX = CORNER_RADIUS - Math.min(x, worldSize.x - x);
  const outY = CORNER_RADIUS - Math.min(y, worldSize.y - y);
  const out = outX > 0 && outY > 0 ? Math.hypot(outX, outY) : Math.max(outX, outY);
  return {
    growth,
    toPath: toPath - 19 + 2.5 * ripple,
    toWater: toStream - 34 - 70 * pool + 3 * ripple,
    toSea: CORNER_RADIUS - out + 34 + 9 * noise(x, y, 130, 9) + 3 * ripple,
  };
}

/**
 * @param {number} position
 * @param {number} spacing Of parallel lines, one of them at 0.
 */
function toLine(position, spacing) {
  return Math.abs(position - spacing * Math.round(position / spacing));
}
