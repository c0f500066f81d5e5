// The creatures. Each is drawn around its position, in units where its radius is 16.

/** @import { Pose } from "../lib/index.js" */

import { hashText } from "./noise.js";
import { INK, line, OWN_COLOR, oval, polygon, ring, TAU } from "./shapes.js";

export const FIGURE_RADIUS = 16;
/** From its position to the top of its ears. */
export const FIGURE_HEIGHT = 31;
export const PORTAL_HEIGHT = 20;

const SHADOW = "#1d3a3a38";
const STEP_MS = 170;
const BLINK_PERIOD_MS = 4200;
const BLINK_MS = 130;
const GOLD_HUE = 45;
const PORTAL_STONES = 12;
const PORTAL_SPARKS = 21;
const PORTAL_FALL_MS = 2600;
const GOLDEN_ANGLE = 2.4;

/** @typedef {{body: string, shade: string, dark: string, light: string, phase: number, ears: Ears}} Look */
/** @typedef {(context: CanvasRenderingContext2D, look: Look) => void} Ears */

/** @type {Ears[]} The right-hand one of a pair. */
const EARS = [
  (context, { dark, body }) => {
    oval(context, dark, 9.5, -11.5, 6);
    oval(context, body, 9.5, -11.5, 4.5);
  },
  (context, { dark, body }) => {
    line(context, dark, 3, 3, -12, 11.5, -19, 12.5, -6);
    polygon(context, body, 3, -12, 11.5, -19, 12.5, -6);
  },
  (context, { dark, body, light }) => {
    oval(context, dark, 6, -16, 4.8, 9);
    oval(context, body, 6, -16, 3.3, 7.5);
    oval(context, light, 6, -17, 1.4, 4.5);
  },
  (context, { dark, light }) => {
    line(context, dark, 1.6, 4, -12, 7.5, -20);
    oval(context, dark, 7.5, -20, 3.6);
    oval(context, light, 7.5, -20, 2.2);
  },
];

/** @param {string} name */
export function hueOf(name) {
  // No greens: they would be lost in the grass.
  return Math.round(165 + 250 * hashText(name, 1)) % 360;
}

/**
 * @param {string} name
 * @param {number} [hue]
 * @returns {Look}
 */
export function lookOf(name, hue = hueOf(name)) {
  return {
    body: `hsl(${hue} 82% 70%)`,
    shade: `hsl(${hue} 66% 59%)`,
    dark: `hsl(${hue} 42% 26%)`,
    light: `hsl(${hue} 95% 88%)`,
    phase: hashText(name, 2),
    ears: EARS[Math.floor(hashText(name, 3) * EARS.length)],
  };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Look} look
 * @param {Pose} pose
 * @param {number} timeMs
 */
export function drawCreature(context, look, { facingRadians, speed }, timeMs) {
  const ownTimeMs = timeMs + look.phase * BLINK_PERIOD_MS;
  const stride = speed > 0 ? Math.sin((ownTimeMs / STEP_MS) * Math.PI) : 0;
  const lift = speed > 0 ? 2.6 * Math.abs(stride) : 0.5 * Math.sin(ownTimeMs / 420);
  const [aheadX, aheadY] = [Math.cos(facingRadians), Math.sin(facingRadians)];

  oval(context, SHADOW, 0, 9, 15, 6);
  for (const side of [-1, 1]) {
    const step = 4 * side * stride;
    oval(context, look.dark, 6 * side + aheadX * step, 8 + 0.7 * aheadY * step, 4.6, 3.4);
  }

  context.translate(0, -6 - lift);
  context.rotate(speed > 0 ? 0.1 * aheadX + 0.05 * stride : 0);
  look.ears(context, look);
  context.scale(-1, 1);
  look.ears(context, look);
  context.scale(-1, 1);
  oval(context, look.dark, 0, 0, 15.5, 14.5);
  oval(context, look.shade, 0, 0, 14, 13);
  oval(context, look.body, -0.6, -1.7, 12.8, 11.2);

  // The face slides over the body to the side that it is heading for.
  context.translate(5.2 * aheadX, 4.6 * aheadY - 1);
  const blinking = ownTimeMs % BLINK_PERIOD_MS < BLINK_MS;
  for (const x of [-4.3, 4.3]) {
    if (!blinking) oval(context, "#fff", x, -1, 3.6, 4.1);
    oval(context, INK, x + 1.3 * aheadX, 1.4 * aheadY - 1, 2, blinking ? 0.6 : 2.4);
  }
  oval(context, look.dark, aheadX, 4.6, 1.7, 1.1);
}

/**
 * For a crowd too dense to tell faces apart.
 * @param {CanvasRenderingContext2D} context
 * @param {Look} look
 * @param {Pose} pose
 */
export function drawDistantCreature(context, look, { facingRadians }) {
  oval(context, look.shade, 0, -6, 14);
  oval(context, look.dark, 8 * Math.cos(facingRadians), 8 * Math.sin(facingRadians) - 6, 3);
}

/** @param {string} kind */
export function tokenLookOf(kind) {
  return lookOf(kind, kind === "coin" ? GOLD_HUE : undefined);
}

/**
 * A disc, for a kind with no label. It shows its facing once it has moved or turned.
 * @param {CanvasRenderingContext2D} context
 * @param {Look} look
 * @param {Pose} pose
 */
export function drawToken(context, look, { facingRadians, speed }) {
  oval(context, SHADOW, 1, 4, 17, 15);
  oval(context, look.dark, 0, 0, 16);
  oval(context, look.body, 0, 0, 14);
  oval(context, look.shade, 0, 0, 10);
  if (speed === 0 && facingRadians === 0) {
    oval(context, look.light, 0, 0, 2, 6);
    return;
  }
  context.rotate(facingRadians);
  polygon(context, look.light, 11, 0, -7, -8, -3, 0, -7, 8);
}

/**
 * A whirlpool in a ring of stones, as wide as the ground that it takes players from.
 * @param {CanvasRenderingContext2D} context
 * @param {Look} look
 * @param {number} timeMs
 */
export function drawPortal(context, look, timeMs) {
  oval(context, SHADOW, 0, 1.2, 17.5);
  oval(context, look.light, 0, 0, 16);
  oval(context, look.shade, 0, 0, 13.5);
  oval(context, look.dark, 0, 0, 9);
  oval(context, INK, 0, 0, 4.5);
  for (let i = 0; i < PORTAL_SPARKS; i++) {
    const way = 1 - ((timeMs / PORTAL_FALL_MS + i / PORTAL_SPARKS) % 1);
    const angle = i * GOLDEN_ANGLE - 4 * way;
    oval(context, "#ffffffd0", 14 * way * Math.cos(angle), 14 * way * Math.sin(angle), way);
  }
  for (let i = 0; i < PORTAL_STONES; i++) {
    const angle = (i * TAU) / PORTAL_STONES;
    const [x, y] = [16 * Math.cos(angle), 16 * Math.sin(angle)];
    oval(context, "#5d6f75", x, y, 2.7, 2.4);
    oval(context, "#c9d3d3", x - 0.2, y - 0.5, 2.1, 1.6);
  }
}

/**
 * Under whatever the player owns.
 * @param {CanvasRenderingContext2D} context
 */
export function drawOwnRing(context) {
  ring(context, "#1d2f3870", 5, 0, 8, 22, 11);
  ring(context, OWN_COLOR, 3, 0, 8, 22, 11);
}
