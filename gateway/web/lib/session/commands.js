import { RateLimit } from "./rate-limit.js";

const PER_SECOND = 100;
const BURST = 256;
const UNCONFIRMED_MAX = 256;

/** A player's commands, kept until the server has processed them so that a resume loses none. */
export class Commands {
  /** @type {string[]} Frames, oldest first. */
  unconfirmed = [];
  confirmed = 0;

  #rateLimit = new RateLimit(PER_SECOND, BURST);

  /** The number of the newest command. */
  get count() {
    return this.confirmed + this.unconfirmed.length;
  }

  /**
   * @param {string} frame
   * @param {number} now
   * @returns {boolean} False when the caller must wait.
   */
  add(frame, now) {
    if (this.unconfirmed.length >= UNCONFIRMED_MAX || !this.#rateLimit.take(now)) return false;
    this.unconfirmed.push(frame);
    return true;
  }

  /** @param {number} processed The server's count. */
  confirm(processed) {
    if (processed <= this.confirmed) return;
    this.unconfirmed.splice(0, processed - this.confirmed);
    this.confirmed = processed;
  }
}
