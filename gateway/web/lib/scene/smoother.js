/** @import { Point, Pose } from "../wire/motion.js" */

import { TICK_MS } from "../wire/motion.js";
import { wrapAngle } from "../wire/numbers.js";
import { PAUSE_MS } from "./clock.js";

/** Time constants: each leaves about a third. */
const CORRECTION_MS = 100;
const TURN_MS = 4 * TICK_MS;

/** Hides the jumps in one entity's path: each becomes an offset that fades. */
export class Smoother {
  #offset = { x: 0, y: 0 };
  #facingRadians = 0;
  #drawnAt = -Infinity;

  /**
   * @param {Point} believed Where the entity was thought to be at some moment.
   * @param {Point} actual Where it turns out to have been.
   */
  absorb(believed, actual) {
    this.#offset.x += believed.x - actual.x;
    this.#offset.y += believed.y - actual.y;
  }

  /** The next pose is drawn as it is. */
  snap() {
    this.#drawnAt = -Infinity;
  }

  /**
   * @param {Pose} pose
   * @param {number} now
   * @returns {Pose}
   */
  smooth(pose, now) {
    const elapsedMs = now - this.#drawnAt > PAUSE_MS ? Infinity : now - this.#drawnAt;
    this.#drawnAt = now;

    const kept = Math.exp(-elapsedMs / CORRECTION_MS);
    this.#offset.x *= kept;
    this.#offset.y *= kept;
    const behindRadians = wrapAngle(this.#facingRadians - pose.facingRadians);
    this.#facingRadians = pose.facingRadians + behindRadians * Math.exp(-elapsedMs / TURN_MS);

    const position = { x: pose.position.x + this.#offset.x, y: pose.position.y + this.#offset.y };
    return { ...pose, position, facingRadians: wrapAngle(this.#facingRadians) };
  }
}
