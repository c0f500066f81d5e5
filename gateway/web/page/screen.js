// The canvas that shows a flat world.

/** @import { Point } from "../lib/index.js" */

import { byId } from "./dom.js";
import { Surface } from "./surface.js";

export const canvas = /** @type {HTMLCanvasElement} */ (byId("world"));
export const surface = new Surface(canvas, { alpha: false });
export const { context } = surface;

/** `zoom` is CSS pixels to a world unit. The others are the screen's corner, in the world. */
export const camera = { zoom: 1, left: 0, top: 0 };

/** @param {Point} screenPoint */
export function toWorld({ x, y }) {
  return { x: camera.left + x / camera.zoom, y: camera.top + y / camera.zoom };
}

/** @param {Point} worldPoint */
export function toScreen({ x, y }) {
  return { x: (x - camera.left) * camera.zoom, y: (y - camera.top) * camera.zoom };
}
