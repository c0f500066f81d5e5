/** @import { Point, Pose, Segment } from "./motion.js" */

import { poseAt } from "./motion.js";
import { Smoother } from "./smoother.js";

const SEGMENTS_MAX = 8;

/** One entity's path across the screen. */
export class Track {
  /** @type {Segment[]} The one on screen, then those whose start is still ahead. */
  #segments;
  #smoother = new Smoother();
  /** @type {{tick: number, position: Point} | null} The last pose, before smoothing. */
  #last = null;
  /** @type {Pose | null} */
  #pose = null;
  #posedAt = -Infinity;

  /** @param {Segment} segment */
  constructor(segment) {
    this.#segments = [segment];
  }

  /** @param {Segment} segment */
  add(segment) {
    if (segment === this.#segments.at(-1)) return;
    // The one on screen must stay, to measure the jump away from it.
    if (this.#segments.push(segment) > SEGMENTS_MAX) this.#segments.splice(1, 1);
    this.#posedAt = -Infinity;
  }

  /**
   * The pose at a tick in the recent past, from the server's segments alone.
   * @param {number} tick
   * @param {Point} world
   * @param {number} now
   */
  replay(tick, world, now) {
    if (this.#pose && this.#posedAt === now) return this.#pose;
    while (this.#segments.length > 1 && this.#segments[1].start <= tick) {
      const [ended, next] = this.#segments;
      // A segment that came in time joins the last at its start. A late one joins where the screen
      // had got to.
      const joinTick = Math.max(next.start, this.#last?.tick ?? tick);
      const [believed, actual] = [ended, next].map((each) => poseAt(each, joinTick, world));
      this.#smoother.absorb(believed.position, actual.position);
      this.#dropOldest();
    }
    return this.#draw(poseAt(this.#segments[0], tick, world), tick, now);
  }

  /**
   * The pose at a tick that the server has yet to report.
   * @param {(tick: number) => Pose} predict
   * @param {number} tick
   * @param {number} now
   */
  foresee(predict, tick, now) {
    if (this.#pose && this.#posedAt === now) return this.#pose;
    // Asking again about the last frame separates what was learned since from what has moved.
    if (this.#last) this.#smoother.absorb(this.#last.position, predict(this.#last.tick).position);
    while (this.#segments.length > 1) this.#dropOldest();
    return this.#draw(predict(tick), tick, now);
  }

  #dropOldest() {
    this.#segments.shift();
    if (this.#segments[0].teleport) this.#smoother.snap();
  }

  /**
   * @param {Pose} pose
   * @param {number} tick
   * @param {number} now
   */
  #draw(pose, tick, now) {
    this.#last = { tick, position: pose.position };
    this.#posedAt = now;
    this.#pose = this.#smoother.smooth(pose, now);
    return this.#pose;
  }
}
