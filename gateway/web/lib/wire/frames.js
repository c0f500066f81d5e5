// The freshet.v1 dialect. The server's frames are JSON arrays, and ours are `op|json`.

/** @import { Point } from "./motion.js" */
/** @import { SyncRecord } from "./records.js" */
/** @import { Schema } from "./schema.js" */

import { readRecord } from "./records.js";
import { readSchema } from "./schema.js";
import { decode, fromBase64 } from "./values.js";

/**
 * @typedef {{op: string, value: any, tick: number}} GameEvent
 * @typedef {{zone: string, ticket: string | null, commands: number}} Transfer
 * @typedef {{command: number, text: string, serial?: number, code?: string}} Rejection
 * @typedef {{name: string, resume: string, resumed: boolean, commands?: number, zone?: string,
 *   transferred?: boolean, saved?: boolean}} Welcome
 */

/**
 * @typedef {object} Sync
 * @property {number} sequence
 * @property {number} epoch
 * @property {number} tick Modulo 2³².
 * @property {(fullTick: number) => SyncRecord[]} readRecords Only a packet that is accepted is read.
 * @property {number[]} [echo]
 * @property {number[]} [view]
 * @property {number[]} [status]
 * @property {GameEvent[]} events Those that expire.
 */

/**
 * @typedef {{type: "schema", schema: Schema}
 *   | {type: "close" | "refused", reason: {code: string, text: string}}
 *   | {type: "probe", sequence: number}
 *   | {type: "world", epoch: number, size: Point}
 *   | {type: "event", event: GameEvent}
 *   | {type: "blob", name: string, totalBytes: number, offset: number, piece: Uint8Array}
 *   | {type: "announcement", text: string}
 *   | ({type: "sync"} & Sync) | ({type: "welcome"} & Welcome)
 *   | ({type: "transfer"} & Transfer) | ({type: "error"} & Rejection)} Message
 */

/**
 * @param {string} text
 * @param {Schema | null} schema
 * @returns {Message | null} Null if its type is unknown, or it needs a schema that has not come.
 */
export function readFrame(text, schema) {
  const [type, ...items] = JSON.parse(text);
  const [first, second, third, fourth] = items;
  if (type === "schema") return { type, schema: readSchema(first) };
  if (type === "close") return { type, reason: { code: first, text: second } };
  if (type === "probe") return { type, sequence: first };
  if (!schema) return null;
  switch (type) {
    case "sync":
      return { type, ...readSync(items, schema) };
    case "event": {
      const field = schema.events.find(({ name }) => name === second);
      const value = field ? decode(field, third) : third;
      return { type, event: { op: second, value, tick: first } };
    }
    case "blob":
      return { type, name: first, totalBytes: second, offset: third, piece: fromBase64(fourth) };
    case "world":
      return { type, epoch: first, size: { x: second, y: third } };
    case "welcome":
    case "transfer":
      return { ...first, type };
    case "refused":
      return { type, reason: { code: first, text: second } };
    case "error":
      return { type, command: first, text: second, serial: third, code: fourth };
    case "announcement":
      return { type, text: first };
    default:
      return null;
  }
}

/**
 * @param {any[]} items
 * @param {Schema} schema
 * @returns {Sync}
 */
function readSync([sequence, epoch, tick, records, echo, view, status, expiring], schema) {
  /** @type {Sync["readRecords"]} */
  const readRecords = (fullTick) =>
    Array.from(records ?? [], (wire) => readRecord(wire, fullTick, schema));
  const events = Array.from(expiring ?? [], ([age, index, wire]) => {
    const field = schema.events[index];
    return { op: field.name, value: decode(field, wire), tick: (tick - age) >>> 0 };
  });
  return { sequence, epoch, tick, readRecords, echo, view, status, events };
}

/**
 * @param {string} op
 * @param {unknown} [value]
 */
export function frameOf(op, value) {
  return `${op}|${JSON.stringify(value) ?? ""}`;
}
