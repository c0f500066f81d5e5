import { clamp } from "../wire/numbers.js";
import { Peaks } from "./peaks.js";

const WINDOW_MS = 3000;
const SLEW = 0.1;
/** A margin is given up more slowly than it is made. */
const EASING_SLEW = 0.03;
const SNAP_MS = 500;
const RTT_MS_MAX = 2000;

/** Of input by the tick. The server holds it for 2 s at most. */
const LEAD_MS_MAX = 1500;

const DELAY_MS_ASSUMED = 100;
const DELAY_MARGIN_MS = 10;

/** With a round trip, lag compensation still reaches this far. */
const DELAY_MS_MAX = 250;

/** Of samples, before the delay goes below what is assumed. */
const DELAY_PERIODS_MIN = 4;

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
  /** The avatar is drawn at this tick, and input given now is applied then. */
  presentTick = 0;
  /** The tick that the server is at. It runs on through a silence, as a countdown should. */
  serverTick = 0;

  rttMs = 0;
  /** With input_per_tick: how long a change may take to get through. */
  sendingMs = 0;
  /** From the arriving tick to the present one. */
  leadMs = 0;
  /** From the render tick to the arriving one. */
  delayMs;

  #fixedDelayMs;
  /** With which input would just have made its tick. */
  #leads = new Peaks();
  /** With which state would just have come before it was drawn. */
  #delays = new Peaks();

  // Delay only ever lowers a sample, so the highest is the truest. Keeping it for two windows lets
  // a lasting rise in delay through.
  #highestMs = -Infinity;
  #earlierHighestMs = -Infinity;
  #windowStart = -Infinity;

  #offsetMs = 0;
  #oneWayMs = 0;
  #advancedAt = -Infinity;
  #snapUntil = -Infinity;

  #tickMs;

  /**
   * @param {number} tickMs
   * @param {number} [fixedDelayMs]
   */
  constructor(tickMs, fixedDelayMs) {
    this.#tickMs = tickMs;
    this.#fixedDelayMs = fixedDelayMs;
    this.delayMs = this.#delayTargetMs;
  }

  /**
   * For a world whose ticks may be any. What is known of the link stays.
   * @param {number} tickMs
   */
  restart(tickMs) {
    this.#tickMs = tickMs;
    this.newestTick = this.arrivingTick = this.presentTick = 0;
    this.#highestMs = this.#earlierHighestMs = this.#windowStart = this.#advancedAt = -Infinity;
  }

  /** The moment at which others are drawn. */
  get renderTick() {
    return this.arrivingTick - this.delayMs / this.#tickMs;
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
   * What happened at `tick` has only become known now, or up to `blindMs` ago.
   * @param {number} tick
   * @param {number} now
   * @param {number} blindMs
   */
  observeNews(tick, now, blindMs) {
    this.#delays.add(now - blindMs + this.#offsetMs - tick * this.#tickMs, now);
  }

  /**
   * Input that was stamped with this lead reached the server so many ticks before it was due.
   * @param {number} leadMs
   * @param {number} earlyTicks
   * @param {number} now
   */
  observeInput(leadMs, earlyTicks, now) {
    this.#leads.add(leadMs - earlyTicks * this.#tickMs, now);
  }

  /** @param {number} now */
  advance(now) {
    if (!this.started) return;
    const elapsedMs = now - this.#advancedAt;
    this.#advancedAt = now;
    if (elapsedMs > PAUSE_MS) this.#snapUntil = now + SETTLE_MS;

    const slewMs = now < this.#snapUntil ? Infinity : elapsedMs;
    const offsetMs = Math.max(this.#highestMs, this.#earlierHighestMs);
    this.#offsetMs = follow(this.#offsetMs, offsetMs, slewMs, SLEW);
    this.leadMs = follow(
      this.leadMs,
      this.#leadTargetMs,
      slewMs,
      this.sendingMs ? EASING_SLEW : SLEW,
    );
    this.delayMs = follow(this.delayMs, this.#delayTargetMs, slewMs, EASING_SLEW);

    const tick = (now + this.#offsetMs) / this.#tickMs;
    this.arrivingTick = Math.min(tick, this.newestTick + COAST_MS_MAX / this.#tickMs);
    this.#oneWayMs = follow(this.#oneWayMs, Math.min(this.rttMs, RTT_MS_MAX) / 2, slewMs, SLEW);
    this.serverTick = tick + this.#oneWayMs / this.#tickMs;
    this.presentTick = this.arrivingTick + this.leadMs / this.#tickMs;
  }

  get #leadTargetMs() {
    if (!this.sendingMs) return Math.min(this.rttMs, RTT_MS_MAX) + this.#tickMs;
    const neededMs = Math.max(this.rttMs + this.sendingMs, this.#leads.level);
    return Math.min(neededMs + this.#tickMs, LEAD_MS_MAX);
  }

  get #delayTargetMs() {
    const leastMs = this.#delays.count < DELAY_PERIODS_MIN ? DELAY_MS_ASSUMED : 0;
    return this.#fixedDelayMs ?? clamp(this.#delays.level + DELAY_MARGIN_MS, leastMs, DELAY_MS_MAX);
  }
}

/**
 * @param {number} valueMs
 * @param {number} targetMs
 * @param {number} elapsedMs
 * @param {number} easingSlew
 */
function follow(valueMs, targetMs, elapsedMs, easingSlew) {
  if (Math.abs(targetMs - valueMs) > SNAP_MS) return targetMs;
  return clamp(targetMs, valueMs - easingSlew * elapsedMs, valueMs + SLEW * elapsedMs);
}
