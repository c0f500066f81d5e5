/** @import { Field } from "../wire/schema.js" */

import { frameOf } from "../wire/frames.js";
import { checkFrameSize, checkJoinSize } from "../wire/limits.js";
import { decode, encode, isWireText } from "../wire/values.js";

/** Far more than any name that the server takes, and far less than a frame. */
const NAME_LENGTH_MAX = 1024;

/** Servers that disagree must not pass us round for ever. */
const TRANSFERS_IN_A_ROW_MAX = 8;

/** @typedef {{secret?: string, token?: string}} Credentials */

/**
 * Join arguments in a form that JSON can hold. The field gives them their names again, since the
 * server's next release may have them in another order.
 * @typedef {{field: Field, wire: unknown[]}} SavedJoin
 */

/**
 * What another page needs to carry on as this player. The name is the one that was asked for.
 * @typedef {{name: string | null, join?: SavedJoin, resume: string, lostCommands: number}} Bookmark
 */

/** Who the client logs in as, on this connection and on later ones. */
export class Login {
  attempts = 0;
  transfersInARow = 0;
  /** @type {Credentials} Those of the last attempt. */
  credentials = {};
  /** @type {string | undefined} From a transfer until the answer to its login. */
  ticket;
  /** @type {SavedJoin | undefined} */
  savedJoin;
  #join;

  /**
   * @param {string | null} name
   * @param {object} [join]
   */
  constructor(name, join) {
    this.name = name;
    this.#join = join;
  }

  /** @param {Bookmark} bookmark */
  static restore({ name, join }) {
    return new Login(name, join && decode(join.field, join.wire));
  }

  get join() {
    return this.#join;
  }

  /**
   * @param {object | undefined} join
   * @param {Field} [field] The schema's, once there is one.
   * @throws {TypeError} If they do not fit it. Nothing changes then.
   */
  setJoin(join, field) {
    if (field) {
      const wire = encode(field, join);
      checkJoinSize(wire);
      this.savedJoin = { field, wire };
      if (Array.isArray(join)) join = decode(field, wire);
    }
    this.#join = join;
  }

  /**
   * Starts an attempt.
   * @param {Field} field The schema's join arguments.
   * @returns {{code: string, text: string} | null} Why it cannot be sent.
   */
  prepare(field) {
    if (this.name && (this.name.length > NAME_LENGTH_MAX || !isWireText(this.name))) {
      return { code: "name", text: "That is not a valid name" };
    }
    try {
      this.setJoin(this.#join, field);
    } catch (error) {
      return { code: "args", text: /** @type {Error} */ (error).message };
    }
    this.attempts++;
    return null;
  }

  /**
   * @param {{game?: string, version?: number}} game
   * @param {{resume?: string, events?: number, rejected?: number}} resume A ticket replaces it.
   * @throws {TypeError} If it is too large.
   */
  frame(game, resume) {
    const { name, ticket, credentials } = this;
    const who = { name, args: this.savedJoin?.wire, ...credentials };
    const frame = frameOf("login", { ...who, ...game, ...(ticket ? { ticket } : resume) });
    checkFrameSize(frame);
    return frame;
  }

  /** @param {string | null} ticket Null if the login itself is sent on. */
  followTransfer(ticket) {
    if (++this.transfersInARow > TRANSFERS_IN_A_ROW_MAX) {
      throw new RangeError(`more than ${TRANSFERS_IN_A_ROW_MAX} transfers in a row`);
    }
    if (ticket) this.ticket = ticket;
    else this.attempts--; // That attempt made no player whom we could meet under our own name.
  }

  onAnswer() {
    this.ticket = undefined;
    this.transfersInARow = 0;
  }
}
