// The records of a sync packet, as protocol/sync/records.c reads them. docs/protocol.md has every
// bit.
//
//     frame    slot width | cell width | first cell x, y | [cell width and first cell of z]
//     move     1    | slot         | motion                                | cells
//     change   01   | slot         | kind | has motion | [motion] | fields | [cells]
//     enter    001  | slot | owned | id | kind | motion | fields           | cells
//     leave    0001 | slot

/** @import { FieldChanges } from "./fields.js" */
/** @import { Segment } from "./motion.js" */
/** @import { Kind, Schema } from "./schema.js" */
/** @import { Point } from "./vector.js" */

import { atMost, BitReader, bitWidth } from "./bits.js";
import { readEntityId, readFields } from "./fields.js";
import { ACCELERATED, headingRadians, VELOCITY, WALK } from "./motion.js";
import {
  facingDroppedBits,
  facingToRadians,
  rotationFacingRadians,
  unpackRotation,
} from "./rotation.js";
import { SPEED_STEPS_MAX, Space, WORLD_STEPS_MAX } from "./space.js";
import { eachAxis } from "./vector.js";

const SLOT_WIDTH_BITS = 4;
const CELL_WIDTH_BITS = 4;
const WITHIN_CELL_BITS = 8;
const CELL_STEPS = 1 << WITHIN_CELL_BITS;
const FIRST_CELL_ORDER = 3;
const AGE_ORDER = 1;
const SPEED_ORDER = 9;
const FACING_BITS = 16;
const ROTATION_BITS = 32;
const VECTOR_WIDTH_BITS = 5;
export const AGE_TICKS_MAX = 2 ** 31 - 1;

/** By the count of zeros that a record starts with. */
const TYPES = /** @type {const} */ (["move", "change", "enter", "leave"]);

/**
 * @typedef {{slot: number, type: "leave"}
 *   | {slot: number, type: "move", segment: Segment}
 *   | {slot: number, type: "change", segment: Segment | null, kind: Kind, fields: FieldChanges}
 *   | {slot: number, type: "enter", segment: Segment, kind: Kind, fields: FieldChanges,
 *      id: number, owned: boolean}} RecordContents
 * @typedef {{bits: number, motionBits: number, fieldBits: number[]}} RecordCost
 * @typedef {RecordContents & {cost: RecordCost}} SyncRecord
 */

/**
 * What writer and reader must agree on within one packet.
 * @typedef {{schema: Schema, space: Space, tick: number, slotBits: number, firstCell: Point,
 *   cellBits: Point}} Frame
 */

/**
 * A segment whose points are still within their cells.
 * @typedef {Omit<Segment, "facingRadians"> & {facing: number | null}} Motion
 */

/**
 * @param {BitReader} reader
 * @param {boolean} whole
 * @param {Space} space
 */
