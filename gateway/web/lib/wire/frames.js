// The command stream, as the gateway translates it. The server's frames are JSON arrays, and ours are `op|json`.

/** @import { GameEvent } from "./expiring.js" */
/** @import { Schema } from "./schema.js" */

import { readSchema } from "./schema.js";
import { Space } from "./space.js";
import { decode, fromBase64 } from "./values.js";

/** In front of a command's frame, it asks for an answer. */
export const CALL_MARK = "|";

/**
 * @typedef {{zone: string, ticket: string | null, commands: number}} Transfer
 * @typedef {{command: number, text: string, serial?: number, code?: string,
 *   endedCalls?: number}} Rejection
 * @typedef {{name: string, resume: string, resumed: boolean, commands?: number, zone?: string,
 *   transferred?: boolean, saved?: boolean}} Welcome
 */

/**
 * @typedef {{type: "schema", schema: Schema}
 *   | {type: "close" | "refused", reason: {code: string, text: string}}
 *   | {type: "world", epoch: number, space: Space}
 *   | {type: "event", event: GameEvent}
 *   | {type: "answer", command: number, wire: unknown}
 *   | {type: "blob", name: string, totalBytes: number, offset: number, piece: Uint8Array}
 *   | {type: "announcement", text: string}
 *   | ({type: "welcome"} & Welcome)
 *   | ({type: "transfer"} & Transfer) | ({type: "error"} & Rejection)} Message
 */

/**
 * @param {string} text
 * @param {Schema | null} schema
 * @returns {Message | null} Null if its type is unknown, or it needs a schema that has not come.
 */
export function readFrame(text, schema) {
  const [type, first, second, third, fourth, ...rest] = JSON.parse(text);
  if (type === "schema") return { type, schema: readSchema(first) };
  if (type === "close") return { type, reason: { code: first, text: second } };
  if (!schema) return null;
  switch (type) {
    case "event": {
      const field = schema.events.find(({ name }) => name === second);
      const value = field ? decode(field, third) : third;
      return { type, event: { op: second, value, tick: first, bits: 8 * text.length } };
    }
    case "answer":
      return { type, command: second, wire: third };
    case "blob":
      return { type, name: first, totalBytes: second, offset: third, piece: fromBase64(fourth) };
    case "world": {
      const [x = 0, y = 0, z = 0] = rest;
      const space = new Space(schema, { x: second, y: third, z: fourth }, { x, y, z });
      return { type, epoch: first, space };
    }
    case "welcome":
    case "transfer":
      return { ...first, type };
    case "refused":
      return { type, reason: { code: first, text: second } };
    case "error":
      return {
        type,
        command: first,
        text: second,
        serial: third,
        code: fourth,
        endedCalls: rest[0],
      };
    case "announcement":
      return { type, text: first };
    default:
      return null;
  }
}

/**
 * @param {string} op
 * @param {unknown} [value]
 */
export function frameOf(op, value) {
  return `${op}|${JSON.stringify(value) ?? ""}`;
}
