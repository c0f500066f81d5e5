// Values between the program and the wire. A struct is an object here and an array there; bytes
// are a Uint8Array here and base64 there.
//
// Member names come from the game, so objects are made with Object.fromEntries and read with
// care for what every object inherits. "__proto__" and "constructor" are then names like any other.

/** @import { Field } from "./schema.js" */

import { clamp, round } from "./numbers.js";

const utf8 = new TextEncoder();

/** @param {string} text */
export function utf8Bytes(text) {
  return utf8.encode(text).length;
}

/** @type {(list: Field) => Field} */
export const itemOf = (list) => list.item ?? { ...list, type: "struct" };

/** @type {(field: Field) => number} */
export const stepsPerUnit = ({ type, step }) => (type === "int" ? 1 : 1 / step);

/**
 * What a field holds before anything sets it.
 * @param {Field} field
 * @returns {any}
 */
export function zeroValue(field) {
  switch (field.type) {
    case "bool":
      return false;
    case "int":
    case "number":
      return onStep(field, clamp(0, field.min, field.max));
    case "string":
      return "";
    case "bytes":
      return new Uint8Array();
    case "entity":
      return 0;
    case "struct":
      return Object.fromEntries(field.members.map((member) => [member.name, zeroValue(member)]));
    case "list":
      return [];
    default:
      return null;
  }
}

/**
 * The nearest number that the field can hold, by the server's own arithmetic.
 * @param {Field} field
 * @param {number} number
 */
function onStep(field, number) {
  const scale = stepsPerUnit(field);
  return round(number * scale) / scale + 0; // The sum turns -0 into 0.
}

/**
 * @param {Field} field
 * @param {any} wire
 * @returns {any}
 */
export function decode(field, wire) {
  switch (field.type) {
    case "bytes":
      return fromBase64(wire);
    case "struct":
      return Object.fromEntries(field.members.map((each, i) => [each.name, decode(each, wire[i])]));
    case "list":
      return wire.map((/** @type {any} */ item) => decode(itemOf(field), item));
    default:
      return wire;
  }
}

/**
 * Checks a value as the server will.
 * @param {Field} field
 * @param {any} value
 * @param {{clamps?: boolean, path?: string}} [options] With `clamps`, a number outside its range
 *   becomes the nearer end.
 * @returns {any} Its form on the wire.
 * @throws {TypeError} Names the member at fault.
 */
export function encode(field, value, { clamps = false, path = field.name } = {}) {
  const { type, min, max, maxLength } = field;
  /** @type {(fits: boolean, expected: string) => void} */
  const demand = (fits, expected) => {
    if (!fits) throw new TypeError(`${path} must be ${expected}`);
  };
  switch (type) {
    case "bool":
      demand(typeof value === "boolean", "true or false");
      return value;
    case "int":
    case "number": {
      demand(type === "number" || Number.isInteger(value), "an integer");
      demand(Number.isFinite(value), "a finite number");
      // The ends are on steps too, so that whatever the server sent may be sent back.
      const number = onStep(field, clamps ? clamp(value, min, max) : value);
      demand(number >= onStep(field, min) && number <= onStep(field, max), `from ${min} to ${max}`);
      return number;
    }
    case "string":
      demand(typeof value === "string", "a string");
      demand(isWireText(value), "valid Unicode without NUL");
      demand(utf8Bytes(value) <= maxLength, `${maxLength} bytes at most`);
      return value;
    case "bytes":
      demand(value instanceof Uint8Array, "a Uint8Array");
      demand(value.length <= maxLength, `${maxLength} bytes at most`);
      return btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join(""));
    case "entity":
      demand(Number.isSafeInteger(value) && value >= 0, "an entity's id, or 0");
      return value;
    case "struct":
      // An object or a Map, or any array in the members' order.
      value = value instanceof Map ? Object.fromEntries(value) : (value ?? {});
      demand(typeof value === "object", "an object or an array");
      return field.members.map((member, i) => {
        const inOrder = Array.isArray(value) || ArrayBuffer.isView(value);
        const given = inOrder ? /** @type {any} */ (value)[i] : memberOf(value, member.name);
        const fallback = member.optional ? zeroValue(member) : null;
        return encode(member, given ?? fallback, { clamps, path: `${path}.${member.name}` });
      });
    case "list":
      demand(Array.isArray(value), "an array");
      demand(value.length <= maxLength, `${maxLength} items at most`);
      return Array.from(value, (item, i) =>
        encode(itemOf(field), item, { clamps, path: `${path}[${i}]` }),
      );
    default:
      demand(value === null || value === undefined, "left out");
      return null;
  }
}

/**
 * Like the server, takes a key in either letter case. A getter of the object's class counts too.
 * @param {Record<string, unknown>} object
 * @param {string} name
 */
function memberOf(object, name) {
  /** @type {(key: string) => unknown} */
  const read = (key) =>
    key in Object.prototype && !Object.hasOwn(object, key) ? undefined : object[key];
  const exact = read(name);
  if (exact !== undefined) return exact;
  const folded = name.toLowerCase();
  for (let at = object; at && at !== Object.prototype; at = Object.getPrototypeOf(at)) {
    const key = Object.getOwnPropertyNames(at).find((each) => each.toLowerCase() === folded);
    if (key !== undefined) return read(key);
  }
  return undefined;
}

/** @param {string} text */
export function isWireText(text) {
  return !text.includes("\0") && !/\p{Surrogate}/u.test(text);
}

/** @param {string} text */
export function fromBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

/**
 * Compares two values of one field.
 * @param {any} a
 * @param {any} b
 * @returns {boolean}
 */
export function sameValue(a, b) {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object") return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameValue(a[key], b[key]));
}

/**
 * The value as the server would hold it.
 * @param {Field} field
 * @param {unknown} value
 * @param {{clamps?: boolean}} [options]
 * @throws {TypeError}
 */
export const conform = (field, value, options) => decode(field, encode(field, value, options));
