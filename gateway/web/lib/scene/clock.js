import { clamp } from "../wire/numbers.js";

const WINDOW_MS = 3000;
const SLEW = 0.1;
const SNAP_MS = 500;
const RTT_MS_MAX = 2000;

/** After a gap this long nobody was watching, so there is nothing to keep smooth. */
export const PAUSE_MS = 500;

/** Packets that queued up during a pause take a moment to read. */
const SETTLE_MS = 250;

/** A packet comes every 2 s at least. Beyond that, a still picture is truer than a guess. */
const COAST_MS_MAX = 3000;

/**
 * The server's time as it looks from here. Ticks are fractional and, unlike those on the wire,
 * never wrap.
 */
export class Clock {
  /** The tick of the newest packet. */
  newestTick = 0;
  /** The tick that a packet arriving now, with no queue on its way, would carry. */
  arrivingTick = 0;
  /** The tick at which the server would apply a command sent now. */
  presentTick = 0;
  /** The tick that the server is at. It runs on through a silence, as a countdown should. */
  serverTick = 0;

  // Delay only ever lowers a sample, so the highest is the truest. Keeping it for two windows lets
  // a lasting rise in delay through.
  #highestMs = -Infinity;
  #earlierHighestMs = -Infinity;
  #windowStart = -Infinity;

  #offsetMs = 0;
  #leadMs = 0;
  #advancedAt = -Infinity;
  #snapUntil = -Infinity;

  #tickMs;

  /** @param {number} tickMs */
  constructor(tickMs) {
    this.#tickMs = tickMs;
  }

  get started() {
    return this.#highestMs > -Infinity;
  }

  /**
   * @param {number} wireTick Of a packet that has just arrived.
   * @param {number} now
   */
  observe(wireTick, now) {
    this.newestTick += this.started ? (wireTick - this.newestTick) | 0 : wireTick;
    const ageMs = now - this.#windowStart;
    if (ageMs >= WINDOW_MS) {
      this.#earlierHighestMs = ageMs < 2 * WINDOW_MS ? this.#highestMs : -Infinity;
      this.#highestMs = -Infinity;
      this.#windowStart = now;
    }
    this.#highestMs = Math.max(this.#highestMs, this.newestTick * this.#tickMs - now);
  }

  /**
   * @param {number} rttMs
   * @param {number} now
   */
  advance(rttMs, now) {
    if (!this.started) return;
    const elapsedMs = now - this.#advancedAt;
    this.#advancedAt = now;
    if (elapsedMs > PAUSE_MS) this.#snapUntil = now + SETTLE_MS;

    const stepMs = now < this.#snapUntil ? Infinity : SLEW * elapsedMs;
    const offsetMs = Math.max(this.#highestMs, this.#earlierHighestMs);
    this.#offsetMs = approach(this.#offsetMs, offsetMs, stepMs);
    this.#leadMs = approach(this.#leadMs, Math.min(rttMs, RTT_MS_MAX), stepMs);

    const tick = (now + this.#offsetMs) / this.#tickMs;
    this.arrivingTick = Math.min(tick, this.newestTick + COAST_MS_MAX / this.#tickMs);
    this.serverTick = tick + this.#leadMs / 2 / this.#tickMs;
    this.presentTick = this.arrivingTick + this.#leadMs / this.#tickMs + 1;
  }
}

/**
 * @param {number} valueMs
 * @param {number} targetMs
 * @param {number} stepMs
 */
function approach(valueMs, targetMs, stepMs) {
  if (Math.abs(targetMs - valueMs) > SNAP_MS) return targetMs;
  return clamp(targetMs, valueMs - stepMs, valueMs + stepMs);
}
