// What a game with input_per_tick adds to the echo, as protocol/sync/step_report.c writes it.

/** @import { Kind, Schema } from "./schema.js" */
/** @import { Point } from "./vector.js" */

import { atMost, BitReader, bitWidth } from "./bits.js";
import { readValue } from "./fields.js";
import { clamp, round } from "./numbers.js";

const COUNT_ORDER = 1;
const EARLY_ORDER = 2;
const POSITION_ORDER = 20;
const VELOCITY_ORDER = 16;
const COUNT_MAX = 0xffff;
const STEPS_PER_UNIT = 2 ** 16;
const UNITS_MAX = 2 ** 30;

/**
 * The avatar as of the packet's tick, with only its predicted fields.
 * @typedef {{kind: Kind, position: Point, velocity: Point, fields: Record<string, any>}} ExactState
 */

/**
 * @typedef {object} StepReport
 * @property {number} waitingInputs Received, and not applied yet.
 * @property {number | null} earlyTicks Of the least early change since the last report.
 * @property {ExactState | null} avatar
 */

/**
 * To 65,536ths of a unit, as the server rounds after each step. The sum turns -0 into 0.
 * @param {number} units
 */
export function exactRound(units) {
  return round(clamp(units, -UNITS_MAX, UNITS_MAX) * STEPS_PER_UNIT) / STEPS_PER_UNIT + 0;
}

/**
 * @param {BitReader} reader
 * @param {Schema} schema
 * @returns {ExactState}
 */
function readAvatar(reader, { kinds, axes }) {
  /** @type {(order: number) => Point} */
  const readPoint = (order) => {
    const [x, y, z] = Array.from({ length: axes }, () => reader.signed(order) / STEPS_PER_UNIT);
    atMost(Math.max(Math.abs(x), Math.abs(y), Math.abs(z ?? 0)), UNITS_MAX);
    return axes === 3 ? { x, y, z } : { x, y };
  };
  const kind = kinds[atMost(reader.bits(bitWidth(kinds.length - 1)), kinds.length - 1)];
  const [position, velocity] = [POSITION_ORDER, VELOCITY_ORDER].map(readPoint);
  const predicted = kind.fields.filter((field) => field.predicted);
  const fields = Object.fromEntries(predicted.map((each) => [each.name, readValue(reader, each)]));
  return { kind, position, velocity, fields };
}

/**
 * @param {Uint8Array} bytes
 * @param {Schema} schema
 * @returns {StepReport}
 */
export function readStepReport(bytes, schema) {
  const reader = new BitReader(bytes);
  const waitingInputs = atMost(reader.varying(COUNT_ORDER), COUNT_MAX);
  const earlyTicks = reader.flag() ? reader.signed(EARLY_ORDER) : null;
  atMost(Math.abs(earlyTicks ?? 0), COUNT_MAX);
  const avatar = reader.flag() ? readAvatar(reader, schema) : null;
  return { waitingInputs, earlyTicks, avatar };
}
