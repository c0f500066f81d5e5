// Fighters, drones and pickups, each drawn around the origin.

import { context } from "../page/screen.js";
import { line, oval, polygon, ring, TAU } from "../page/shapes.js";
import { BODY_RADIUS } from "./rules.js";
import { HEALTHY, HOSTILE, ITEMS, NIGHT } from "./theme.js";

const SHADOW = "#080b1c70";

/**
 * @param {string} color
 * @param {number} aimRadians
 */
export function drawFighter(color, aimRadians) {
  oval(context, SHADOW, 2, 6, BODY_RADIUS + 2, BODY_RADIUS);
  context.save();
  context.rotate(aimRadians);
  line(context, NIGHT, 12, 8, 0, 25, 0);
  line(context, "#dfe7ff", 7, 8, 0, 25, 0);
  for (const side of [-1, 1]) {
    line(context, NIGHT, 11, -8, 14 * side, 5, 14 * side);
    line(context, "#8794c9", 6.5, -8, 14 * side, 5, 14 * side);
  }
  oval(context, NIGHT, 0, 0, BODY_RADIUS + 1);
  oval(context, color, 0, 0, BODY_RADIUS - 1.5);
  ring(context, NIGHT, 7.5, 0, 0, 8, 8, -0.85, 0.85);
  for (const side of [-1, 1]) oval(context, "#fff", 7.3, 3.6 * side, 2);
  context.restore();
  ring(context, "#ffffff70", 2.5, 0, 0, 11.5, 11.5, -2.5, -1.6);
}

/**
 * @param {number} facingRadians
 * @param {number} timeMs
 */
export function drawDrone(facingRadians, timeMs) {
  oval(context, SHADOW, 4, 12, BODY_RADIUS, BODY_RADIUS - 4);
  context.save();
  context.rotate(facingRadians);
  for (const x of [-12, 12]) {
    for (const y of [-12, 12]) {
      const [dx, dy] = [7 * Math.cos(timeMs / 40 + x), 7 * Math.sin(timeMs / 40 + x)];
      line(context, NIGHT, 5, 0, 0, x, y);
      oval(context, "#c4d0ff38", x, y, 8.5);
      line(context, "#c4d0ff", 2, x - dx, y - dy, x + dx, y + dy);
    }
  }
  polygon(context, NIGHT, 16, 0, 7, 13, -11, 11, -11, -11, 7, -13);
  polygon(context, "#aab4dc", 13, 0, 5.5, 10.5, -8.5, 9, -8.5, -9, 5.5, -10.5);
  oval(context, NIGHT, 2, 0, 6.5);
  oval(context, HOSTILE, 2.5, 0, 4.2);
  context.restore();
}

/**
 * @param {string} item
 * @param {number} timeMs
 */
export function drawPickup(item, timeMs) {
  const look = ITEMS[item];
  const bob = Math.sin(timeMs / 300);
  oval(context, `${look.color}22`, 0, 0, 23 + 2 * bob);
  context.translate(0, 1.5 * bob);
  oval(context, look.color, 0, 0, 15);
  oval(context, NIGHT, 0, 0, 13);
  look.paint(context);
}

/** @param {number} share From 0 to 1. */
export function drawHealth(share) {
  line(context, NIGHT, 7, -16, -28, 16, -28);
  line(context, share > 0.45 ? HEALTHY : HOSTILE, 3.5, -16, -28, -16 + 32 * share, -28);
}

/**
 * A ring that closes as the rail charges.
 * @param {number} share From 0 to 1.
 */
export function drawCharge(share) {
  const color = share < 1 ? "#6fdcea60" : "#6fdcea";
  ring(context, color, 2, 0, 0, 24, 24, -TAU / 4, TAU * (share - 1 / 4));
}
