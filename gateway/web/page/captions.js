// Name tags and speech bubbles. Text is slow to draw, so each is painted once and then copied.

/** @import { Point } from "../lib/index.js" */

import { OWN_COLOR } from "./figures.js";
import { FONT, INK, polygon } from "./shapes.js";
import { offscreen } from "./surface.js";

const TAG = { font: `600 11px ${FONT}`, lineHeight: 13, padX: 6, padY: 2, tail: 0, linesMax: 1 };
const BUBBLE = { font: `13px ${FONT}`, lineHeight: 17, padX: 10, padY: 7, tail: 6, linesMax: 4 };
const TEXT_WIDTH_MAX = 190;

const ruler = offscreen(1, 1);

export class Caption {
  #style;
  #fill;
  #color;
  /** @type {HTMLCanvasElement | null} */
  #image = null;
  #pixelRatio = 0;

  /**
   * @param {string} text
   * @param {"name" | "own name" | "speech"} sort
   */
  constructor(text, sort) {
    this.text = text;
    this.#style = sort === "speech" ? BUBBLE : TAG;
    this.#fill = { name: "#16303ab8", "own name": OWN_COLOR, speech: "#fffdf6" }[sort];
    this.#color = sort === "name" ? "#fff" : INK;
  }

  /**
   * @param {CanvasRenderingContext2D} context In device pixels.
   * @param {Point} foot The middle of its lower edge, in CSS pixels.
   * @param {number} pixelRatio
   */
  draw(context, foot, pixelRatio) {
    if (!this.#image || this.#pixelRatio !== pixelRatio) this.#image = this.#paint(pixelRatio);
    this.#pixelRatio = pixelRatio;
    const { width, height } = this.#image;
    const [x, y] = [foot.x * pixelRatio - width / 2, foot.y * pixelRatio - height];
    context.drawImage(this.#image, Math.round(x), Math.round(y));
  }

  /** @param {number} pixelRatio */
  #paint(pixelRatio) {
    const { font, lineHeight, padX, padY, tail, linesMax } = this.#style;
    ruler.font = font;
    const lines = wrap(this.text, linesMax);
    const width = Math.ceil(Math.max(...lines.map(widthOf))) + 2 * padX;
    const height = lines.length * lineHeight + 2 * padY;
    const middle = width / 2;

    const context = offscreen(width * pixelRatio, (height + tail) * pixelRatio);
    context.scale(pixelRatio, pixelRatio);
    context.fillStyle = this.#fill;
    context.roundRect(0, 0, width, height, 10);
    context.fill();
    if (tail) {
      const base = height - 1;
      polygon(context, this.#fill, middle - tail, base, middle, height + tail, middle + tail, base);
    }
    Object.assign(context, { font, textAlign: "center", textBaseline: "middle" });
    context.fillStyle = this.#color;
    for (const [i, text] of lines.entries()) {
      context.fillText(text, middle, padY + (i + 0.5) * lineHeight + 0.5);
    }
    return context.canvas;
  }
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
