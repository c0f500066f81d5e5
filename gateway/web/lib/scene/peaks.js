const PERIODS = 24;
const PERIOD_MS = 500;

/**
 * How high a measure has lately been: the second highest among its last 24 half seconds. So one
 * stall counts for nothing, and what happens twice is allowed for.
 */
export class Peaks {
  /** @type {number[]} Of the periods that had a sample, newest first. */
  #highest = [];
  #periodStart = -Infinity;

  /**
   * @param {number} sample
   * @param {number} now
   */
  add(sample, now) {
    if (now - this.#periodStart >= PERIOD_MS) {
      this.#highest = [0, ...this.#highest.slice(0, PERIODS - 1)];
      this.#periodStart = now;
    }
    this.#highest[0] = Math.max(this.#highest[0], sample);
  }

  /** Of periods that had a sample. */
  get count() {
    return this.#highest.length;
  }

  get level() {
    return [...this.#highest].sort((a, b) => b - a)[1] ?? 0;
  }
}
