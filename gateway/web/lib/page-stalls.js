/** Longer than a frame and the poll interval together. */
const STALL_MS_MIN = 40;

/** The messages that piled up during a stall are delivered within this of its end. */
const BACKLOG_MS = 50;

/**
 * Notices when the page was too busy to read its socket. Unless it is told, the server takes the
 * wait for a queue on the link, and cuts the rate.
 */
export class PageStalls {
  #ranAt;
  #startedAt = -Infinity;
  #endedAt = -Infinity;

  /** @param {number} now */
  constructor(now) {
    this.#ranAt = now;
  }

  /**
   * Call this on every timer and every message.
   * @param {number} now
   * @returns {number} How long a message that is read now may have been waiting.
   */
  blindMs(now) {
    if (now - this.#ranAt >= STALL_MS_MIN) {
      this.#startedAt = this.#ranAt;
      this.#endedAt = now;
    }
    this.#ranAt = now;
    return now - this.#endedAt <= BACKLOG_MS ? now - this.#startedAt : 0;
  }
}
