import { camera, surface } from "../page/screen.js";
import { TILE_UNITS } from "./map.js";

/** Every screen shows about as much, and less than the view's radius of 900. */
const DIAGONAL_UNITS = 1350;
const ZOOM_MIN = 0.7;
const GLIDE_MS = 150;

/** @type {unknown} */
let subject = null;
let middle = { x: 0, y: 0 };
let glide = { x: 0, y: 0, since: -Infinity };

/**
 * Keeps what the view follows in the middle, and glides when that becomes something else.
 * @param {import("../lib/index.js").View} view
 * @param {number} now
 */
export function followView({ center, entity }, now) {
  if (entity !== subject) glide = { x: middle.x - center.x, y: middle.y - center.y, since: now };
  subject = entity;
  const left = Math.exp((glide.since - now) / GLIDE_MS);
  middle = { x: center.x + glide.x * left, y: center.y + glide.y * left };

  // The ground has no seams, and stays sharpest, on whole device pixels.
  const { width, height } = surface;
  const wanted = Math.max(Math.hypot(width, height) / DIAGONAL_UNITS, ZOOM_MIN);
  const scale = Math.round(wanted * devicePixelRatio * TILE_UNITS) / TILE_UNITS;
  camera.zoom = scale / devicePixelRatio;
  camera.left = Math.round(middle.x * scale - (width * devicePixelRatio) / 2) / scale;
  camera.top = Math.round(middle.y * scale - (height * devicePixelRatio) / 2) / scale;
}
