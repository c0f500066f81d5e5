// The events of a sync packet, as protocol/sync/expiring.c reads them: oldest first, each
//
//     ticks | index among the schema's events | value

/** @import { Schema } from "./schema.js" */

import { atMost, BitReader, bitWidth, Unreadable } from "./bits.js";
import { readValue } from "./fields.js";
import { AGE_TICKS_MAX } from "./records.js";

/** @typedef {{op: string, value: any, tick: number, bits: number}} GameEvent */

/**
 * Reads all of them or throws.
 * @param {Uint8Array} bytes
 * @param {number} tick The packet's.
 * @param {Schema} schema
 */
export function readExpiring(bytes, tick, schema) {
  /** @type {GameEvent[]} */
  const events = [];
  const reader = new BitReader(bytes);
  const indexBits = bitWidth(Math.max(schema.events.length, 1) - 1);
  for (let age = AGE_TICKS_MAX; !reader.isAtEnd; ) {
    const ticks = atMost(reader.varying(0), age);
    age = events.length > 0 ? age - ticks : ticks;
    const { bitsLeft } = reader;
    const field = schema.events[reader.bits(indexBits)];
    if (!field?.expiresMs) throw new Unreadable("not an event that expires");
    const value = readValue(reader, field);
    events.push({
      op: field.name,
      value,
      tick: (tick - age) >>> 0,
      bits: bitsLeft - reader.bitsLeft,
    });
  }
  return events;
}
