/** @import { Point } from "../lib/index.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Game } from "./game.js" */
/** @import { Weapons } from "./weapons.js" */

import { takesText } from "../page/dom.js";
import { DIRECTION_KEYS, HeldKeys } from "../page/keys.js";
import { TAU } from "../page/shapes.js";
import { pointAlong, radiansToward } from "./geometry.js";
import { AIM_STEPS } from "./rules.js";
import { Stick } from "./sticks.js";
import { ITEMS } from "./theme.js";

/** The aim is only for others to see, since each shot carries its own angle. */
const AIM_INTERVAL_MS = 150;
const LEFT_BUTTON = 1;

export const HINT = matchMedia("(pointer: coarse)").matches
  ? "Left thumb moves · right thumb shoots · tap to fire the rail"
  : "WASD moves · click shoots · right click or Space fires the rail · bushes hide you";

/** Keys, mouse and two thumbs, as held input and commands. */
export class Controls {
  aimRadians = 0;

  #game;
  #camera;
  #weapons;
  #keys = new HeldKeys(DIRECTION_KEYS, () => this.#hold());
  #moveStick;
  #fireStick;
  /** @type {{at: Point, firing: boolean} | null} */
  #mouse = null;
  #toldAim = { steps: 0, at: -Infinity };

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {{game: Game, camera: Camera, weapons: Weapons}} parts
   */
  constructor(canvas, { game, camera, weapons }) {
    this.#game = game;
    this.#camera = camera;
    this.#weapons = weapons;
    this.#moveStick = new Stick(canvas, "left", (at) => this.#railAt(at));
    this.#fireStick = new Stick(canvas, "right", (at) => this.#railAt(at));
    canvas.after(this.#moveStick.element, this.#fireStick.element);

    // A second button, pressed while the first is down, comes as a move.
    for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup"])) {
      canvas.addEventListener(type, (event) => this.#onPointer(canvas, event));
    }
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("blur", () => {
      this.#mouse = null;
    });
  }

  /**
   * The world moves under a resting pointer, so this runs every frame.
   * @param {number} now
   */
  update(now) {
    const stick = this.#fireStick.radians;
    if (this.#mouse) this.#aimAt(this.#mouse.at);
    else this.aimRadians = stick ?? this.#moveStick.radians ?? this.aimRadians;
    if (this.#mouse?.firing || stick !== null) this.#weapons.fireBolt(this.aimRadians);

    if (now >= this.#toldAim.at + AIM_INTERVAL_MS) {
      const steps = Math.round((this.aimRadians / TAU) * AIM_STEPS);
      this.#toldAim = { steps: steps > 0 ? steps : steps + AIM_STEPS, at: now };
    }
    this.#hold();
  }

  #hold() {
    const pushed = this.#moveStick.radians;
    // Steps keep a trembling thumb from changing the input in every frame.
    const heading = (Math.round(((pushed ?? 0) / TAU) * AIM_STEPS) * TAU) / AIM_STEPS;
    const direction =
      pushed === null ? this.#keys.direction : pointAlong({ x: 0, y: 0 }, heading, 1);
    this.#game.client.hold({ ...direction, aim: this.#toldAim.steps });
  }

  /** @param {Point} screenPoint */
  #aimAt(screenPoint) {
    const from = this.#game.avatar?.pose.position;
    if (from) this.aimRadians = radiansToward(from, this.#camera.toWorld(screenPoint));
  }

  /** @param {Point} screenPoint */
  #railAt(screenPoint) {
    this.#aimAt(screenPoint);
    this.#weapons.fireRail(this.aimRadians);
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {PointerEvent} event
   */
  #onPointer(canvas, { type, pointerType, pointerId, clientX, clientY, button, buttons }) {
    const at = { x: clientX, y: clientY };
    this.#mouse = pointerType === "touch" ? null : { at, firing: (buttons & LEFT_BUTTON) !== 0 };
    if (!this.#mouse) return;
    if (type === "pointerdown") canvas.setPointerCapture(pointerId);
    this.#aimAt(at);
    // A click can begin and end between two frames.
    if (this.#mouse.firing) this.#weapons.fireBolt(this.aimRadians);
    if (button === 2 && buttons > LEFT_BUTTON) this.#weapons.fireRail(this.aimRadians);
  }

  /** @param {KeyboardEvent} event */
  #onKey({ code, repeat, target, ctrlKey, metaKey, altKey }) {
    if (repeat || ctrlKey || metaKey || altKey || takesText(target)) return;
    const item = Object.keys(ITEMS).find((_, index) => code === `Digit${index + 1}`);
    if (item) this.#weapons.use(item);
    const pressesButton = target instanceof HTMLElement && target.matches("button, summary");
    if (code === "Space" && !pressesButton) this.#weapons.fireRail(this.aimRadians);
  }
}
