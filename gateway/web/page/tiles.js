// The ground, painted once in tiles at the screen's own resolution and then only copied.

/** @import { Context } from "./surface.js" */

import { RecentMap } from "./recent.js";
import { camera, canvas, context } from "./screen.js";
import { box } from "./shapes.js";
import { offscreen } from "./surface.js";

const TILE_CSS_PIXELS = 256;

/** Input and acks wait while we paint, so a new screenful is spread over several frames. */
const PAINT_BUDGET_MS = 12;

/** @typedef {{left: number, top: number, span: number}} Area A square of the world. */
/** @typedef {(context: Context, area: Area) => void} Paint */

const tiles = new RecentMap(0);
/** @type {unknown} */
let shownLand;

/**
 * Covers the screen, and leaves its context in world units for what stands on the ground.
 * @param {unknown} land What `paint` shows. Another value means another picture.
 * @param {string} color For tiles that must wait for a later frame.
 * @param {Paint} paint
 */
export function drawGround(land, color, paint) {
  const scale = camera.zoom * devicePixelRatio;
  // Whole pixels make each copy exact, and cheap without a GPU.
  const size = Math.round(TILE_CSS_PIXELS * devicePixelRatio);
  const [left, top] = [Math.round(camera.left * scale), Math.round(camera.top * scale)];
  const span = size / scale;
  const deadline = performance.now() + PAINT_BUDGET_MS;
  if (land !== shownLand) tiles.clear();
  shownLand = land;
  tiles.capacity = (Math.ceil(canvas.width / size) + 3) * (Math.ceil(canvas.height / size) + 3);

  context.resetTransform();
  for (let row = Math.floor(top / size); row * size < top + canvas.height; row++) {
    for (let column = Math.floor(left / size); column * size < left + canvas.width; column++) {
      const key = `${column} ${row} ${size} ${scale}`;
      const area = { left: column * span, top: row * span, span };
      const tile = tiles.get(key) ?? (performance.now() < deadline && picture(area, size, paint));
      if (tile) context.drawImage(tiles.use(key, tile), column * size - left, row * size - top);
      else box(context, color, column * size - left, row * size - top, size, size);
    }
  }
  context.setTransform(scale, 0, 0, scale, -camera.left * scale, -camera.top * scale);
}

/**
 * @param {Area} area
 * @param {number} pixels Across.
 * @param {Paint} paint Gets a context in world units.
 */
export function picture(area, pixels, paint) {
  const image = offscreen(pixels, pixels, { alpha: false });
  image.scale(pixels / area.span, pixels / area.span);
  image.translate(-area.left, -area.top);
  paint(image, area);
  return image.canvas;
}

/**
 * The squares of a grid that come within `reach` of the area, row by row.
 * @param {Area} area
 * @param {number} side
 * @param {number} [reach]
 */
export function* squaresIn({ left, top, span }, side, reach = 0) {
  const [firstColumn, firstRow] = [left, top].map((edge) => Math.floor((edge - reach) / side));
  for (let row = firstRow; row * side < top + span + reach; row++) {
    for (let column = firstColumn; column * side < left + span + reach; column++) {
      yield { column, row, x: column * side, y: row * side };
    }
  }
}
