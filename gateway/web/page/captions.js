// Name tags and speech bubbles. Text is slow to draw, so each is painted once and then copied.

/** @import { Point } from "../lib/index.js" */

import { RecentMap } from "./recent.js";
import { context, toScreen } from "./screen.js";
import { FONT, INK, OWN_COLOR, polygon } from "./shapes.js";
import { offscreen } from "./surface.js";

export const BUBBLES_MAX = 32;
const TAGS_MAX = 512;
const TEXT_WIDTH_MAX = 190;

const TAG = { font: `600 11px ${FONT}`, lineHeight: 13, padX: 6, padY: 2, tail: 0, linesMax: 1 };
const BUBBLE = { font: `13px ${FONT}`, lineHeight: 17, padX: 10, padY: 7, tail: 6, linesMax: 4 };

/** `lift` is in CSS pixels, and takes a bubble above the tag. */
const STYLES = {
  name: { ...TAG, fill: "#16303ab8", color: "#fff", lift: 0, images: new RecentMap(TAGS_MAX) },
  own: { ...TAG, fill: OWN_COLOR, color: INK, lift: 0, images: new RecentMap(TAGS_MAX) },
  speech: { ...BUBBLE, fill: "#fffdf6", color: INK, lift: 20, images: new RecentMap(BUBBLES_MAX) },
};

const ruler = offscreen(1, 1);

/**
 * Draws on the screen, whose context must be in device pixels.
 * @param {string} text
 * @param {keyof typeof STYLES} sort
 * @param {Point} foot The middle of its lower edge, in the world.
 */
export function drawCaption(text, sort, foot) {
  const style = STYLES[sort];
  const key = `${devicePixelRatio} ${text}`;
  const image = style.images.use(key, style.images.get(key) ?? paint(text, style));
  const { x, y } = toScreen(foot);
  const left = Math.round(x * devicePixelRatio - image.width / 2);
  context.drawImage(image, left, Math.round((y - style.lift) * devicePixelRatio - image.height));
}

/**
 * @param {string} text
 * @param {typeof STYLES.name} style
 */
function paint(text, { font, lineHeight, padX, padY, tail, linesMax, fill, color }) {
  ruler.font = font;
  const lines = wrap(text, linesMax);
  const width = Math.ceil(Math.max(...lines.map(widthOf))) + 2 * padX;
  const height = lines.length * lineHeight + 2 * padY;
  const [middle, base] = [width / 2, height - 1];

  const image = offscreen(width * devicePixelRatio, (height + tail) * devicePixelRatio);
  image.scale(devicePixelRatio, devicePixelRatio);
  image.fillStyle = fill;
  image.roundRect(0, 0, width, height, 10);
  image.fill();
  if (tail) polygon(image, fill, middle - tail, base, middle, height + tail, middle + tail, base);
  Object.assign(image, { font, textAlign: "center", textBaseline: "middle", fillStyle: color });
  for (const [i, line] of lines.entries()) {
    image.fillText(line, middle, padY + (i + 0.5) * lineHeight + 0.5);
  }
  return image.canvas;
}

/** @param {string} text */
function widthOf(text) {
  return ruler.measureText(text).width;
}

/**
 * Breaks at a space where there is one, and anywhere where there is not.
 * @param {string} text
 * @param {number} linesMax
 */
function wrap(text, linesMax) {
  const lines = [];
  let current = "";
  for (const character of text) {
    if (widthOf(current + character) > TEXT_WIDTH_MAX) {
      if (lines.length === linesMax - 1) return [...lines, `${current}…`];
      const cut = current.lastIndexOf(" ") + 1 || current.length;
      lines.push(current.slice(0, cut).trimEnd());
      current = current.slice(cut);
    }
    current += character;
  }
  return [...lines, current];
}
