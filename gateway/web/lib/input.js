import { clamp } from "./numbers.js";
import { sameValue } from "./values.js";

const INTERVAL_MS_MIN = 33;
const KEEPALIVE_MS = 250;
const UNECHOED_MAX = 256;

/** The server releases an input after this much silence. */
const EXPIRY_MS = 1000;

/** @typedef {{number: number, commandsBefore: number, value: unknown[]}} Input */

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
  #sentAt = -Infinity;
  #changedAt = -Infinity;
  #expired = false;

  /** @param {unknown[]} zero */
  constructor(zero) {
    this.#zero = zero;
    this.wanted = zero;
    this.#current = { number: 0, commandsBefore: 0, value: zero };
  }

  get nextNumber() {
    return this.#current.number + 1;
  }

  /**
   * @param {number} commands How many have been sent.
   * @param {number} now
   * @returns {Input | null} What to send, if anything is due.
   */
  take(commands, now) {
    const unechoed = this.#unechoedSince.length > 0;
    // A link that is slow to answer is probably full, and more input would only queue on it.
    const waitedMs = unechoed ? now - this.#unechoedSince[0] : 0;
    const intervalMs = clamp(waitedMs / 8, INTERVAL_MS_MIN, KEEPALIVE_MS);
    if (this.#isStale()) {
      return now - this.#changedAt >= intervalMs ? this.#change(commands, now) : null;
    }
    if (unechoed) return now - this.#sentAt >= intervalMs ? this.#repeat(now) : null;
    return this.#isHeld() && now - this.#sentAt >= KEEPALIVE_MS ? this.#repeat(now) : null;
  }

  /**
   * What must go ahead of a command for the server to see the two in the player's order.
   * @param {number} commands How many have been sent, without this one.
   * @param {number} now
   */
  takeBeforeCommand(commands, now) {
    if (this.#isStale()) return this.#change(commands, now);
    return this.#unechoedSince.length > 0 ? this.#repeat(now) : null;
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
    if (number === 0 && (!unechoed || now - this.#changedAt >= EXPIRY_MS)) {
      this.#expired ||= unechoed || this.#isHeld();
      number = newest;
    }
    this.settled = clamp(number, this.settled, newest);
    this.#unechoedSince.splice(0, this.#unechoedSince.length - (newest - this.settled));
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
    this.#current = { number: this.nextNumber, commandsBefore, value: this.wanted };
    this.#changedAt = now;
    this.#expired = false;
    if (this.#unechoedSince.push(now) > UNECHOED_MAX) this.#unechoedSince.shift();
    return this.#repeat(now);
  }

  /** @param {number} now */
  #repeat(now) {
    this.#sentAt = now;
    return this.#current;
  }
}
