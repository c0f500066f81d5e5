// When to give a connection up, and when to try another.

const DELAY_MS_MIN = 250;
const DELAY_MS_MAX = 5000;
const PATIENCE_MS = 60_000;
const SILENCE_MS = 10_000;

/** Longer than the second to which a background tab's timers are slowed. */
const FROZEN_MS = 2500;

/** Coming back would be rude, or would start a tug of war with another tab, or cannot work. */
const FINAL_CODES = new Set(["left", "kicked", "banned", "replaced", "version"]);
const LINK_CODES = new Set(["lost", "unreachable"]);

export class Backoff {
  #persistent;
  #random;
  #attempts = 0;
  /** @type {number | null} */
  #succeededAt = null;
  /** @type {number | null} */
  #failingSince = null;

  /**
   * @param {boolean} persistent
   * @param {() => number} random
   */
  constructor(persistent, random) {
    this.#persistent = persistent;
    this.#random = random;
  }

  /** @param {number} now */
  succeed(now) {
    this.#succeededAt = now;
    this.#failingSince = null;
  }

  /**
   * @param {string} code Why the connection ended.
   * @param {number} now
   * @returns {number | null} Milliseconds until the next attempt, or null to give up.
   */
  afterClose(code, now) {
    if (FINAL_CODES.has(code)) return null;
    if (this.#persistent) return this.#nextDelayMs(now);
    return LINK_CODES.has(code) && this.#succeededAt !== null ? this.whilePatient(now) : null;
  }

  /**
   * @param {number} now
   * @returns {number | null} As above, with null once the trouble has lasted a minute.
   */
  whilePatient(now) {
    return now - (this.#failingSince ?? now) < PATIENCE_MS ? this.#nextDelayMs(now) : null;
  }

  /** @param {number} now */
  #nextDelayMs(now) {
    if (this.#failingSince === null) {
      this.#failingSince = now;
      // A server that lets us in and drops us at once has not recovered.
      if (now - (this.#succeededAt ?? now) >= DELAY_MS_MAX) this.#attempts = 0;
    }
    const delayMs = Math.min(DELAY_MS_MIN * 2 ** this.#attempts++, DELAY_MS_MAX);
    // The spread keeps a restarted server from meeting all its players in one instant.
    return delayMs * (1 - this.#random() / 2);
  }
}

export class Watchdog {
  /** Whether the server owes us anything. */
  #armed = false;
  #heardAt = 0;
  #checkedAt = 0;

  /** @param {number} now */
  arm(now) {
    this.#armed = true;
    this.#heardAt = now;
  }

  disarm() {
    this.#armed = false;
  }

  /** @param {number} now */
  hear(now) {
    this.#heardAt = now;
  }

  /** @param {number} now */
  hasExpired(now) {
    // If we were frozen, the silence was ours: the server's messages may be waiting to be read.
    if (now - this.#checkedAt > FROZEN_MS) this.#heardAt = now;
    this.#checkedAt = now;
    return this.#armed && now - this.#heardAt >= SILENCE_MS;
  }
}
