// Sends the player's shots, and shows them without waiting. Only the server says what they hit.

import { OWN_COLOR, TAU } from "../page/shapes.js";
import { launchOwnBolt } from "./bolts.js";
import { showBeam } from "./effects.js";
import { client, countOf, enemies, map } from "./game.js";
import { pointAlong, rayToCircle } from "./geometry.js";
import * as rules from "./rules.js";

let boltFiredAt = -Infinity;
let railFiredAt = -Infinity;

/** From 0 to 1. */
export function railCharge() {
  return Math.min((performance.now() - railFiredAt) / rules.RAIL_COOLDOWN_MS, 1);
}

/** @param {number} radians */
export function fireBolt(radians) {
  const from = performance.now() >= boltFiredAt + rules.BOLT_COOLDOWN_MS && send("fire", radians);
  if (!from) return;
  boltFiredAt = performance.now();
  launchOwnBolt(from, radians);
}

/** @param {number} radians */
export function fireRail(radians) {
  const from = railCharge() === 1 && send("rail", radians);
  if (!from) return;
  railFiredAt = performance.now();
  const reach = rules.BODY_RADIUS + rules.RAIL_RADIUS;
  const length = Math.min(
    map?.clearDistance(from, radians, rules.RAIL_RANGE) ?? 0,
    ...enemies().map(({ pose }) => rayToCircle(from, radians, pose.position, reach)),
  );
  showBeam(from, pointAlong(from, radians, length), OWN_COLOR);
}

/** @param {string} item */
export function useItem(item) {
  const from = countOf(item) > 0 && send("use", item);
  if (!from || item !== "nova") return;
  for (let i = 0; i < rules.NOVA_BOLTS; i++) launchOwnBolt(from, (i * TAU) / rules.NOVA_BOLTS);
}

/**
 * A shot made during a blackout would be fired long after it was aimed, so it is dropped.
 * @param {string} op
 * @param {unknown} args
 * @returns Where the avatar is, if the command went.
 */
function send(op, args) {
  const { avatar } = client.view;
  const went = avatar && client.state === "playing" && client.send(op, args) === "ok";
  return went ? avatar.pose.position : null;
}
