// Moves the avatar by mouse, touch and keys, in whichever ways the game has.

/** @import { Point } from "../lib/index.js" */

import { TOUCH } from "./dom.js";
import { client } from "./game.js";
import { followKeys } from "./keys.js";
import { fromPlan, plan, toPlan } from "./plan.js";
import { commandFor, withPoint } from "./roles.js";
import { canvas, toWorld } from "./screen.js";

/** A press shorter than this is a click; a longer one leads the avatar along. */
const DRAG_AFTER_MS = 250;
const DRAG_INTERVAL_MS = 125;

/** Beyond this, a whole unit is too far from where the player pointed. */
const FINE_SCALE = 4;

const keys = followKeys(steer);
/** @type {{id: number, at: Point, nextWalkAt: number} | null} */
let pointer = null;

canvas.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || !event.isPrimary) return;
  canvas.setPointerCapture(event.pointerId);
  const at = { x: event.offsetX, y: event.offsetY };
  pointer = { id: event.pointerId, at, nextWalkAt: performance.now() + DRAG_AFTER_MS };
  walkTo(toWorld(at));
});
canvas.addEventListener("pointermove", ({ pointerId, offsetX, offsetY }) => {
  if (pointer?.id === pointerId) pointer.at = { x: offsetX, y: offsetY };
});
canvas.addEventListener("lostpointercapture", lift);
addEventListener("blur", lift);
client.on("welcome", steer);

/** How to move in this game, as a sentence. */
export function hintOf() {
  const walks = commandFor(client, "walk");
  const steers = client.schema?.input.role === "steer";
  if (walks && TOUCH.matches) return "Tap to walk";
  if (walks) return steers ? "Click to walk, or hold WASD or the arrows" : "Click to walk";
  if (steers) return TOUCH.matches ? "Touch and hold to move" : "Hold WASD or the arrows to move";
  return "";
}

/** @param {Point} point On the plan. The avatar keeps its height. */
export function walkTo(point) {
  const command = commandFor(client, "walk");
  // A click made during a blackout would be acted on long after the player had forgotten it.
  if (!command || client.state !== "playing") return;
  // A walk to a whole point has the shortest record.
  const { x, y } = fromPlan(point);
  const to = plan.scale > FINE_SCALE ? { x, y } : { x: Math.round(x), y: Math.round(y) };
  client.send(command.name, withPoint(command, { ...to, z: client.view.center.z }));
}

/**
 * The camera moves under a held pointer, so this runs every frame.
 * @param {number} now
 */
export function followPointer(now) {
  if (!pointer || now < pointer.nextWalkAt) return;
  pointer.nextWalkAt = now + DRAG_INTERVAL_MS;
  walkTo(toWorld(pointer.at));
  steer();
}

function lift() {
  pointer = null;
  steer();
}

function steer() {
  const input = client.schema?.input;
  if (input?.role === "steer") client.hold(withPoint(input, pointerHeading() ?? keys));
}

/** In a game with no walk command, a held pointer steers. */
function pointerHeading() {
  if (!pointer || commandFor(client, "walk")) return null;
  const [from, to] = [toPlan(client.view.center), toWorld(pointer.at)];
  const radians = Math.atan2(to.y - from.y, to.x - from.x);
  return { x: Math.cos(radians), y: Math.sin(radians) };
}
