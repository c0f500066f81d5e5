/** @import { Pose } from "../wire/motion.js" */
/** @import { Rotation } from "../wire/rotation.js" */
/** @import { Point } from "../wire/vector.js" */

import { wrapAngle } from "../wire/numbers.js";
import { rotationBetween, rotationFromFacing } from "../wire/rotation.js";
import { minus, plus, times } from "../wire/vector.js";
import { PAUSE_MS } from "./clock.js";

/** Time constants: each leaves about a third. */
const CORRECTION_MS = 100;
const TURN_MS = 1000 / 15;

/** Hides the jumps in one entity's path: each becomes an offset that fades. */
export class Smoother {
  /** @type {Point | null} */
  #offset = null;
  #facingRadians = 0;
  /** @type {Rotation} */
  #rotation = rotationFromFacing(0);
  #drawnAt = -Infinity;

  /**
   * @param {Point} believed Where the entity was thought to be at some moment.
   * @param {Point} actual Where it turns out to have been.
   */
  absorb(believed, actual) {
    const error = minus(believed, actual);
    this.#offset = this.#offset ? plus(this.#offset, error) : error;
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

    this.#offset &&= times(this.#offset, Math.exp(-elapsedMs / CORRECTION_MS));
    const unturned = Math.exp(-elapsedMs / TURN_MS);
    const behindRadians = wrapAngle(this.#facingRadians - pose.facingRadians);
    this.#facingRadians = pose.facingRadians + behindRadians * unturned;
    const facingRadians = wrapAngle(this.#facingRadians);
    const leans = [this.#rotation, pose.rotation].some(({ x, y }) => x || y);
    this.#rotation = leans
      ? rotationBetween(this.#rotation, pose.rotation, 1 - unturned)
      : rotationFromFacing(facingRadians);

    const position = this.#offset ? plus(pose.position, this.#offset) : { ...pose.position };
    return { ...pose, position, facingRadians, rotation: { ...this.#rotation } };
  }
}
