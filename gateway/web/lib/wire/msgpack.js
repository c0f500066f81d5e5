// As much of msgpack as the sync stream uses: arrays, bin and unsigned integers.

import { atMost, Unreadable } from "./bits.js";
import { textOf } from "./fields.js";

const NESTING_MAX = 16;
const FIXMAP = 0x80;
const FIXARRAY = 0x90;
const FIXSTR = 0xa0;
const NIL = 0xc0;
const BIN8 = 0xc4;
const UINT8 = 0xcc;
const NEGATIVE_FIXINT = 0xe0;

/**
 * From `NIL` on: what each first byte stands for, the bytes of its number or count, and the bytes
 * that follow whatever the count.
 * @type {[form: string, countBytes: number, fixedBytes?: number][]}
 */
// biome-ignore format: This is a table.
const FORMATS = [
  ["other", 0], ["unused", 0], ["other", 0], ["other", 0],
  ["bin", 1], ["bin", 2], ["bin", 4],
  ["other", 1, 1], ["other", 2, 1], ["other", 4, 1],
  ["other", 0, 4], ["other", 0, 8],
  ["uint", 1], ["uint", 2], ["uint", 4], ["uint", 8],
  ["int", 1], ["int", 2], ["int", 4], ["int", 8],
  ["other", 0, 2], ["other", 0, 3], ["other", 0, 5], ["other", 0, 9], ["other", 0, 17],
  ["str", 1], ["str", 2], ["str", 4],
  ["array", 2], ["array", 4], ["map", 2], ["map", 4],
];

/** @typedef {number | Uint8Array | null | unknown[]} Unpacked */

class Unpacker {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get bytesLeft() {
    return this.#bytes.length - this.#at;
  }

  /**
   * @param {number} depth
   * @returns {Unpacked}
   */
  value(depth) {
    const first = this.#unsigned(1);
    if (first < FIXMAP) return first;
    if (first >= NEGATIVE_FIXINT) return null;
    if (first < FIXARRAY) return this.#body("map", first - FIXMAP, depth);
    if (first < FIXSTR) return this.#body("array", first - FIXARRAY, depth);
    if (first < NIL) return this.#body("str", first - FIXSTR, depth);
    const [form, countBytes, fixedBytes = 0] = FORMATS[first - NIL];
    const isNegative = form === "int" && this.#bytes[this.#at] >= 0x80;
    const count = this.#unsigned(countBytes) + fixedBytes;
    return isNegative ? null : this.#body(form, count, depth);
  }

  /**
   * @param {string} form
   * @param {number} count
   * @param {number} depth
   */
  #body(form, count, depth) {
    if (form === "uint" || form === "int") return count;
    if (form === "array") return this.#items(count, depth);
    if (form === "bin") return this.#take(count);
    if (form === "unused") throw new Unreadable("not msgpack");
    if (form === "map") this.#items(2 * count, depth);
    else if (form === "str") textOf(this.#take(count));
    else this.#take(count);
    return null;
  }

  /**
   * @param {number} count
   * @param {number} depth
   */
  #items(count, depth) {
    atMost(depth + 1, NESTING_MAX);
    return Array.from({ length: atMost(count, this.bytesLeft) }, () => this.value(depth + 1));
  }

  /** @param {number} count */
  #take(count) {
    this.#at += atMost(count, this.bytesLeft);
    return this.#bytes.subarray(this.#at - count, this.#at);
  }

  /** @param {number} count */
  #unsigned(count) {
    let number = 0;
    for (const end = this.#at + atMost(count, this.bytesLeft); this.#at < end; this.#at++) {
      number = number * 256 + this.#bytes[this.#at];
    }
    return number;
  }
}

/**
 * Any other value reads as null, since a later server may add items of any type.
 * @param {Uint8Array} bytes
 * @throws {Unreadable} Unless they are one whole value.
 */
export function unpack(bytes) {
  const unpacker = new Unpacker(bytes);
  const value = unpacker.value(0);
  atMost(unpacker.bytesLeft, 0);
  return value;
}

/** @param {(number | Uint8Array)[]} items 15 at most. Each number and length is below 2³². */
export function pack(items) {
  const bytes = [FIXARRAY + items.length];
  for (const item of items) {
    const isBin = item instanceof Uint8Array;
    const number = isBin ? item.length : item;
    const doublings = number < 2 ** 8 ? 0 : number < 2 ** 16 ? 1 : 2;
    if (isBin || number >= FIXMAP) bytes.push((isBin ? BIN8 : UINT8) + doublings);
    for (let shift = (8 << doublings) - 8; shift >= 0; shift -= 8) bytes.push(number >>> shift);
    if (isBin) bytes.push(...item);
  }
  return Uint8Array.from(bytes);
}
