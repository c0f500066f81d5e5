/** @import { SyncRecord } from "../wire/records.js" */
/** @import { Kind } from "../wire/schema.js" */

/**
 * Bytes received so far for one field of a kind, or for one event. Beside its own fields, a kind has
 * "motion", and "header" for what names the entity and says which fields follow.
 * @typedef {{kind: string, field: string, bytes: number} | {event: string, bytes: number}} TrafficRow
 */

/** What the received bytes were for. */
export class Traffic {
  /** @type {Map<string, Map<string, number>>} In bits, by kind and field. */
  #state = new Map();
  /** @type {Map<string, number>} */
  #events = new Map();

  /** @returns {TrafficRow[]} */
  get rows() {
    const state = [...this.#state].flatMap(([kind, fields]) =>
      [...fields].map(([field, bits]) => ({ kind, field, bytes: bits / 8 })),
    );
    return [...state, ...[...this.#events].map(([event, bits]) => ({ event, bytes: bits / 8 }))];
  }

  /**
   * @param {Kind} kind
   * @param {SyncRecord} record
   */
  countRecord(kind, { cost }) {
    const counts = this.#state.get(kind.name) ?? new Map();
    this.#state.set(kind.name, counts);
    let headerBits = cost.bits - cost.motionBits;
    for (const [index, bits] of cost.fieldBits.entries()) {
      add(counts, kind.fields[index].name, bits);
      headerBits -= bits;
    }
    add(counts, "motion", cost.motionBits);
    add(counts, "header", headerBits);
  }

  /**
   * @param {string} op
   * @param {number} bits
   */
  countEvent(op, bits) {
    add(this.#events, op, bits);
  }
}

/**
 * @param {Map<string, number>} counts
 * @param {string} name
 * @param {number} bits
 */
function add(counts, name, bits) {
  if (bits > 0) counts.set(name, (counts.get(name) ?? 0) + bits);
}
