// Keys, mouse and two thumbs, as the input of each tick and as throws.

/** @import { Point } from "../lib/index.js" */

import { byId, TOUCH } from "../page/dom.js";
import { followKeys, isForGame } from "../page/keys.js";
import { addStick } from "../page/match/sticks.js";
import { throwBall, throwReadiness } from "./balls.js";
import { headingRadians } from "./camera.js";
import { client } from "./game.js";
import { canvas } from "./stage.js";
import { DASH_CYCLE_TICKS, JUMPS } from "./step.js";

/** @typedef {"jump" | "dash"} Button */

/** @type {Record<string, Button>} */
const KEYS = { Space: "jump", ShiftLeft: "dash", ShiftRight: "dash" };
const RIGHT_BUTTON = 2;

export const HINT = `First to the summit wins\n${
  TOUCH.matches
    ? "Left thumb runs · jump twice · tap a rival to throw"
    : "WASD runs · Space jumps, twice · Shift dashes · click a rival to throw"
}`;

/** @type {Point | null} Where the mouse is. */
export let pointer = null;

const pressed = { jump: false, dash: false };
const keys = followKeys(hold);
const stick = addStick("left", throwBall);
addStick("right", throwBall);

/** A press goes out at once, since it may be over before the next frame. */
function press(/** @type {Button} */ button, /** @type {boolean} */ down) {
  pressed[button] = down;
  hold();
}

addEventListener("keydown", (event) => {
  const { code, target } = event;
  if (!isForGame(event) || (target instanceof HTMLElement && target.matches("button, summary"))) {
    return;
  }
  if (code === "KeyF") throwBall(null);
  if (code in KEYS) press(KEYS[code], true);
});
addEventListener("keyup", ({ code }) => code in KEYS && press(KEYS[code], false));
addEventListener("blur", () => {
  press("jump", false);
  press("dash", false);
});

canvas.addEventListener("contextmenu", (event) => event.preventDefault());
canvas.onpointerdown = canvas.onpointermove = ({ type, pointerType, clientX, clientY, button }) => {
  pointer = pointerType === "touch" ? null : { x: clientX, y: clientY };
  if (pointer && type === "pointerdown" && button !== RIGHT_BUTTON) throwBall(pointer);
};
canvas.onpointerleave = () => {
  pointer = null;
};

for (const id of /** @type {const} */ (["jump", "dash", "throw"])) {
  const button = byId(id);
  button.oncontextmenu = button.onmousedown = (event) => event.preventDefault();
  button.onpointerdown = ({ pointerId }) => {
    button.setPointerCapture(pointerId);
    if (id === "throw") throwBall(null);
    else press(id, true);
  };
  button.onlostpointercapture = () => id !== "throw" && press(id, false);
}

/** The camera turns under a held key, so this runs every frame. */
export function updateControls() {
  hold();
  const own = client.view.avatar?.shown;
  byId("belt").hidden = !own;
  if (!own) return;
  const ready = {
    jump: own.jumps_left / JUMPS,
    dash: 1 - own.dash / DASH_CYCLE_TICKS,
    throw: throwReadiness(),
  };
  for (const [id, share] of Object.entries(ready)) {
    byId(id).style.setProperty("--ready", share.toFixed(2));
  }
}

function hold() {
  // On the screen, clockwise from the right.
  const pushed = stick.radians ?? (keys.x || keys.y ? Math.atan2(keys.y, keys.x) : null);
  if (pushed === null && !pressed.dash) return client.hold(pressed);
  const radians = pushed === null ? headingRadians : headingRadians - Math.PI / 2 - pushed;
  return client.hold({ x: Math.cos(radians), y: Math.sin(radians), ...pressed });
}
