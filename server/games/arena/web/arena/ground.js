// The map as a picture.

/** @import { Context } from "../page/surface.js" */

import { hash } from "../page/noise.js";
import { box, oval } from "../page/shapes.js";
import { squaresIn } from "../page/tiles.js";
import { BUSH, TILE_UNITS, WALL } from "./map.js";
import { NIGHT } from "./theme.js";

const SIDE = TILE_UNITS;
const WALL_FACE_UNITS = 13;

/** @typedef {{is(tile: string, dx?: number, dy?: number): boolean, chance(salt: number): number}} Spot */
/** @typedef {(context: Context, spot: Spot) => void} Layer */

/**
 * @param {Context} context In world units.
 * @param {import("../page/tiles.js").Area} area
 * @param {import("./map.js").TileMap} map
 */
export function paintGround(context, area, map) {
  box(context, NIGHT, area.left - 1, area.top - 1, area.span + 2, area.span + 2);
  context.rect(0, 0, map.sideUnits, map.sideUnits);
  context.clip();
  for (const layer of [floor, shadow, foliage(0), foliage(1), foliage(2), wall]) {
    for (const { column, row, x, y } of squaresIn(area, SIDE, SIDE)) {
      context.translate(x, y);
      layer(context, {
        is: (tile, dx = 0, dy = 0) => map.tile(column + dx, row + dy) === tile,
        chance: (salt) => hash(column, row, salt),
      });
      context.translate(-x, -y);
    }
  }
}

/** @type {Layer} */
function floor(context, { chance }) {
  box(context, "#1e2647", 0, 0, SIDE, SIDE);
  box(context, `hsl(228 36% ${22 + 2.5 * chance(0)}%)`, 1, 1, SIDE - 2, SIDE - 2);
  if (chance(1) < 0.04) {
    for (let y = 13; y < 36; y += 7) box(context, "#1b2241", 11, y, 26, 3);
  } else if (chance(1) < 0.14) {
    for (const x of [8, 40]) for (const y of [8, 40]) oval(context, "#39457a", x, y, 1.6);
  }
}

/** @type {Layer} */
function shadow(context, { is }) {
  if (is(WALL)) box(context, "#161c39", 7, 10, SIDE, SIDE);
}

/**
 * @param {number} height 0 for the darkest leaves, and 2 for those on top.
 * @returns {Layer}
 */
function foliage(height) {
  const [color, radius] = [["#12403f", "#1c6e58", "#2f9a6b"][height], [17, 13, 6.5][height]];
  return (context, { is, chance }) => {
    if (!is(BUSH)) return;
    for (let i = 0; i < 5; i++) {
      const x = [12, 36, 12, 36, 24][i] + 8 * chance(i) - 4;
      const y = [12, 12, 36, 36, 24][i] + 8 * chance(i + 5) - 4;
      oval(context, color, x - 1.5 * height, y + 2 - 3 * height, radius + 2 * chance(i + 10));
    }
  };
}

/** @type {Layer} */
function wall(context, { is }) {
  if (!is(WALL)) return;
  const top = is(WALL, 0, 1) ? SIDE : SIDE - WALL_FACE_UNITS;
  box(context, "#5d6cb4", 0, 0, SIDE, SIDE);
  box(context, "#5664aa", 7, 7, SIDE - 14, top - 14);
  if (!is(WALL, 0, -1)) box(context, "#8f9ee6", 0, 0, SIDE, 3);
  if (!is(WALL, -1, 0)) box(context, "#7b8ad4", 0, 0, 3, top);
  if (!is(WALL, 1, 0)) box(context, "#4b589c", SIDE - 3, 0, 3, top);
  if (is(WALL, 0, 1)) return;
  box(context, "#353f7c", 0, top, SIDE, WALL_FACE_UNITS);
  box(context, "#6fdcea30", 11, top + 3, SIDE - 22, 7);
  box(context, "#6fdcea", 14, top + 5.5, SIDE - 28, 2);
}