function readPoint(reader, whole, { zero, resolution }) {
  const droppedBits = whole ? Math.min(bitWidth(resolution - 1), WITHIN_CELL_BITS) : 0;
  return eachAxis(zero, () => reader.bits(WITHIN_CELL_BITS - droppedBits) << droppedBits);
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 * @param {Point} within
 * @returns {Point} Its place in the world.
 */
function readCell(reader, { firstCell, cellBits }, within) {
  return eachAxis(within, (axis) => {
    const cell = firstCell[axis] + reader.bits(cellBits[axis]);
    return atMost(cell * CELL_STEPS + within[axis], WORLD_STEPS_MAX);
  });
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
 * @param {Frame} frame
 */
function readSpeed(reader, { schema, space }) {
  if (reader.flag()) return space.speedSteps(readKind(reader, schema).speed);
  return atMost(reader.varying(SPEED_ORDER), SPEED_STEPS_MAX);
}

/** @param {number} steps */
function withinSpeed(steps) {
  atMost(Math.abs(steps), SPEED_STEPS_MAX);
  return steps;
}

/**
 * @param {BitReader} reader
 * @param {Space} space
 */
function readVector(reader, { zero, tickRate }) {
  const unit = reader.flag() ? tickRate : 1;
  const width = reader.bits(VECTOR_WIDTH_BITS);
  return eachAxis(zero, (axis) => {
    const folded = axis !== "z" || reader.flag() ? reader.bits(width) : 0;
    return withinSpeed(unit * (folded % 2 ? -(folded + 1) / 2 : folded / 2));
  });
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 * @param {Motion} motion
 */
function readVelocity(reader, { schema, space }, motion) {
  motion.vector =
    motion.type === VELOCITY && !space.hasHeight
      ? eachAxis(space.zero, () => withinSpeed(reader.signed(SPEED_ORDER)))
      : readVector(reader, space);
  if (motion.type !== ACCELERATED) return;
  motion.acceleration = reader.flag()
    ? space.vectorSteps(schema.gravity)
    : readVector(reader, space);
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 * @param {Motion} motion
 */
function readFacing(reader, { schema, space }, motion) {
  const droppedBits = facingDroppedBits(space);
  if (!reader.flag()) return;
  if (schema.rotation && reader.flag()) motion.rotation = reader.bits(ROTATION_BITS);
  else motion.facing = reader.bits(FACING_BITS - droppedBits) << droppedBits;
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 */
function readMotion(reader, frame) {
  const { schema, space, tick } = frame;
  /** @type {Motion} */
  const motion = {
    type: WALK,
    start: tick - atMost(reader.varying(AGE_ORDER), AGE_TICKS_MAX),
    from: readPoint(reader, false, space),
    vector: space.zero,
    acceleration: space.zero,
    speed: 0,
    facing: null,
    rotation: 0,
    teleport: false,
  };
  if (reader.flag()) {
    motion.vector = readPoint(reader, true, space);
    motion.speed = space.speedSteps(schema.kinds[0].speed);
    return motion;
  }
  motion.type = reader.bits(2);
  motion.teleport = reader.flag();
  readFacing(reader, frame, motion);
  if (motion.type === WALK) {
    motion.vector = readPoint(reader, reader.flag(), space);
    motion.speed = readSpeed(reader, frame);
  } else if (motion.type >= VELOCITY) {
    readVelocity(reader, frame, motion);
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
  const { type, start, acceleration, speed, facing, rotation, teleport } = motion;
  const from = readCell(reader, frame, motion.from);
  const vector = type === WALK ? readCell(reader, frame, motion.vector) : motion.vector;
  let facingRadians =
    facing === null ? headingRadians(type, from, vector) : facingToRadians(facing);
  if (rotation) facingRadians = rotationFacingRadians(unpackRotation(rotation));
  return { type, start, from, vector, acceleration, speed, facingRadians, rotation, teleport };
}

/** @param {BitReader} reader */
function readType(reader) {
  return TYPES.find(() => reader.bitsLeft > 0 && reader.flag());
}

/**
 * @param {BitReader} reader
 * @param {Frame} frame
 * @param {SyncRecord["type"]} type
 * @param {RecordCost} cost
 * @returns {RecordContents}
 */
function readRecord(reader, frame, type, cost) {
  /** @type {<Part>(read: () => Part) => Part} */
  const asMotion = (read) => {
    const { bitsLeft } = reader;
    const part = read();
    cost.motionBits += bitsLeft - reader.bitsLeft;
    return part;
  };
  const slot = reader.bits(frame.slotBits);
  if (type === "leave") return { slot, type };
  if (type === "move") {
    return {
      slot,
      type,
      segment: asMotion(() => readCells(reader, frame, readMotion(reader, frame))),
    };
  }
  if (type === "change") {
    const kind = readKind(reader, frame.schema);
    const motion = reader.flag() ? asMotion(() => readMotion(reader, frame)) : null;
    const fields = readFields(reader, kind, cost.fieldBits);
    return {
      slot,
      type,
      segment: motion && asMotion(() => readCells(reader, frame, motion)),
      kind,
      fields,
    };
  }
  const owned = reader.flag();
  const id = readEntityId(reader);
  const kind = readKind(reader, frame.schema);
  const motion = asMotion(() => readMotion(reader, frame));
  const fields = readFields(reader, kind, cost.fieldBits);
  return {
    slot,
    type,
    segment: asMotion(() => readCells(reader, frame, motion)),
    kind,
    fields,
    id,
    owned,
  };
}

/** @param {BitReader} reader */
function readFirstCell(reader) {
  return atMost(reader.varying(FIRST_CELL_ORDER), WORLD_STEPS_MAX / CELL_STEPS);
}

/**
 * @param {BitReader} reader
 * @param {number} tick
 * @param {Schema} schema
 * @returns {Frame}
 */
function readFrame(reader, tick, schema) {
  const space = new Space(schema);
  const slotBits = reader.bits(SLOT_WIDTH_BITS) + 1;
  const groundBits = reader.bits(CELL_WIDTH_BITS);
  const cellBits = { x: groundBits, y: groundBits, z: 0 };
  const firstCell = { x: readFirstCell(reader), y: readFirstCell(reader), z: 0 };
  if (space.hasHeight) {
    cellBits.z = reader.bits(CELL_WIDTH_BITS);
    firstCell.z = readFirstCell(reader);
  }
  return { schema, space, tick, slotBits, firstCell, cellBits };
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
  const frame = readFrame(reader, tick, schema);
  for (;;) {
    const { bitsLeft } = reader;
    const type = readType(reader);
    if (!type) return records;
    const cost = { bits: 0, motionBits: 0, fieldBits: [] };
    records.push(Object.assign(readRecord(reader, frame, type, cost), { cost }));
    cost.bits = bitsLeft - reader.bitsLeft;
  }
}
