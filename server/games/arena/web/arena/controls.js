// Keys, mouse and two thumbs, as held input and commands.

/** @import { Point } from "../lib/index.js" */

import { TOUCH } from "../page/dom.js";
import { followKeys, isForGame } from "../page/keys.js";
import { addStick } from "../page/match/sticks.js";
import { canvas, toWorld } from "../page/screen.js";
import { TAU } from "../page/shapes.js";
import { client } from "./game.js";
import { pointAlong, radiansToward } from "./geometry.js";
import { AIM_STEPS } from "./rules.js";
import { ITEMS } from "./theme.js";
import { fireBolt, fireRail, useItem } from "./weapons.js";

/** The aim is only for others to see, since each shot carries its own angle. */
const AIM_INTERVAL_MS = 150;
const LEFT_BUTTON = 1;

export const HINT = TOUCH.matches
  ? "Left thumb moves · right thumb shoots · tap to fire the rail"
  : "WASD moves · click shoots · right click or Space fires the rail · bushes hide you";

export let aimRadians = 0;

const keys = followKeys(hold);
const moveStick = addStick("left", (at) => fireRail(aimAt(at)));
const fireStick = addStick("right", (at) => fireRail(aimAt(at)));
/** @type {{at: Point, firing: boolean} | null} */
let mouse = null;
let toldAim = { steps: 0, at: -Infinity };

// A second button, pressed while the first is down, comes as a move.
canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = onPointer;
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("blur", () => {
  mouse = null;
});
addEventListener("keydown", (event) => {
  const { code, repeat, target } = event;
  if (repeat || !isForGame(event)) return;
  const item = Object.keys(ITEMS).find((_, index) => code === `Digit${index + 1}`);
  if (item) useItem(item);
  const pressesButton = target instanceof HTMLElement && target.matches("button, summary");
  if (code === "Space" && !pressesButton) fireRail(aimRadians);
});

/**
 * The world moves under a resting pointer, so this runs every frame.
 * @param {number} now
 */
export function updateControls(now) {
  if (mouse) aimAt(mouse.at);
  else aimRadians = fireStick.radians ?? moveStick.radians ?? aimRadians;
  if (mouse?.firing || fireStick.radians !== null) fireBolt(aimRadians);

  if (now >= toldAim.at + AIM_INTERVAL_MS) {
    const steps = Math.round((aimRadians / TAU) * AIM_STEPS);
    toldAim = { steps: steps > 0 ? steps : steps + AIM_STEPS, at: now };
  }
  hold();
}

function hold() {
  const pushed = moveStick.radians;
  // Steps keep a trembling thumb from changing the input in every frame.
  const heading = (Math.round(((pushed ?? 0) / TAU) * AIM_STEPS) * TAU) / AIM_STEPS;
  const direction = pushed === null ? keys : pointAlong({ x: 0, y: 0 }, heading, 1);
  client.hold({ ...direction, aim: toldAim.steps });
}

/** @param {Point} screenPoint */
function aimAt(screenPoint) {
  const from = client.view.avatar?.pose.position;
  if (from) aimRadians = radiansToward(from, toWorld(screenPoint));
  return aimRadians;
}

/** @param {PointerEvent} event */
function onPointer({ type, pointerType, pointerId, clientX, clientY, button, buttons }) {
  const at = { x: clientX, y: clientY };
  mouse = pointerType === "touch" ? null : { at, firing: (buttons & LEFT_BUTTON) !== 0 };
  if (!mouse) return;
  if (type === "pointerdown") canvas.setPointerCapture(pointerId);
  aimAt(at);
  // A click can begin and end between two frames.
  if (mouse.firing) fireBolt(aimRadians);
  if (button === 2 && buttons > LEFT_BUTTON) fireRail(aimRadians);
}
