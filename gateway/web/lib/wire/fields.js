// Values as bits, as protocol/values/fields.c has them.

/** @import { BitReader, BitWriter } from "./bits.js" */
/** @import { Field, Kind } from "./schema.js" */

import { atMost, bitWidth, Unreadable } from "./bits.js";
import { round } from "./numbers.js";
import { DEFAULT_MAX, DEFAULT_MIN } from "./schema.js";
import { itemOf, stepsPerUnit, zeroValue } from "./values.js";

const STEPS_ORDER = 5;
const ENTITY_ID_ORDER = 7;
const WORD_BITS = 32;

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * What a record says of each of its kind's fields. An absent field is undefined, and so is an
 * absent item of a list.
 * @typedef {any[]} FieldChanges
 */

/** @param {BitReader} reader */
export function readEntityId(reader) {
  return atMost(reader.varying(ENTITY_ID_ORDER), Number.MAX_SAFE_INTEGER);
}

/** @param {Uint8Array} bytes */
export function textOf(bytes) {
  try {
    if (!bytes.includes(0)) return utf8.decode(bytes);
  } catch {
    // It is refused below.
  }
  throw new Unreadable("a string is not valid UTF-8");
}

/**
 * A range may span 2⁵⁴, which is more than a double counts exactly. So its width is worked out
 * with a BigInt, and its words are added to `low` one at a time.
 * @param {BitReader} reader
 * @param {number} low
 * @param {number} high
 */
function readWithin(reader, low, high) {
  if (high - low < 2 ** WORD_BITS) return low + reader.bits(bitWidth(high - low));
  const upperBits = bitWidth(Number((BigInt(high) - BigInt(low)) >> BigInt(WORD_BITS)));
  return low + reader.bits(WORD_BITS) + reader.bits(upperBits) * 2 ** WORD_BITS;
}

/** @param {Field} field */
const hasDefaultRange = ({ min, max }) => min === DEFAULT_MIN && max === DEFAULT_MAX;

/**
 * @param {BitReader} reader
 * @param {Field} field
 */
function readNumber(reader, field) {
  const scale = stepsPerUnit(field);
  const [low, high] = [round(field.min * scale), round(field.max * scale)];
  const steps = hasDefaultRange(field) ? reader.signed(STEPS_ORDER) : readWithin(reader, low, high);
  if (steps < low || steps > high) throw new Unreadable(`${field.name} is outside its range`);
  return steps / scale;
}

/** @type {(reader: BitReader, field: Field) => number} */
const readLength = (reader, { maxLength }) => atMost(reader.bits(bitWidth(maxLength)), maxLength);

/**
 * @param {BitReader} reader
 * @param {Field} field
 */
function readBytes(reader, field) {
  return new Uint8Array(readLength(reader, field)).map(() => reader.bits(8));
}

/**
 * @param {BitReader} reader
 * @param {Field} field
 */
function readMembers(reader, { members }) {
  return Object.fromEntries(members.map((member) => [member.name, readValue(reader, member)]));
}

/**
 * @param {BitReader} reader
 * @param {Field} field
 * @param {boolean} nested
 */
function readList(reader, field, nested) {
  const item = itemOf(field);
  return Array.from({ length: readLength(reader, field) }, () => {
    if (reader.flag()) return readValue(reader, item);
    if (nested) throw new Unreadable(`${field.name} lacks an item`);
    return undefined;
  });
}

/**
 * @param {BitReader} reader
 * @param {Field} field
 * @param {boolean} [nested] Only a list that is an entity's field itself may leave items out.
 * @returns {any}
 */
export function readValue(reader, field, nested = true) {
  switch (field.type) {
    case "bool":
      return reader.flag();
    case "int":
    case "number":
      return readNumber(reader, field);
    case "string":
      return textOf(readBytes(reader, field));
    case "bytes":
      return readBytes(reader, field);
    case "entity":
      return readEntityId(reader);
    case "list":
      return readList(reader, field, nested);
    case "struct":
      return readMembers(reader, field);
    default:
      return null;
  }
}

/**
 * A BigInt, since a range may span more than a double counts exactly.
 * @param {Field} field
 * @param {number} number
 */
export const stepsOf = (field, number) => BigInt(round(number * stepsPerUnit(field)));

/**
 * @param {BitWriter} writer
 * @param {Field} field
 * @param {any} value It fits the field.
 * @returns {void}
 */
export function writeValue(writer, field, value) {
  switch (field.type) {
    case "bool":
      return writer.bits(Number(value), 1);
    case "int":
    case "number": {
      const [steps, low, high] = [value, field.min, field.max].map((each) => stepsOf(field, each));
      if (hasDefaultRange(field)) return writer.signed(steps, STEPS_ORDER);
      return writer.bits(steps - low, high > low ? (high - low).toString(2).length : 0);
    }
    case "string":
    case "bytes": {
      const bytes = field.type === "string" ? new TextEncoder().encode(value) : value;
      writer.bits(bytes.length, bitWidth(field.maxLength));
      for (const byte of bytes) writer.bits(byte, 8);
      return;
    }
    case "entity":
      return writer.varying(value, ENTITY_ID_ORDER);
    case "list":
      writer.bits(value.length, bitWidth(field.maxLength));
      for (const item of value) {
        writer.flag(true);
        writeValue(writer, itemOf(field), item);
      }
      return;
    default:
      for (const member of field.members) writeValue(writer, member, value[member.name]);
  }
}

/**
 * @param {BitReader} reader
 * @param {Kind} kind
 * @param {number[]} sizesBits Gets what each has taken.
 * @returns {FieldChanges}
 */
export function readFields(reader, kind, sizesBits) {
  return kind.fields.map((field) => {
    const isPresent = reader.flag();
    const { bitsLeft } = reader;
    const value = isPresent ? readValue(reader, field, false) : undefined;
    sizesBits.push(bitsLeft - reader.bitsLeft);
    return value;
  });
}

/**
 * The fields of an entity after a record. Those that it has never received are null.
 * @param {Kind} kind
 * @param {FieldChanges} changes
 * @param {Record<string, any>} [before] Left as it is.
 */
export function mergeFields(kind, changes, before) {
  const entries = kind.fields.map((field, index) => {
    const [held, change] = [before ? before[field.name] : null, changes[index]];
    if (field.type !== "list" || !change) return [field.name, change ?? held];
    /** @type {(item: object | undefined, at: number) => object} */
    const merge = (item, at) => item ?? held?.[at] ?? zeroValue(itemOf(field));
    return [field.name, change.map(merge)];
  });
  return Object.fromEntries(entries);
}
