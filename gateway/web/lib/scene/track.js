/** @import { Pose, Segment } from "../wire/motion.js" */
/** @import { Space } from "../wire/space.js" */
/** @import { Point } from "../wire/vector.js" */

import { hasArrived, poseAt } from "../wire/motion.js";
import { Ramps } from "./ramps.js";
import { Smoother } from "./smoother.js";

/** A segment for each tick of a minute, which is more than anyone draws behind. */
const SEGMENT_SECONDS_MAX = 60;

/** One entity's path across the screen. */
export class Track {
  /** The tick of the packet that took the entity away. */
  leftTick = Infinity;
  /** It was last drawn in the present, as the avatar is. */
  predicted = false;
  ramps = new Ramps();

  #enteredTick;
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
    this.#enteredTick = segment.start;
  }

  /**
   * @param {Segment} segment
   * @param {number} renderTick
   * @param {Space} space
   */
  add(segment, renderTick, space) {
    if (segment === this.#segments.at(-1)) return;
    this.#catchUp(renderTick, space);
    if (this.#segments.length >= SEGMENT_SECONDS_MAX * space.tickRate) this.#segments.pop();
    this.#segments.push(segment);
    this.#posedAt = -Infinity;
  }

  /**
   * @param {number} tick
   * @param {Space} space
   */
  existsAt(tick, space) {
    if (this.leftTick === Infinity) return tick >= this.#enteredTick;
    // A leave says only by when the entity was gone. One that outlives its walk gets a rest.
    const gone = hasArrived(this.#segments[this.#segments.length - 1], Math.floor(tick) - 1, space);
    return tick >= this.#enteredTick && tick < this.leftTick && !gone;
  }

  /**
   * The pose at a tick in the recent past, from the server's segments alone.
   * @param {number} tick
   * @param {Space} space
   * @param {number} now
   */
  replay(tick, space, now) {
    if (this.#pose && this.#posedAt === now) return this.#pose;
    this.#catchUp(tick, space);
    this.predicted = false;
    return this.#draw(poseAt(this.#segments[0], tick, space), tick, now);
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
    this.predicted = true;
    return this.#draw(predict(tick), tick, now);
  }

  /**
   * Drops the segments that have ended by `tick`.
   * @param {number} tick
   * @param {Space} space
   */
  #catchUp(tick, space) {
    while (this.#segments.length > 1 && this.#segments[1].start <= tick) {
      if (this.#last && !this.predicted) {
        const [ended, next] = this.#segments;
        // A segment that came in time joins the last at its start. A late one joins where the
        // screen had got to.
        const joinTick = Math.max(next.start, this.#last.tick);
        const [believed, actual] = [ended, next].map((each) => poseAt(each, joinTick, space));
        this.#smoother.absorb(believed.position, actual.position);
      }
      this.#dropOldest();
    }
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
