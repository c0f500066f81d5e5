/** @import { Reason } from "../scene/events.js" */
/** @import { Schema } from "../wire/schema.js" */

import { decode } from "../wire/values.js";

/** The server gives up after half of this, so only a link that is down or choked gets here. */
const TIMEOUT_MS = 60_000;

/** Why a call has no answer. The message is the game's reason, or another sentence for the player. */
export class CallError extends Error {
  name = "CallError";

  /** @param {Reason} reason */
  constructor({ code, text }) {
    super(text);
    this.code = code;
  }
}

/**
 * @typedef {object} Pending
 * @property {number} number Of its command.
 * @property {string} op
 * @property {number} deadline
 * @property {(answer: any) => void} resolve
 * @property {(error: CallError) => void} reject
 */

/** The calls that wait for their answers, oldest first. */
export class Calls {
  /** @type {Pending[]} */
  #pending = [];

  /**
   * @param {number} number
   * @param {string} op
   * @param {number} now
   * @returns {Promise<any>}
   */
  add(number, op, now) {
    return new Promise((resolve, reject) => {
      this.#pending.push({ number, op, deadline: now + TIMEOUT_MS, resolve, reject });
    });
  }

  /**
   * @param {{command: number, wire: unknown}} answer
   * @param {Schema | null} schema
   */
  answer({ command, wire }, schema) {
    const call = this.#pending.find(({ number }) => number === command);
    if (!call) return;
    const type = schema?.commands.find(({ name }) => name === call.op)?.answer;
    call.resolve(type ? decode(type, wire) : null);
    this.#pending.splice(this.#pending.indexOf(call), 1);
  }

  /**
   * @param {number} command
   * @param {Reason} reason
   * @returns {boolean} False if that command is not a call that waits.
   */
  failOne(command, reason) {
    return this.#fail(({ number }) => number === command, reason);
  }

  /**
   * @param {number} command
   * @param {Reason} reason
   */
  failThrough(command, reason) {
    this.#fail(({ number }) => number <= command, reason);
  }

  /** @param {Reason} reason */
  failAll(reason) {
    this.failThrough(Infinity, reason);
  }

  /** @param {number} now */
  expire(now) {
    this.#fail(({ deadline }) => now >= deadline, {
      code: "timeout",
      text: "No answer came in time",
    });
  }

  /** @param {number} difference The next zone counts the same commands from another number. */
  renumber(difference) {
    for (const call of this.#pending) call.number += difference;
  }

  /**
   * @param {(call: Pending) => boolean} matches
   * @param {Reason} reason
   */
  #fail(matches, reason) {
    if (!this.#pending.some(matches)) return false;
    for (const call of this.#pending.filter(matches)) call.reject(new CallError(reason));
    this.#pending = this.#pending.filter((call) => !matches(call));
    return true;
  }
}
