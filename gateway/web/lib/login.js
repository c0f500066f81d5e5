/** @import { Field } from "./schema.js" */

import { checkJoinSize } from "./limits.js";
import { decode, encode } from "./values.js";

/**
 * Join arguments in a form that JSON can hold. The field gives them their names again, since the
 * server's next release may have them in another order.
 * @typedef {{field: Field, wire: unknown[]}} SavedJoin
 */

/** Who the client logs in as, on this connection and on later ones. */
export class Login {
  attempts = 0;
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

  /** @param {{name: string | null, join?: SavedJoin}} bookmark */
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
   * @param {Field} field
   * @throws {TypeError} If the join arguments do not fit it.
   */
  argsFor(field) {
    this.setJoin(this.#join, field);
    return this.savedJoin?.wire;
  }
}
