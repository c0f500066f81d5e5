/** @import { Point } from "../lib/index.js" */
/** @import { Ground } from "./terrain.js" */

import { contour } from "./contour.js";
import { groundAt } from "./terrain.js";

export const GRASS = "#8cc468";
export const SEA = "#2f87a6";

/** @typedef {{left: number, top: number, width: number, height: number}} Area In world units. */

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
  [SEA, ({ toSea }) => toSea + 150],
];

/**
 * @param {CanvasRenderingContext2D} context In world units.
 * @param {Area} area
 * @param {number} cell World units between samples.
 * @param {Point} worldSize
 */
export function paintGround(context, area, cell, worldSize) {
  // Every area samples one grid, so that neighbours meet without a seam.
  const left = (Math.floor(area.left / cell) - 1) * cell;
  const top = (Math.floor(area.top / cell) - 1) * cell;
  const columns = Math.ceil(area.width / cell) + 4;
  const rows = Math.ceil(area.height / cell) + 4;
  const samples = Array.from({ length: columns * rows }, (_, i) =>
    groundAt(left + (i % columns) * cell, top + Math.floor(i / columns) * cell, worldSize),
  );

  context.save();
  context.translate(left, top);
  context.scale(cell, cell);
  context.fillStyle = GRASS;
  context.fillRect(0, 0, columns, rows);
  for (const [color, depthOf] of LAYERS) {
    context.fillStyle = color;
    context.fill(contour(samples.map(depthOf), columns));
  }
  context.restore();
}
