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
