/** @import { Point } from "../lib/index.js" */

import { element } from "../page/dom.js";

const REACH_CSS_PIXELS = 44;
const DEAD_CSS_PIXELS = 10;
const TAP_MS = 250;

/** A thumb stick that appears wherever a finger lands. */
export class Stick {
  #knob = element("div");
  element = element("div", { className: "stick", hidden: true }, this.#knob);
  /** @type {number | null} Where it is pushed. Null in the middle, and with no finger on it. */
  radians = null;

  /** @type {{id: number, origin: Point, since: number, pushed: boolean} | null} */
  #finger = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {"left" | "right"} half Of the canvas.
   * @param {(at: Point) => void} onTap
   */
  constructor(canvas, half, onTap) {
    canvas.addEventListener("pointerdown", (event) => {
      const touched = event.clientX < canvas.clientWidth / 2 ? "left" : "right";
      if (event.pointerType === "touch" && touched === half && !this.#finger) this.#land(event);
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      canvas.addEventListener(type, ({ pointerId, timeStamp }) => {
        if (this.#finger?.id !== pointerId) return;
        const { origin, since, pushed } = this.#finger;
        if (type === "pointerup" && !pushed && timeStamp - since < TAP_MS) onTap(origin);
        this.#finger = this.radians = null;
        this.element.hidden = true;
      });
    }
  }

  /** @param {PointerEvent} event */
  #land({ pointerId, clientX: x, clientY: y, timeStamp }) {
    this.#finger = { id: pointerId, origin: { x, y }, since: timeStamp, pushed: false };
    this.element.style.translate = `${x}px ${y}px`;
    this.#knob.style.translate = "0";
    this.element.hidden = false;
  }

  /** @param {PointerEvent} event */
  #drag({ pointerId, clientX, clientY }) {
    if (this.#finger?.id !== pointerId) return;
    const [x, y] = [clientX - this.#finger.origin.x, clientY - this.#finger.origin.y];
    const length = Math.hypot(x, y);
    const shrink = Math.min(REACH_CSS_PIXELS / length, 1);
    this.radians = length > DEAD_CSS_PIXELS ? Math.atan2(y, x) : null;
    this.#finger.pushed ||= this.radians !== null;
    this.#knob.style.translate = `${x * shrink}px ${y * shrink}px`;
  }
}
