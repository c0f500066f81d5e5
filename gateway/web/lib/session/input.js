// Changes go 33 ms apart, and the newest wins. That would swallow a short press, so an edge (a
// member that leaves zero or returns to it) is never merged with its opposite.

import { clamp } from "../wire/numbers.js";
import { sameValue } from "../wire/values.js";
import { RateLimit } from "./rate-limit.js";

const INTERVAL_MS_MIN = 33;
const KEEPALIVE_MS = 250;
const UNECHOED_MAX = 256;

// Together these stay under the server's limit for packets.
const EARLY_SENDS_PER_SECOND = 60;
const EARLY_SEND_BURST = 64;
const EDGES_MAX = 5;

/** The server releases an input after this much silence. */
const EXPIRY_MS = 1000;

/** @typedef {{number: number, commandsBefore: number, value: unknown[], firstSentAt: number}} Input */

/** What the player holds down on one connection, and when to send it. Values are in wire form. */
export class HeldInput {
  wanted;
  /** The newest input that the server is done with. */
  settled = 0;

  #zero;
  /** @type {Input} */
  #current;
  /** @type {number[]} When each of the newest unechoed inputs was first sent. */
  #unechoedSince = [];
  /** @type {Input[]} The newest unechoed inputs that had an edge. */
  #edges = [];
  #earlySends = new RateLimit(EARLY_SENDS_PER_SECOND, EARLY_SEND_BURST);
  #sentAt = -Infinity;
  #expired = false;

  /** @param {unknown[]} zero */
  constructor(zero) {
    this.#zero = zero;
    this.wanted = zero;
    this.#current = { number: 0, commandsBefore: 0, value: zero, firstSentAt: -Infinity };
  }

  /**
   * @param {unknown[]} value
   * @param {number} commands How many have been sent.
   * @param {number} now
   * @returns {Input[]} What to send.
   */
  hold(value, commands, now) {
    if (hasBlip(this.#current.value, this.wanted, value) && this.#earlySends.take(now)) {
      const overdue = this.#change(commands, now);
      this.wanted = value;
      return overdue;
    }
    this.wanted = value;
    const isUrgent = hasPress(this.#current.value, value) && this.#earlySends.take(now);
    return isUrgent ? this.#change(commands, now) : this.take(commands, now);
  }

  /**
   * @param {number} commands How many have been sent.
   * @param {number} now
   * @returns {Input[]} What is due.
   */
  take(commands, now) {
    const unechoed = this.#unechoedSince.length > 0;
    // A link that is slow to answer is probably full, and more input would only queue on it.
    const waitedMs = unechoed ? now - this.#unechoedSince[0] : 0;
    const intervalMs = clamp(waitedMs / 8, INTERVAL_MS_MIN, KEEPALIVE_MS);
    if (this.#isStale()) {
      return now - this.#current.firstSentAt >= intervalMs ? this.#change(commands, now) : [];
    }
    if (unechoed) return now - this.#sentAt >= intervalMs ? this.#repeat(now) : [];
    return this.#isHeld() && now - this.#sentAt >= KEEPALIVE_MS ? this.#repeat(now) : [];
  }

  /**
   * What must go ahead of a command for the server to see the two in the player's order.
   * @param {number} commands How many have been sent, without this one.
   * @param {number} now
   */
  takeBeforeCommand(commands, now) {
    if (this.#isStale()) return this.#change(commands, now);
    return this.#unechoedSince.length > 0 ? this.#repeat(now) : [];
  }

  /**
   * @param {number} number The last input applied, or 0 if the server holds none.
   * @param {number} now
   */
  confirm(number, now) {
    const newest = this.#current.number;
    // An input may be applied and expire with every echo of it lost. The server would then ignore
    // its repeats for ever, so a 0 also settles one that is old enough.
    const unechoed = newest > this.settled;
    if (number === 0 && (!unechoed || now - this.#current.firstSentAt >= EXPIRY_MS)) {
      this.#expired ||= unechoed || this.#isHeld();
      number = newest;
    }
    this.settled = clamp(number, this.settled, newest);
    this.#unechoedSince.splice(0, this.#unechoedSince.length - (newest - this.settled));
    this.#edges = this.#edges.filter((edge) => edge.number > this.settled);
  }

  #isHeld() {
    return !sameValue(this.#current.value, this.#zero);
  }

  #isStale() {
    return this.#expired || !sameValue(this.wanted, this.#current.value);
  }

  /**
   * @param {number} commandsBefore
   * @param {number} now
   */
  #change(commandsBefore, now) {
    const { number, value: before } = this.#current;
    this.#current = { number: number + 1, commandsBefore, value: this.wanted, firstSentAt: now };
    if (hasPress(before, this.wanted) || hasPress(this.wanted, before)) {
      this.#edges = [...this.#edges, this.#current].slice(-EDGES_MAX);
    }
    this.#expired = false;
    if (this.#unechoedSince.push(now) > UNECHOED_MAX) this.#unechoedSince.shift();
    return this.#repeat(now);
  }

  /**
   * The current input shows the newest edge. Earlier ones go ahead of it in case they were lost
   * behind the gateway, unless they are too old to be what the player wants.
   * @param {number} now
   */
  #repeat(now) {
    this.#sentAt = now;
    const earlier = this.#edges.slice(0, -1).filter((edge) => now - edge.firstSentAt < EXPIRY_MS);
    return [...earlier, this.#current];
  }
}

/**
 * Whether some member is zero in `before`, and not in `after`.
 * @param {any} before
 * @param {any} after
 * @returns {boolean}
 */
function hasPress(before, after) {
  if (!Array.isArray(after)) return !before && !!after;
  return after.some((item, i) => hasPress(before?.[i], item));
}

/**
 * Whether some member is zero only in the middle one, or only in the other two.
 * @param {any[]} values
 * @returns {boolean}
 */
function hasBlip(...values) {
  const [first, middle, last] = values;
  if (!values.some(Array.isArray)) return !first !== !middle && !last !== !middle;
  const length = Math.max(first?.length ?? 0, middle?.length ?? 0);
  return Array.from({ length }).some((_, i) => hasBlip(first?.[i], middle?.[i], last?.[i]));
}
