/** More than a link's jitter, and less than TCP takes to repair a loss on most. */
const STALL_MS_MIN = 50;

/** Adds up the time for which state was held up on its way, which is how a page meets loss. */
export class LinkStalls {
  totalMs = 0;
  /** @type {{tick: number, arrivedAt: number} | null} */
  #last = null;

  /**
   * @param {number} tick Of a packet that has just been read.
   * @param {number} tickMs
   * @param {number} now
   * @param {number} blindMs How long it may have waited for the page, which is not the link's fault.
   */
  observe(tick, tickMs, now, blindMs) {
    if (this.#last) {
      const expectedAt = this.#last.arrivedAt + ((tick - this.#last.tick) | 0) * tickMs;
      const lateMs = now - blindMs - expectedAt;
      if (lateMs >= STALL_MS_MIN) this.totalMs += lateMs;
    }
    this.#last = { tick, arrivedAt: now };
  }

  /** The next packet may be another server's. */
  forgetTicks() {
    this.#last = null;
  }
}
