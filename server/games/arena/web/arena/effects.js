// Short animations that fade away. None of them affects the game.

/** @import { Point } from "../lib/index.js" */

import { context } from "../page/screen.js";
import { FONT, line, OWN_COLOR, oval, ring, TAU } from "../page/shapes.js";
import { pointAlong } from "./geometry.js";
import { NIGHT } from "./theme.js";

/** A background tab draws no frames, but still hears events. */
const EFFECTS_MAX = 200;

/** @type {{since: number, durationMs: number, paint(progress: number): void}[]} */
let running = [];

/**
 * @param {Point} from
 * @param {Point} to
 * @param {string} color
 */
export function showBeam(from, to, color) {
  start(450, (progress) => {
    line(context, `${color}50`, 8 + 14 * progress, from.x, from.y, to.x, to.y);
    line(context, color, 7 * (1 - progress), from.x, from.y, to.x, to.y);
    line(context, "#fff", 3 * (1 - progress), from.x, from.y, to.x, to.y);
  });
  showSparks(to, color, 10, 50);
}

/**
 * @param {Point} at
 * @param {string} color
 * @param {number} count
 * @param {number} reach
 */
export function showSparks(at, color, count, reach) {
  const ways = Array.from({ length: count }, () => [TAU * Math.random(), 0.4 + Math.random()]);
  start(200 + 4 * reach, (progress) => {
    for (const [radians, share] of ways) {
      const { x, y } = pointAlong(at, radians, reach * share * Math.sqrt(progress));
      oval(context, color, x, y, (1.5 + reach / 30) * (1 - progress / 2));
    }
  });
}

/**
 * @param {Point} at
 * @param {string} color
 * @param {number} reach
 */
export function showRing({ x, y }, color, reach) {
  start(450, (progress) => {
    const radius = reach * Math.sqrt(progress);
    ring(context, color, 1 + 7 * (1 - progress), x, y, radius, radius);
  });
}

/**
 * @param {Point} at
 * @param {string} text
 */
export function showText({ x, y }, text) {
  start(800, (progress) => {
    Object.assign(context, { font: `800 19px ${FONT}`, textAlign: "left", lineWidth: 4 });
    Object.assign(context, { fillStyle: OWN_COLOR, strokeStyle: NIGHT });
    context.strokeText(text, x + 22, y - 36 * progress);
    context.fillText(text, x + 22, y - 36 * progress);
  });
}

/** @param {number} now */
export function drawEffects(now) {
  running = running.filter(({ since, durationMs }) => now < since + durationMs);
  for (const { since, durationMs, paint } of running) {
    const progress = Math.max(now - since, 0) / durationMs;
    context.globalAlpha = 1 - progress ** 2;
    paint(progress);
  }
  context.globalAlpha = 1;
}

/**
 * @param {number} durationMs
 * @param {(progress: number) => void} paint
 */
function start(durationMs, paint) {
  if (running.push({ since: performance.now(), durationMs, paint }) > EFFECTS_MAX) running.shift();
}
