// The records of a sync packet, as protocol/sync/records.c reads them. docs/protocol.md has every
// bit.
//
//     frame    slot width | cell width | first cell x, y
//     move     1    | slot         | motion                                | cells
//     change   01   | slot         | kind | has motion | [motion] | fields | [cells]
//     enter    001  | slot | owned | id | kind | motion | fields           | cells
//     leave    0001 | slot

/** @import { FieldChanges } from "./fields.js" */
/** @import { Point, Segment } from "./motion.js" */
/** @import { Kind, Schema } from "./schema.js" */

import { atMost, BitReader, bitWidth } from "./bits.js";
import { readEntityId, readFields } from "./fields.js";
import { EIGHTHS_PER_UNIT, facingToRadians, headingRadians, VELOCITY, WALK } from "./motion.js";
import { round } from "./numbers.js";

const SLOT_WIDTH_BITS = 4;
const CELL_WIDTH_BITS = 4;
const FRACTION_BITS = 3;
const WITHIN_CELL_BITS = 8;
const CELL_EIGHTHS = 1 << WITHIN_CELL_BITS;
const FIRST_CELL_ORDER = 3;
const AGE_ORDER = 1;
const SPEED_ORDER = 9;
const COORDINATE_MAX = 2 ** 22;
const SPEED_EIGHTHS_MAX = 2 ** 20;
export const AGE_TICKS_MAX = 2 ** 31 - 1;

/** By the count of zeros that a record starts with. */
const TYPES = /** @type {const} */ (["move", "change", "enter", "leave"]);

/**
 * @typedef {{slot: number, type: "leave"}
 *   | {slot: number, type: "move", segment: Segment}
 *   | {slot: number, type: "change", segment: Segment | null, kind: Kind, fields: FieldChanges}
 *   | {slot: number, type: "enter", segment: Segment, kind: Kind, fields: FieldChanges,
 *      id: number, owned: boolean}} SyncRecord
 */

/**
 * What writer and reader must agree on within one packet.
 * @typedef {{schema: Schema, tick: number, firstCell: Point, slotBits: number, cellBits: number}}
 *   Frame
 */

/**
 * A segment whose points are still within their cells.
 * @typedef {Omit<Segment, "facingRadians"> & {facing: number | null}} Motion
 */

/** @type {(kind: Kind) => number} */
const kindSpeed = (kind) => round(kind.speed * EIGHTHS_PER_UNIT);

/**
 * @param {BitReader} reader
 * @param {boolean} whole
 * @returns {Point}
 */
function readPoint(reader, whole) {
  const droppedBits = whole ? FRACTION_BITS : 0;
  const width = WITHIN_CELL_BITS - droppedBits;
  return { x: reader.bits(width) << droppedBits, y: reader.bits(width) << droppedBits };
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 * @param {Point} within
 * @returns {Point} Its place in the world.
 */
function readCell(reader, { firstCell, cellBits }, within) {
  return {
    x: atMost((firstCell.x + reader.bits(cellBits)) * CELL_EIGHTHS + within.x, COORDINATE_MAX),
    y: atMost((firstCell.y + reader.bits(cellBits)) * CELL_EIGHTHS + within.y, COORDINATE_MAX),
  };
}

/**
 * @param {BitReader} reader
 * @param {Schema} schema
 */
function readKind(reader, { kinds }) {
  return kinds[atMost(reader.bits(bitWidth(kinds.length - 1)), kinds.length - 1)];
}

/**
 * @param {BitReader} reader
 * @param {Schema} schema
 */
function readSpeed(reader, schema) {
  if (reader.flag()) return kindSpeed(readKind(reader, schema));
  return atMost(reader.varying(SPEED_ORDER), SPEED_EIGHTHS_MAX);
}

/** @param {BitReader} reader */
function readVelocity(reader) {
  const velocity = reader.signed(SPEED_ORDER);
  atMost(Math.abs(velocity), SPEED_EIGHTHS_MAX);
  return velocity;
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 */
function readMotion(reader, { schema, tick }) {
  const start = tick - atMost(reader.varying(AGE_ORDER), AGE_TICKS_MAX);
  const from = readPoint(reader, false);
  const vector = { x: 0, y: 0 };
  /** @type {Motion} */
  const motion = { type: WALK, start, from, vector, speed: 0, facing: null, teleport: false };
  if (reader.flag()) {
    motion.vector = readPoint(reader, true);
    motion.speed = kindSpeed(schema.kinds[0]);
    return motion;
  }
  motion.type = atMost(reader.bits(2), VELOCITY);
  motion.teleport = reader.flag();
  if (reader.flag()) motion.facing = reader.bits(16);
  if (motion.type === WALK) {
    motion.vector = readPoint(reader, reader.flag());
    motion.speed = readSpeed(reader, schema);
  } else if (motion.type === VELOCITY) {
    motion.vector = { x: readVelocity(reader), y: readVelocity(reader) };
  }
  return motion;
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 * @param {Motion} motion
 * @returns {Segment}
 */
function readCells(reader, frame, motion) {
  const { type, start, speed, facing, teleport } = motion;
  const from = readCell(reader, frame, motion.from);
  const vector = type === WALK ? readCell(reader, frame, motion.vector) : motion.vector;
  const facingRadians =
    facing === null ? headingRadians(type, from, vector) : facingToRadians(facing);
  return { type, start, from, vector, speed, facingRadians, teleport };
}

/** @param {BitReader} reader */
function readType(reader) {
  return TYPES.find(() => reader.bitsLeft > 0 && reader.flag());
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 * @param {SyncRecord["type"]} type
 * @returns {SyncRecord}
 */
function readRecord(reader, frame, type) {
  const slot = reader.bits(frame.slotBits);
  if (type === "leave") return { slot, type };
  if (type === "move") {
    return { slot, type, segment: readCells(reader, frame, readMotion(reader, frame)) };
  }
  if (type === "change") {
    const kind = readKind(reader, frame.schema);
    const motion = reader.flag() ? readMotion(reader, frame) : null;
    const fields = readFields(reader, kind);
    return { slot, type, segment: motion && readCells(reader, frame, motion), kind, fields };
  }
  const owned = reader.flag();
  const id = readEntityId(reader);
  const kind = readKind(reader, frame.schema);
  const motion = readMotion(reader, frame);
  const fields = readFields(reader, kind);
  return { slot, type, segment: readCells(reader, frame, motion), kind, fields, id, owned };
}

/** @param {BitReader} reader */
function readFirstCell(reader) {
  return atMost(reader.varying(FIRST_CELL_ORDER), COORDINATE_MAX / CELL_EIGHTHS);
}

/**
 * Reads all of them or throws, so that a damaged packet changes nothing.
 * @param {Uint8Array} bytes
 * @param {number} tick The packet's.
 * @param {Schema} schema
 */
export function readRecords(bytes, tick, schema) {
  /** @type {SyncRecord[]} */
  const records = [];
  if (bytes.length === 0) return records;
  const reader = new BitReader(bytes);
  const slotBits = reader.bits(SLOT_WIDTH_BITS) + 1;
  const cellBits = reader.bits(CELL_WIDTH_BITS);
  const firstCell = { x: readFirstCell(reader), y: readFirstCell(reader) };
  const frame = { schema, tick, firstCell, slotBits, cellBits };
  for (let type = readType(reader); type; type = readType(reader)) {
    records.push(readRecord(reader, frame, type));
  }
  return records;
}
