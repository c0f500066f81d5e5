/** A token bucket. It starts full. */
export class RateLimit {
  #perSecond;
  #burst;
  #tokens = 0;
  #refilledAt = -Infinity;

  /**
   * @param {number} perSecond
   * @param {number} burst
   */
  constructor(perSecond, burst) {
    this.#perSecond = perSecond;
    this.#burst = burst;
  }

  /** @param {number} now */
  take(now) {
    const earned = ((now - this.#refilledAt) * this.#perSecond) / 1000;
    this.#tokens = Math.min(this.#tokens + earned, this.#burst);
    this.#refilledAt = now;
    if (this.#tokens < 1) return false;
    this.#tokens--;
    return true;
  }
}
