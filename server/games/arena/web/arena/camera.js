/** @import { Point } from "../lib/index.js" */

import { Viewport } from "../page/camera.js";
import { TILE_UNITS } from "./map.js";

/** Every screen shows about as much, and less than the view's radius of 900. */
const DIAGONAL_UNITS = 1350;
const ZOOM_MIN = 0.7;
const GLIDE_MS = 150;

/** Keeps what the view follows in the middle, and glides when that becomes something else. */
export class Camera extends Viewport {
  /** @type {unknown} */
  #subject = null;
  #center = { x: 0, y: 0 };
  #glide = { x: 0, y: 0, since: -Infinity };

  /**
   * @param {{center: Point, entity: unknown}} view
   * @param {{width: number, height: number, pixelRatio: number}} screen
   * @param {number} now
   */
  follow({ center, entity }, { width, height, pixelRatio }, now) {
    if (entity !== this.#subject) {
      this.#glide = { x: this.#center.x - center.x, y: this.#center.y - center.y, since: now };
      this.#subject = entity;
    }
    const left = Math.exp((this.#glide.since - now) / GLIDE_MS);
    this.#center = { x: center.x + this.#glide.x * left, y: center.y + this.#glide.y * left };

    // The ground is copied fastest, and stays sharpest, on whole device pixels.
    const wanted = Math.max(Math.hypot(width, height) / DIAGONAL_UNITS, ZOOM_MIN);
    const scale = Math.round(wanted * pixelRatio * TILE_UNITS) / TILE_UNITS;
    this.zoom = scale / pixelRatio;
    this.left = Math.round(this.#center.x * scale - (width * pixelRatio) / 2) / scale;
    this.top = Math.round(this.#center.y * scale - (height * pixelRatio) / 2) / scale;
  }
}
