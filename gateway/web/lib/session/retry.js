// When to give a connection up, and when to try another.

const DELAY_MS_MIN = 250;
const OUTAGE_DELAY_MS_MAX = 2000;

/** A server that answers and says no is asked less often than one that is away. */
const DELAY_MS_MAX = 5000;
const PATIENCE_MS = 60_000;
const SILENCE_MS = 10_000;

/** The slowest link over which the largest schema still arrives: 256 kbit/s. */
const SLOW_BYTES_PER_MS = 32;

/** Longer than the second to which a background tab's timers are slowed. */
const FROZEN_MS = 2500;

/** Coming back would be rude, or would start a tug of war with another tab, or cannot work. */
const FINAL_CODES = new Set(["left", "kicked", "banned", "replaced", "version"]);
const LINK_CODES = new Set(["lost", "unreachable"]);

/** After an outage everybody comes back at once, and those beyond a limit must wait a turn. */
const CROWD_CODES = new Set(["limit", "full"]);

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
    const isOutage = LINK_CODES.has(code);
    const delayMsMax = isOutage ? OUTAGE_DELAY_MS_MAX : DELAY_MS_MAX;
    if (this.#persistent) return this.#nextDelayMs(now, delayMsMax);
    const isCrowdedOut = CROWD_CODES.has(code) && this.#failingSince !== null;
    if (this.#succeededAt === null || !(isOutage || isCrowdedOut)) return null;
    return this.whilePatient(now, delayMsMax);
  }

  /**
   * @param {number} now
   * @returns {number | null} As above, with null once the trouble has lasted a minute.
   */
  whilePatient(now, delayMsMax = DELAY_MS_MAX) {
    const failedForMs = now - (this.#failingSince ?? now);
    return failedForMs < PATIENCE_MS ? this.#nextDelayMs(now, delayMsMax) : null;
  }

  /**
   * @param {number} now
   * @param {number} delayMsMax
   */
  #nextDelayMs(now, delayMsMax) {
    if (this.#failingSince === null) {
      this.#failingSince = now;
      // A server that lets us in and drops us at once has not recovered.
      if (now - (this.#succeededAt ?? now) >= DELAY_MS_MAX) this.#attempts = 0;
    }
    const delayMs = Math.min(DELAY_MS_MIN * 2 ** this.#attempts++, delayMsMax);
    // The spread keeps a restarted server from meeting all its players in one instant.
    return delayMs * (1 - this.#random() / 2);
  }
}

export class Watchdog {
  /** Whether the server owes us anything. */
  #armed = false;
  #heardAt = 0;
  #checkedAt = 0;
  #allowedMs = SILENCE_MS;

  /** How long the server has owed us something, as of the last check. */
  get silentMs() {
    return this.#armed ? Math.max(this.#checkedAt - this.#heardAt, 0) : 0;
  }

  /**
   * @param {number} now
   * @param {number} [expectedBytes] The size of the next message, if it may be large.
   */
  arm(now, expectedBytes = 0) {
    this.#armed = true;
    this.#heardAt = now;
    this.#allowedMs = SILENCE_MS + expectedBytes / SLOW_BYTES_PER_MS;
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
    return this.#armed && now - this.#heardAt >= this.#allowedMs;
  }
}
