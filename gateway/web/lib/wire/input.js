// Input as numbered changes, as protocol/sync/input.c reads them.

/** @import { Field } from "./schema.js" */

import { BitWriter } from "./bits.js";
import { stepsOf, writeValue } from "./fields.js";
import { pack } from "./msgpack.js";
import { sameValue, zeroValue } from "./values.js";

const INPUT = 13;
const NEAR_ORDER = 3;
const CHANGES_MAX = 64;

/** A message takes no further change once it would pass this. */
const BACKLOG_BYTES_MAX = 400;

/**
 * @typedef {object} InputChange
 * @property {number} number
 * @property {number} commandsBefore
 * @property {number} tick At which the game should get it.
 * @property {Record<string, any>} value
 */

/** @param {(writer: BitWriter) => void} write */
function bitsOf(write) {
  const writer = new BitWriter();
  write(writer);
  return writer.sizeBits;
}

/**
 * @param {BitWriter} writer
 * @param {Field} field
 * @param {any} before
 * @param {any} value
 */
function writeMember(writer, field, before, value) {
  if (!writer.flag(!sameValue(before, value)) || field.type === "bool") return;
  if (field.type === "int" || field.type === "number") {
    const away = stepsOf(field, value) - stepsOf(field, before);
    const isNear =
      bitsOf((counter) => counter.signed(away, NEAR_ORDER)) <
      bitsOf((counter) => writeValue(counter, field, value));
    if (writer.flag(isNear)) return writer.signed(away, NEAR_ORDER);
  }
  writeValue(writer, field, value);
}

/**
 * @param {Field} input
 * @param {InputChange[]} changes One at least, with consecutive numbers.
 * @param {boolean} hasTicks
 * @returns {{packet: Uint8Array<ArrayBuffer>, count: number}} With as many as fit.
 */
export function inputPacket(input, changes, hasTicks) {
  const writer = new BitWriter();
  let count = 0;
  for (const { tick, value } of changes.slice(0, CHANGES_MAX)) {
    const checkpoint = writer.sizeBits;
    const before = count ? changes[count - 1].value : zeroValue(input);
    writer.flag(true);
    if (count && hasTicks) writer.varying((tick - changes[count - 1].tick) >>> 0, 0);
    for (const each of input.members)
      writeMember(writer, each, before[each.name], value[each.name]);
    if (count && writer.sizeBits > 8 * BACKLOG_BYTES_MAX) {
      writer.cutTo(checkpoint);
      break;
    }
    count++;
  }
  const items = [INPUT, changes[0].number, changes[count - 1].commandsBefore, writer.finish()];
  return { packet: pack(hasTicks ? [...items, changes[0].tick >>> 0] : items), count };
}

/**
 * The most that a change to this value can take.
 * @param {Field} input
 * @param {object} value
 */
export function inputSizeBytes(input, value) {
  const valueBits = bitsOf((counter) => writeValue(counter, input, value));
  return Math.ceil((1 + 2 * input.members.length + valueBits) / 8);
}

/** @param {any} value */
const hasItems = (value) => typeof value === "object" && !(value instanceof Uint8Array);

/** @param {any} value */
const isZero = (value) => !(value instanceof Uint8Array ? value.length : value);

/**
 * Whether going straight from `first` to `last` would hide a press or a release. Such a `middle`
 * gets a tick of its own, on the server and in prediction alike.
 * @param {any} first
 * @param {any} middle
 * @param {any} last
 * @returns {boolean}
 */
export function hasBlip(first, middle, last) {
  if (![first, middle, last].some(hasItems)) {
    return isZero(first) !== isZero(middle) && isZero(last) !== isZero(middle);
  }
  const keys = Object.keys({ ...first, ...middle });
  return keys.some((key) => hasBlip(first?.[key], middle?.[key], last?.[key]));
}

/**
 * Whether some member leaves zero or returns to it.
 * @param {object} before
 * @param {object} after
 */
export const hasEdge = (before, after) => hasBlip(before, after, before);
