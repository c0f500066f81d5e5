const PER_SECOND = 100;
const BURST = 256;
const UNCONFIRMED_MAX = 256;

/** A player's commands, kept until the server has processed them so that a resume loses none. */
export class Commands {
  /** @type {string[]} Frames, oldest first. */
  unconfirmed = [];
  confirmed = 0;

  #allowance = BURST;
  #refilledAt = -Infinity;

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
    const earned = ((now - this.#refilledAt) * PER_SECOND) / 1000;
    this.#allowance = Math.min(this.#allowance + earned, BURST);
    this.#refilledAt = now;
    if (this.#allowance < 1 || this.unconfirmed.length >= UNCONFIRMED_MAX) return false;
    this.#allowance--;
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
