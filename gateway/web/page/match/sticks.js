/** @import { Point } from "../../lib/index.js" */

import { byId, element, hide, show } from "../dom.js";

const REACH_CSS_PIXELS = 44;
const DEAD_CSS_PIXELS = 10;
const TAP_MS = 250;

/**
 * A thumb stick that appears wherever a finger lands.
 * @param {"left" | "right"} half Of the canvas.
 * @param {(at: Point) => void} onTap
 */
export function addStick(half, onTap) {
  const canvas = byId("world");
  const knob = element("div");
  const pad = element("div", { className: "stick", hidden: true }, knob);
  /** @type {{radians: number | null}} Where it is pushed. Null in the middle, and untouched. */
  const stick = { radians: null };
  /** @type {{id: number, origin: Point, since: number, pushed: boolean} | null} */
  let finger = null;

  canvas.addEventListener("pointerdown", (event) => {
    const { clientX: x, clientY: y } = event;
    const touched = x < canvas.clientWidth / 2 ? "left" : "right";
    if (event.pointerType !== "touch" || touched !== half || finger) return;
    finger = { id: event.pointerId, origin: { x, y }, since: event.timeStamp, pushed: false };
    pad.style.translate = `${x}px ${y}px`;
    knob.style.translate = "0";
    show(pad);
  });
  canvas.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (finger?.id !== pointerId) return;
    const [x, y] = [clientX - finger.origin.x, clientY - finger.origin.y];
    const shrink = Math.min(REACH_CSS_PIXELS / Math.hypot(x, y), 1);
    stick.radians = Math.hypot(x, y) > DEAD_CSS_PIXELS ? Math.atan2(y, x) : null;
    finger.pushed ||= stick.radians !== null;
    knob.style.translate = `${x * shrink}px ${y * shrink}px`;
  });
  const lift = (/** @type {PointerEvent} */ { type, pointerId, timeStamp }) => {
    if (finger?.id !== pointerId) return;
    const { origin, since, pushed } = finger;
    if (type === "pointerup" && !pushed && timeStamp - since < TAP_MS) onTap(origin);
    finger = stick.radians = null;
    hide(pad);
  };
  canvas.addEventListener("pointerup", lift);
  canvas.addEventListener("pointercancel", lift);
  canvas.after(pad);
  return stick;
}
