// Bolts in flight. Those of others are drawn where the library has them. The player's own must
// leave at the click, so the page flies them itself and leaves out the server's.

/** @import { Entity, Point } from "../lib/index.js" */

import { context } from "../page/screen.js";
import { line, OWN_COLOR } from "../page/shapes.js";
import { showSparks } from "./effects.js";
import { all, enemies, map } from "./game.js";
import { distanceBetween, pointAlong, radiansToward } from "./geometry.js";
import { BODY_RADIUS, BOLT_RADIUS, BOLT_RANGE, BOLT_SPEED } from "./rules.js";
import { HOSTILE } from "./theme.js";

const TAIL_UNITS = 34;

/** @type {Map<Entity, {from: Point, head: Point}>} */
let hostile = new Map();
/** @type {Set<{from: Point, radians: number, range: number, since: number}>} */
const own = new Set();

/**
 * @param {Point} from
 * @param {number} radians
 */
export function launchOwnBolt(from, radians) {
  const range = map?.clearDistance(from, radians, BOLT_RANGE) ?? 0;
  own.add({ from, radians, range, since: performance.now() });
}

export function drawHostileBolts() {
  const before = hostile;
  hostile = new Map();
  for (const bolt of all("bolt").filter(({ owned }) => !owned)) {
    const head = bolt.pose.position;
    const from = before.get(bolt)?.from ?? head;
    hostile.set(bolt, { from, head });
    drawTrail(from, head, HOSTILE);
  }
  for (const [bolt, { head }] of before) if (!hostile.has(bolt)) showSparks(head, HOSTILE, 5, 26);
}

/** @param {number} now */
export function drawOwnBolts(now) {
  const targets = enemies().map(({ pose }) => pose.position);
  for (const flight of own) {
    const { from, radians, range, since } = flight;
    const flown = Math.min((Math.max(now - since, 0) * BOLT_SPEED) / 1000, range);
    const head = pointAlong(from, radians, flown);
    const strikes = targets.some((at) => distanceBetween(at, head) <= BODY_RADIUS + BOLT_RADIUS);
    if (flown < range && !strikes) {
      drawTrail(from, head, OWN_COLOR);
    } else {
      showSparks(head, OWN_COLOR, 5, 26);
      own.delete(flight);
    }
  }
}

/**
 * @param {Point} from
 * @param {Point} head
 * @param {string} color
 */
function drawTrail(from, head, color) {
  const length = Math.min(distanceBetween(head, from), TAIL_UNITS);
  const tail = pointAlong(head, radiansToward(head, from), length);
  const neck = pointAlong(head, radiansToward(head, from), length / 3);
  line(context, `${color}38`, 2.4 * BOLT_RADIUS, tail.x, tail.y, head.x, head.y);
  line(context, color, 1.5 * BOLT_RADIUS, neck.x, neck.y, head.x, head.y);
  line(context, "#fff", 0.6 * BOLT_RADIUS, neck.x, neck.y, head.x, head.y);
}
