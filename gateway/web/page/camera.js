/** @import { Point, View } from "../lib/index.js" */

import { clamp } from "../lib/wire/numbers.js";

/** How far the camera looks past the world's edge, to keep the avatar clear of the panels. */
const OVERHANG_UNITS = 130;

/** Converts between the world and the screen. */
export class Viewport {
  /** CSS pixels to a world unit. */
  zoom = 1;
  /** The screen's top left corner, in the world. */
  left = 0;
  top = 0;

  /** @param {Point} screenPoint */
  toWorld({ x, y }) {
    return { x: this.left + x / this.zoom, y: this.top + y / this.zoom };
  }

  /** @param {Point} worldPoint */
  toScreen({ x, y }) {
    return { x: (x - this.left) * this.zoom, y: (y - this.top) * this.zoom };
  }
}

/** Follows the view, and stops a little past the world's edge. */
export class Camera extends Viewport {
  /** In world units. */
  width = 0;
  height = 0;

  /**
   * @param {View} view
   * @param {{width: number, height: number}} screen In CSS pixels.
   */
  follow({ center, worldSize }, screen) {
    this.zoom = screen.width < 700 ? 1 : 1.25;
    this.width = screen.width / this.zoom;
    this.height = screen.height / this.zoom;
    this.left = frame(center.x, this.width, worldSize.x);
    this.top = frame(center.y, this.height, worldSize.y);
  }

  /**
   * @param {Point} point
   * @param {number} margin
   */
  sees({ x, y }, margin) {
    const across = x > this.left - margin && x < this.left + this.width + margin;
    return across && y > this.top - margin && y < this.top + this.height + margin;
  }
}

/**
 * Where the screen starts along one axis.
 * @param {number} center
 * @param {number} span
 * @param {number} worldSpan
 */
function frame(center, span, worldSpan) {
  const first = -Math.min(OVERHANG_UNITS, span / 4);
  const last = worldSpan - span - first;
  return first < last ? clamp(center - span / 2, first, last) : (worldSpan - span) / 2;
}
