/** @import { Point } from "../lib/index.js" */

import { pointAlong } from "./geometry.js";

export const TILE_UNITS = 48;
export const WALL = "#";
export const BUSH = "*";

const RAY_STEP_UNITS = 4;

/** @param {number} coordinate */
export function indexOf(coordinate) {
  return Math.floor(coordinate / TILE_UNITS);
}

/** The "map" blob: a square of tiles, row by row, one character each. */
export class TileMap {
  #tiles;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#tiles = new TextDecoder().decode(bytes);
    this.sideTiles = Math.sqrt(bytes.length);
    this.sideUnits = this.sideTiles * TILE_UNITS;
  }

  /**
   * Outside the map, all is wall.
   * @param {number} column
   * @param {number} row
   */
  tile(column, row) {
    const inside = Math.min(column, row) >= 0 && Math.max(column, row) < this.sideTiles;
    return inside ? this.#tiles[row * this.sideTiles + column] : WALL;
  }

  /**
   * How far a ray goes before it meets a wall, `range` at most.
   * @param {Point} from
   * @param {number} radians
   * @param {number} range
   */
  clearDistance(from, radians, range) {
    for (let length = 0; length < range; length += RAY_STEP_UNITS) {
      const { x, y } = pointAlong(from, radians, length);
      if (this.tile(indexOf(x), indexOf(y)) === WALL) return length;
    }
    return range;
  }
}
