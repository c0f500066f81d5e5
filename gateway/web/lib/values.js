// Values between the program and the wire. A struct is an object here and an array there; bytes
// are a Uint8Array here and base64 there.
//
// Member names come from the game, so objects are made with Object.fromEntries and read through
// their own keys. "__proto__" and "constructor" are then names like any other.

/** @import { Field } from "./schema.js" */

import { clamp } from "./numbers.js";

const utf8 = new TextEncoder();

/** @param {string} text */
export function utf8Bytes(text) {
  return utf8.encode(text).length;
}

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
      return clamp(0, field.min, field.max);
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
 * @param {Field} field
 * @param {any} wire
 * @returns {any}
 */
export function decode(field, wire) {
  switch (field.type) {
    case "bytes":
      return fromBase64(wire);
    case "struct":
      return decodeStruct(field.members, wire);
    case "list":
      return wire.map((/** @type {any} */ item) => decodeStruct(field.members, item));
    default:
      return wire;
  }
}

/**
 * @param {Field[]} members
 * @param {any[]} wire
 */
export function decodeStruct(members, wire) {
  return Object.fromEntries(members.map((member, i) => [member.name, decode(member, wire[i])]));
}

/**
 * Checks a value as the server will.
 * @param {Field} field
 * @param {any} value
 * @returns {any} Its form on the wire.
 * @throws {TypeError} Names the member at fault.
 */
export function encode(field, value, path = field.name) {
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
      demand(Number.isInteger(value), "an integer");
      demand(value >= min && value <= max, `from ${min} to ${max}`);
      return value;
    case "number":
      demand(Number.isFinite(value), "a finite number");
      demand(value >= min && value <= max, `from ${min} to ${max}`);
      return value;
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
      return encodeStruct(field.members, value, path);
    case "list":
      demand(Array.isArray(value), "an array");
      demand(value.length <= maxLength, `${maxLength} items at most`);
      return Array.from(value, (item, i) => encodeStruct(field.members, item, `${path}[${i}]`));
    default:
      demand(value === null || value === undefined, "left out");
      return null;
  }
}

/**
 * @param {Field[]} members
 * @param {any} value An object, or an array in the members' order.
 * @param {string} path
 */
function encodeStruct(members, value, path) {
  value ??= {};
  if (typeof value !== "object") throw new TypeError(`${path} must be an object or an array`);
  return members.map((member, i) => {
    const given = Array.isArray(value) ? value[i] : memberOf(value, member.name);
    const fallback = member.optional ? zeroValue(member) : null;
    return encode(member, given ?? fallback, `${path}.${member.name}`);
  });
}

/**
 * Like the server, takes a key in either letter case.
 * @param {Record<string, unknown>} object
 * @param {string} name
 */
function memberOf(object, name) {
  if (Object.hasOwn(object, name)) return object[name];
  return Object.entries(object).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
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
