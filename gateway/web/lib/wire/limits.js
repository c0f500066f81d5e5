// How large a message may be. These count bytes as the server and the C library do.

/** @import { Field } from "./schema.js" */

import { inputSizeBytes } from "./input.js";
import { utf8Bytes } from "./values.js";

const FRAME_BYTES_MAX = 16384;
const COMMAND_BYTES_MAX = 4096;
const INPUT_BYTES_MAX = 512;
const JOIN_BYTES_MAX = 4096;
export const SCHEMA_BYTES_MAX = 4 * 1024 * 1024;

/** A message is an array that starts with its type. */
const ENVELOPE_BYTES = 2;

/**
 * @param {string} op
 * @param {unknown} wire The gateway passes it on as it is, with bytes still in base64.
 * @param {boolean} [isCall] Its mark takes a byte.
 * @throws {TypeError}
 */
export function checkCommandSize(op, wire, isCall = false) {
  check(
    op,
    ENVELOPE_BYTES + packedBytes(op) + packedBytes(wire) + Number(isCall),
    COMMAND_BYTES_MAX,
  );
}

/**
 * @param {Field} field
 * @param {object} input
 * @throws {TypeError}
 */
export function checkInputSize(field, input) {
  check("input", inputSizeBytes(field, input), INPUT_BYTES_MAX);
}

/**
 * @param {unknown[]} wire Measured as JSON, which is how C is given them.
 * @throws {TypeError}
 */
export function checkJoinSize(wire) {
  check("join", utf8Bytes(JSON.stringify(wire)), JOIN_BYTES_MAX);
}

/**
 * @param {string} frame
 * @throws {TypeError}
 */
export function checkFrameSize(frame) {
  check(`${frame.match(/[^|]+/)} as JSON`, utf8Bytes(frame), FRAME_BYTES_MAX);
}

/**
 * @param {string} what
 * @param {number} bytes
 * @param {number} bytesMax
 */
function check(what, bytes, bytesMax) {
  if (bytes > bytesMax) throw new TypeError(`${what} takes ${bytes} bytes, over ${bytesMax}`);
}

/**
 * @param {any} wire
 * @returns {number}
 */
function packedBytes(wire) {
  if (typeof wire === "number") return numberBytes(wire);
  if (typeof wire === "string") {
    const length = utf8Bytes(wire);
    return length + (length < 32 ? 1 : 1 + widthBytes(length));
  }
  if (!Array.isArray(wire)) return 1;
  const header = wire.length < 16 ? 1 : 1 + Math.max(widthBytes(wire.length), 2);
  return wire.reduce((sum, item) => sum + packedBytes(item), header);
}

/** @param {number} number */
function numberBytes(number) {
  if (!Number.isSafeInteger(number)) return Math.fround(number) === number ? 5 : 9;
  if (number >= -32 && number < 128) return 1;
  return 1 + widthBytes(number < 0 ? -2 * number - 1 : number);
}

/** @param {number} unsigned */
function widthBytes(unsigned) {
  return [1, 2, 4].find((width) => unsigned < 256 ** width) ?? 8;
}
