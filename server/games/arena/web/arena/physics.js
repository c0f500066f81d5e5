// physics.c, line for line. tests/vectors/arena.json holds the two together.

/** @import { Point } from "../lib/index.js" */
/** @import { TileMap } from "./map.js" */

import { distanceBetween } from "./geometry.js";
import { indexOf, TILE_UNITS, WALL } from "./map.js";
import { BODY_RADIUS, FIGHTER_SPEED } from "./rules.js";

const TICKS_PER_SECOND = 60;
const STILL_UNITS = 0.01;

/**
 * One tick.
 * @param {TileMap} map
 * @param {Point} position
 * @param {Point} direction
 * @returns {{position: Point, velocity: Point}}
 */
export function step(map, position, { x, y }) {
  const stride = FIGHTER_SPEED / TICKS_PER_SECOND / Math.max(Math.hypot(x, y), 1);
  const wanted = { x: position.x + x * stride, y: position.y + y * stride };
  const next = pushOut(map, pushOut(map, wanted));
  if (distanceBetween(position, next) < STILL_UNITS) return { position, velocity: { x: 0, y: 0 } };
  return {
    position: next,
    velocity: {
      x: (next.x - position.x) * TICKS_PER_SECOND,
      y: (next.y - position.y) * TICKS_PER_SECOND,
    },
  };
}

/**
 * @param {TileMap} map
 * @param {Point} center
 */
function pushOut(map, center) {
  const { x, y } = center;
  let nearest = center;
  let gap = BODY_RADIUS;
  for (let row = indexOf(y - BODY_RADIUS); row <= indexOf(y + BODY_RADIUS); row++) {
    for (let column = indexOf(x - BODY_RADIUS); column <= indexOf(x + BODY_RADIUS); column++) {
      if (map.tile(column, row) !== WALL) continue;
      const touch = { x: clampToTile(x, column), y: clampToTile(y, row) };
      if (distanceBetween(center, touch) >= gap) continue;
      gap = distanceBetween(center, touch);
      nearest = touch;
    }
  }
  if (gap === 0 || gap === BODY_RADIUS) return center;
  return {
    x: nearest.x + ((x - nearest.x) * BODY_RADIUS) / gap,
    y: nearest.y + ((y - nearest.y) * BODY_RADIUS) / gap,
  };
}

/**
 * @param {number} coordinate
 * @param {number} index
 */
function clampToTile(coordinate, index) {
  return Math.min(Math.max(coordinate, index * TILE_UNITS), (index + 1) * TILE_UNITS);
}
