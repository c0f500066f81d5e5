// Sync records in the freshet.v1 dialect:
//
//     leave    slot
//     move     [slot, age, fromX, fromY, toX, toY]    a plain walk, `to` in whole units
//              [slot, motion]
//     change   [slot, motion or null, fields]
//     enter    [slot, motion, fields, id, kind, owned]
//
//     motion   [type, age, fromX, fromY, x, y, speed, facing or null, teleport]
//     fields   [index, value, index, value, ...]
//     a list   [length, index, item, index, item, ...]

/** @import { Segment } from "./motion.js" */
/** @import { Field, Kind, Schema } from "./schema.js" */

import { EIGHTHS_PER_UNIT, facingToRadians, headingRadians, WALK } from "./motion.js";
import { round } from "./numbers.js";
import { decode, itemOf, zeroValue } from "./values.js";

/**
 * @typedef {{slot: number, type: "leave"}
 *   | {slot: number, type: "change", segment: Segment | null, fields: any[]}
 *   | {slot: number, type: "enter", segment: Segment, fields: any[],
 *      id: number, kind: Kind, owned: boolean}} SyncRecord
 */

/**
 * @param {any} wire
 * @param {number} tick The packet's.
 * @param {Schema} schema
 * @returns {SyncRecord}
 */
export function readRecord(wire, tick, schema) {
  if (typeof wire === "number") return { slot: wire, type: "leave" };
  if (typeof wire[1] === "number") {
    const [slot, age, fromX, fromY, toX, toY] = wire;
    const to = [toX * EIGHTHS_PER_UNIT, toY * EIGHTHS_PER_UNIT];
    const speed = round(schema.kinds[0].speed * EIGHTHS_PER_UNIT);
    const segment = readMotion([WALK, age, fromX, fromY, ...to, speed, null, 0], tick);
    return { slot, type: "change", segment, fields: [] };
  }
  const [slot, motion, fields = [], id, kind, owned] = wire;
  const segment = motion && readMotion(motion, tick);
  if (id === undefined) return { slot, type: "change", segment, fields };
  return { slot, type: "enter", segment, fields, id, kind: schema.kinds[kind], owned: !!owned };
}

/**
 * @param {any[]} wire
 * @param {number} tick
 * @returns {Segment}
 */
function readMotion([type, age, fromX, fromY, x, y, speed, facing, teleport], tick) {
  const from = { x: fromX, y: fromY };
  const vector = { x, y };
  const facingRadians =
    facing === null ? headingRadians(type, from, vector) : facingToRadians(facing);
  return { type, start: tick - age, from, vector, speed, facingRadians, teleport: !!teleport };
}

/**
 * The fields of an entity after a record. Those that it has never received are null.
 * @param {Kind} kind
 * @param {any[]} wire
 * @param {Record<string, any>} [before] Left as it is.
 */
export function readFields(kind, wire, before) {
  const values = kind.fields.map(({ name }) => (before ? before[name] : null));
  for (let i = 0; i < wire.length; i += 2) {
    const [index, value] = [wire[i], wire[i + 1]];
    const field = kind.fields[index];
    values[index] =
      field.type === "list" ? readList(field, value, values[index]) : decode(field, value);
  }
  return Object.fromEntries(kind.fields.map(({ name }, index) => [name, values[index]]));
}

/**
 * @param {Field} field
 * @param {any[]} wire
 * @param {any[] | null} before
 */
function readList(field, [length, ...changes], before) {
  const item = itemOf(field);
  const items = Array.from({ length }, (_, index) => before?.[index] ?? zeroValue(item));
  for (let i = 0; i < changes.length; i += 2) items[changes[i]] = decode(item, changes[i + 1]);
  return items;
}
