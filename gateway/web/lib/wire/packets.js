// The sync stream, in the server's own bytes. Each packet stands alone and may be lost, so a
// carrier may move them as datagrams.

/** @import { GameEvent } from "./expiring.js" */
/** @import { SyncRecord } from "./records.js" */
/** @import { Schema } from "./schema.js" */
/** @import { StepReport } from "./step-report.js" */

import { Unreadable } from "./bits.js";
import { readExpiring } from "./expiring.js";
import { pack, unpack } from "./msgpack.js";
import { readRecords } from "./records.js";
import { readStepReport } from "./step-report.js";

const SYNC = 16;
const ACK = 17;
const PROBE = 22;
const PACKET_BYTES_MAX = 1172;

const U8 = 2 ** 8 - 1;
const U16 = 2 ** 16 - 1;
const I32 = 2 ** 31 - 1;
const U32 = 2 ** 32 - 1;

// The most that each item may be.
const HEAD = [U16, U8, U32];
const ECHO = [U32, U32, U32];
const VIEW = [Number.MAX_SAFE_INTEGER, I32, I32, U32];
const VIEW_WITH_HEIGHT = [...VIEW, I32];
const STATUS = [U32, U16, U16, U32, U16];

/**
 * @typedef {object} Sync
 * @property {number} sequence
 * @property {number} epoch
 * @property {number} tick Modulo 2³². Each segment's start is this less its age.
 * @property {SyncRecord[]} records
 * @property {number[]} [echo]
 * @property {StepReport} [report] The last item of the echo.
 * @property {number[]} [view]
 * @property {number[]} [status]
 * @property {GameEvent[]} events Those that expire.
 */

/** @typedef {({type: "sync"} & Sync) | {type: "probe", sequence: number}} Packet */

/**
 * @param {unknown} items
 * @param {number[]} limits
 * @returns {number[] | undefined} Its first items, if each is a number within its limit.
 */
function numbersOf(items, limits) {
  if (!Array.isArray(items)) return undefined;
  const fits = limits.every((max, i) => typeof items[i] === "number" && items[i] <= max);
  return fits ? items.slice(0, limits.length) : undefined;
}

/**
 * @param {any} items
 * @param {Schema} schema
 * @returns {Pick<Sync, "echo" | "report">}
 */
function readEcho(items, schema) {
  const echo = numbersOf(items, items?.length > ECHO.length ? [...ECHO, U32] : ECHO);
  if (!echo || items.length === echo.length) return { echo };
  const bytes = items[echo.length];
  if (!(bytes instanceof Uint8Array)) return {};
  return bytes.length ? { echo, report: readStepReport(bytes, schema) } : { echo };
}

/**
 * A note that is absent or unreadable is simply not there.
 * @param {unknown[]} items
 * @param {Schema} schema
 * @returns {Packet | null}
 */
function readSync(items, schema) {
  const head = numbersOf(items, HEAD);
  const [records, echo, view, status, events] = items.slice(HEAD.length);
  if (!head || !(records instanceof Uint8Array)) return null;
  const [sequence, epoch, tick] = head;
  return {
    type: "sync",
    sequence,
    epoch,
    tick,
    records: readRecords(records, tick, schema),
    ...readEcho(echo, schema),
    view: numbersOf(
      view,
      Array.isArray(view) && view.length > VIEW.length ? VIEW_WITH_HEIGHT : VIEW,
    ),
    status: numbersOf(status, STATUS),
    events: events instanceof Uint8Array ? readExpiring(events, tick, schema) : [],
  };
}

/**
 * @param {Uint8Array} bytes
 * @param {Schema | null} schema
 * @returns {Packet | null} Null if it is damaged or unknown, or needs a schema that has not come.
 */
export function readPacket(bytes, schema) {
  try {
    const message = bytes.length <= PACKET_BYTES_MAX && unpack(bytes);
    if (!Array.isArray(message)) return null;
    const [type, ...items] = message;
    if (type === SYNC) return schema && readSync(items, schema);
    const probe = type === PROBE && numbersOf(items, [U16]);
    return probe ? { type: "probe", sequence: probe[0] } : null;
  } catch (error) {
    if (error instanceof Unreadable) return null;
    throw error;
  }
}

/** @param {number[]} items */
export const ackPacket = (items) => pack([ACK, ...items]);
