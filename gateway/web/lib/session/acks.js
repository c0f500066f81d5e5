const INTERVAL_MS_MIN = 100;
const INTERVAL_MS_MAX = 400;
const PACKETS_MAX = 16;
const U16_MAX = 0xffff;

/** Which sync packets one connection has applied, and when to tell the server. */
export class Acks {
  /** @type {number | null} */
  newest = null;
  /** Bit i says that packet `newest - 1 - i` was applied. */
  earlierBits = 0;

  #intervalMs = INTERVAL_MS_MIN;
  #arrivedAt = 0;
  #blindMs = 0;
  #sentAt = -Infinity;
  #unreportedPackets = 0;
  #reportedEvents = 0;

  /**
   * @param {number} sequence
   * @param {number} now
   * @param {number} [blindMs] How long the packet may have waited to be read.
   * @returns {boolean} False for a packet that must not be applied.
   */
  accept(sequence, now, blindMs = 0) {
    if (this.newest !== null) {
      const ahead = ((sequence - this.newest) << 16) >> 16;
      if (ahead <= 0) return false;
      // The server wants to hear of a loss soon.
      if (ahead > 1) this.#intervalMs = INTERVAL_MS_MIN;
      // A shift counts modulo 32, so a wide gap needs saying.
      this.earlierBits = ahead > 32 ? 0 : (((this.earlierBits << 1) | 1) << (ahead - 1)) >>> 0;
    }
    this.newest = sequence;
    this.#arrivedAt = now;
    this.#blindMs = blindMs;
    this.#unreportedPackets++;
    return true;
  }

  /**
   * A server asks for fewer acks while it has little to learn from them.
   * @param {number} [intervalMs]
   */
  allowInterval(intervalMs = INTERVAL_MS_MIN) {
    this.#intervalMs = Math.min(Math.max(intervalMs, INTERVAL_MS_MIN), INTERVAL_MS_MAX);
  }

  /**
   * @param {number} events How many have been received.
   * @param {number} now
   * @returns {number[] | null} The items of an `ack`, if one is due.
   */
  take(events, now) {
    if (this.newest === null) return null;
    if (this.#unreportedPackets === 0 && events === this.#reportedEvents) return null;
    if (this.#unreportedPackets < PACKETS_MAX && now - this.#sentAt < this.#intervalMs) return null;

    this.#sentAt = now;
    this.#unreportedPackets = 0;
    this.#reportedEvents = events;
    const heldMs = Math.min(Math.floor(now - this.#arrivedAt), U16_MAX);
    const arrivalMs = Math.floor(this.#arrivedAt) & U16_MAX;
    const blindMs = Math.min(Math.floor(this.#blindMs), U16_MAX);
    return [this.newest, this.earlierBits, heldMs, arrivalMs, blindMs, events];
  }
}
