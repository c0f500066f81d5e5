/** @import { Camera } from "./camera.js" */

import { samePoint } from "../lib/wire/motion.js";
import { GRASS, paintGround } from "./ground.js";
import { paintPlain } from "./plain.js";
import { paintScenery } from "./scenery.js";
import { offscreen } from "./surface.js";

const TILE_CSS_PIXELS = 256;
const CELL_UNITS = 6;

/** Input and acks wait while we paint, so a new screenful is spread over several frames. */
const PAINT_BUDGET_MS = 12;

/** @typedef {{size: import("../lib/index.js").Point, island: boolean}} Land */

/** The map, painted once in tiles at the screen's own resolution and then only copied. */
export class Tiles {
  /** @type {Map<string, HTMLCanvasElement>} Least recently drawn first. */
  #cache = new Map();
  /** @type {Land} */
  #land = { size: { x: 0, y: 0 }, island: false };
  #pixelsPerUnit = 0;
  #tilePixels = 0;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {number} pixelRatio
   * @param {Land} land
   */
  draw(context, camera, pixelRatio, land) {
    this.#fit(camera.zoom * pixelRatio, Math.round(TILE_CSS_PIXELS * pixelRatio), land);
    // Whole pixels make each copy exact, and cheap without a GPU.
    const left = Math.round(camera.left * this.#pixelsPerUnit);
    const top = Math.round(camera.top * this.#pixelsPerUnit);
    const size = this.#tilePixels;
    const { width, height } = context.canvas;
    const deadline = performance.now() + PAINT_BUDGET_MS;

    context.save();
    context.resetTransform();
    context.fillStyle = GRASS;
    for (let row = Math.floor(top / size); row * size < top + height; row++) {
      for (let column = Math.floor(left / size); column * size < left + width; column++) {
        const tile = this.#tile(column, row, deadline);
        if (tile) context.drawImage(tile, column * size - left, row * size - top);
        else context.fillRect(column * size - left, row * size - top, size, size);
      }
    }
    context.restore();

    const capacity = (Math.ceil(width / size) + 3) * (Math.ceil(height / size) + 3);
    for (const key of this.#cache.keys()) {
      if (this.#cache.size <= capacity) break;
      this.#cache.delete(key);
    }
  }

  /**
   * @param {number} pixelsPerUnit
   * @param {number} tilePixels
   * @param {Land} land
   */
  #fit(pixelsPerUnit, tilePixels, land) {
    const sameScale = pixelsPerUnit === this.#pixelsPerUnit && tilePixels === this.#tilePixels;
    const sameLand = land.island === this.#land.island && samePoint(land.size, this.#land.size);
    if (sameScale && sameLand) return;
    this.#cache.clear();
    this.#pixelsPerUnit = pixelsPerUnit;
    this.#tilePixels = tilePixels;
    this.#land = land;
  }

  /**
   * @param {number} column
   * @param {number} row
   * @param {number} deadline
   */
  #tile(column, row, deadline) {
    const key = `${column},${row}`;
    let tile = this.#cache.get(key);
    if (!tile && performance.now() > deadline) return null;
    tile ??= this.#paint(column, row);
    this.#cache.delete(key);
    this.#cache.set(key, tile);
    return tile;
  }

  /**
   * @param {number} column
   * @param {number} row
   */
  #paint(column, row) {
    const context = offscreen(this.#tilePixels, this.#tilePixels, { alpha: false });
    const span = this.#tilePixels / this.#pixelsPerUnit;
    const area = { left: column * span, top: row * span, width: span, height: span };
    context.scale(this.#pixelsPerUnit, this.#pixelsPerUnit);
    context.translate(-area.left, -area.top);
    const { size, island } = this.#land;
    if (island) {
      paintGround(context, area, CELL_UNITS, size);
      paintScenery(context, area, size);
    } else {
      paintPlain(context, area, size);
    }
    return context.canvas;
  }
}
