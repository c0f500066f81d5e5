// Plain ground, for a game whose map the page does not know.

/** @import { Point } from "../lib/index.js" */
/** @import { Area } from "./ground.js" */

import { GRASS } from "./ground.js";

const OUTSIDE = "#4d7f52";
const DARK_SQUARE = "#85be63";
const SQUARE_UNITS = 100;

/** Beyond this many across, squares would be too small to see. */
const SQUARES_MAX = 64;

/**
 * The faint squares show the player that they are moving.
 * @param {CanvasRenderingContext2D} context In world units.
 * @param {Area} area
 * @param {Point} worldSize
 */
export function paintPlain(context, { left, top, width, height }, worldSize) {
  context.save();
  context.fillStyle = OUTSIDE;
  context.fillRect(left - 1, top - 1, width + 2, height + 2);
  context.beginPath();
  context.rect(0, 0, worldSize.x, worldSize.y);
  context.clip();
  context.fillStyle = GRASS;
  context.fill();

  context.fillStyle = DARK_SQUARE;
  const size = Math.max(SQUARE_UNITS, width / SQUARES_MAX);
  for (let row = Math.floor(top / size); row * size < top + height; row++) {
    for (let column = Math.floor(left / size); column * size < left + width; column++) {
      if ((row + column) % 2) context.fillRect(column * size, row * size, size, size);
    }
  }
  context.restore();
}
