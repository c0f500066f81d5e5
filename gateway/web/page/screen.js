// The canvas that shows the world, and the loop that draws on it.

/** @import { Client, Point } from "../lib/index.js" */

import { byId, hide } from "./dom.js";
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

/**
 * Greets the player with a hint at the controls, and keeps the picture moving.
 * @param {Client} client
 * @param {() => string} hintOf
 * @param {(now: number) => boolean} drawFrame False if there is no world to show.
 */
export function play(client, hintOf, drawFrame) {
  const hint = byId("hint");
  hint.addEventListener("animationend", () => hide(hint));
  const stopGreeting = client.on("welcome", () => {
    stopGreeting();
    Object.assign(hint, { textContent: hintOf(), hidden: !hintOf() });
    canvas.focus();
  });
  requestAnimationFrame(function frame(now) {
    requestAnimationFrame(frame);
    client.advance();
    if (surface.begin()) canvas.style.opacity = drawFrame(now) ? "1" : "0";
  });
}
