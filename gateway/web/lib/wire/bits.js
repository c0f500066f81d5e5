// Bit streams, lowest bit first. docs/protocol.md has the notation.

/** A packet that breaks the protocol. It is dropped, as if the network had lost it. */
export class Unreadable extends Error {}

const BITS_AT_ONCE_MAX = 56;

/**
 * Passes `value` through.
 * @param {number} value
 * @param {number} max
 * @throws {Unreadable}
 */
export function atMost(value, max) {
  if (value > max) throw new Unreadable(`${value} is over ${max}`);
  return value;
}

/**
 * The count of bits that a number below 2³² needs.
 * @param {number} number
 */
export const bitWidth = (number) => 32 - Math.clz32(number);

/** Each method throws `Unreadable` past the end. Numbers are exact up to 2⁵³. */
export class BitReader {
  #bytes;
  #positionBits = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get bitsLeft() {
    return this.#bytes.length * 8 - this.#positionBits;
  }

  /** Whether only the zeros that fill the last byte are left. */
  get isAtEnd() {
    return this.bitsLeft < 8 && !(this.#bytes[this.#positionBits >> 3] >> (this.#positionBits & 7));
  }

  /** @param {number} count */
  bits(count) {
    atMost(count, Math.min(this.bitsLeft, BITS_AT_ONCE_MAX));
    let value = 0;
    // JavaScript shifts 32 bits at most, so the bytes are added up.
    for (let left = count, weight = 1; left > 0; ) {
      const skipped = this.#positionBits & 7;
      const taken = Math.min(8 - skipped, left);
      value += ((this.#bytes[this.#positionBits >> 3] >> skipped) & ((1 << taken) - 1)) * weight;
      weight *= 1 << taken;
      left -= taken;
      this.#positionBits += taken;
    }
    return value;
  }

  flag() {
    return this.bits(1) === 1;
  }

  /**
   * Exp-Golomb: values below 2^order take order + 1 bits, and each doubling two more.
   * @param {number} order
   */
  varying(order) {
    let lowBits = order;
    while (!this.flag()) lowBits++;
    return this.bits(lowBits) + (2 ** lowBits - 2 ** order);
  }

  /** @param {number} order */
  signed(order) {
    const folded = this.varying(order);
    return folded % 2 ? -(folded + 1) / 2 : folded / 2;
  }
}

export class BitWriter {
  /** @type {number[]} */
  #bits = [];

  get sizeBits() {
    return this.#bits.length;
  }

  /** @param {number} sizeBits Undoes what was written since it had this size. */
  cutTo(sizeBits) {
    this.#bits.length = sizeBits;
  }

  /**
   * @param {number | bigint} value
   * @param {number} count
   */
  bits(value, count) {
    const digits = value.toString(2).padStart(count, "0");
    for (let i = 1; i <= count; i++) this.#bits.push(Number(digits[digits.length - i]));
  }

  /** @param {boolean} isSet It is passed through. */
  flag(isSet) {
    this.#bits.push(Number(isSet));
    return isSet;
  }

  /**
   * @param {number | bigint} value
   * @param {number} order
   */
  varying(value, order) {
    const shifted = BigInt(value) + (1n << BigInt(order));
    const lowBits = shifted.toString(2).length - 1;
    this.bits(0, lowBits - order);
    this.flag(true);
    this.bits(shifted, lowBits);
  }

  /**
   * @param {number | bigint} value
   * @param {number} order
   */
  signed(value, order) {
    const doubled = 2n * BigInt(value);
    this.varying(doubled < 0n ? -doubled - 1n : doubled, order);
  }

  finish() {
    const bytes = new Uint8Array(Math.ceil(this.sizeBits / 8));
    for (const [i, bit] of this.#bits.entries()) bytes[i >> 3] |= bit << (i & 7);
    return bytes;
  }
}
