// Moves frames from the WebSocket to a WebTransport stream and back, so that each arrives once and
// in order. gateway/browser/handover.h has the other side, and a diagram.

const NOTICE_MARK = 0xc1;
const [ASK, OFFER, MOVE, BACK] = Array.from("aomb", (letter) => letter.charCodeAt(0));
const [TEXT, TEXT_PIECE, PACKET, CONFIRMATION] = [0, 1, 2, 3];
const RECORD_HEADER_BYTES = 3;
const BACK_BYTES_MAX = 8 * 1024;
const CONFIRM_EVERY_BYTES = 2 * 1024;

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/**
 * @typedef {object} Offer
 * @property {string} path
 * @property {number} [port] Without it, the WebSocket's.
 * @property {string} [sha256] Of a certificate that no authority has signed, in hex.
 */

/**
 * @typedef {{type: "offer", offer: Offer} | {type: "move"}
 *   | {type: "back", offset: number, bytes: Bytes}} Notice
 */

export const ASK_NOTICE = Uint8Array.of(NOTICE_MARK, ASK);
export const MOVE_NOTICE = Uint8Array.of(NOTICE_MARK, MOVE);

/**
 * @param {string | Bytes} frame
 * @returns {Notice | null} Null for any other frame.
 */
export function readNotice(frame) {
  if (typeof frame === "string" || frame[0] !== NOTICE_MARK) return null;
  const body = frame.subarray(2);
  if (frame[1] === OFFER)
    return { type: "offer", offer: JSON.parse(new TextDecoder().decode(body)) };
  if (frame[1] === BACK) return { type: "back", offset: readOffset(body), bytes: body.subarray(4) };
  return frame[1] === MOVE ? { type: "move" } : null;
}

/** Both directions of one stream. Offsets count its bytes, modulo 2³². */
export class Stream {
  /** @type {Bytes} */
  #unconfirmed = new Uint8Array();
  #confirmedOffset = 0;
  /** @type {Bytes} */
  #unread = new Uint8Array();
  #receivedOffset = 0;
  #reportedOffset = 0;
  #text = "";
  #decoder = new TextDecoder();
  #encoder = new TextEncoder();

  /**
   * @param {string | Bytes} frame
   * @returns {Bytes} What to write.
   */
  write(frame) {
    if (typeof frame !== "string") return this.#record(PACKET, frame);
    return this.#record(TEXT, this.#encoder.encode(frame));
  }

  get owesConfirmation() {
    return (this.#receivedOffset - this.#reportedOffset) >>> 0 >= CONFIRM_EVERY_BYTES;
  }

  /** @returns {Bytes} What to write. */
  confirm() {
    this.#reportedOffset = this.#receivedOffset;
    return this.#record(CONFIRMATION, offsetBytes(this.#receivedOffset));
  }

  /** @returns {Bytes[]} Notices with all that the gateway may not have read. One at least. */
  backNotices() {
    const count = Math.max(Math.ceil(this.#unconfirmed.length / BACK_BYTES_MAX), 1);
    return Array.from({ length: count }, (_, i) => {
      const start = i * BACK_BYTES_MAX;
      const piece = this.#unconfirmed.subarray(start, start + BACK_BYTES_MAX);
      return join([NOTICE_MARK, BACK, ...offsetBytes(this.#confirmedOffset + start)], piece);
    });
  }

  /**
   * @param {Bytes} bytes
   * @param {number} [offset] From a notice, whose bytes may have come before.
   */
  receive(bytes, offset = this.#receivedOffset) {
    const fresh = bytes.subarray((this.#receivedOffset - offset) >>> 0);
    this.#unread = join(this.#unread, fresh);
    this.#receivedOffset = (this.#receivedOffset + fresh.length) >>> 0;
  }

  /** @returns {string | Bytes | null} The next frame that is whole. */
  read() {
    for (;;) {
      const [kind, high, low] = this.#unread;
      const end = RECORD_HEADER_BYTES + ((high << 8) | low);
      if (this.#unread.length < end) return null;
      const body = this.#unread.subarray(RECORD_HEADER_BYTES, end);
      this.#unread = this.#unread.subarray(end);
      if (kind === PACKET) return body;
      if (kind === CONFIRMATION) this.#onConfirmation(readOffset(body));
      else this.#text += this.#decoder.decode(body, { stream: kind === TEXT_PIECE });
      if (kind !== TEXT) continue;
      const text = this.#text;
      this.#text = "";
      return text;
    }
  }

  /** @param {number} offset */
  #onConfirmation(offset) {
    this.#unconfirmed = this.#unconfirmed.subarray((offset - this.#confirmedOffset) >>> 0);
    this.#confirmedOffset = offset;
  }

  /**
   * @param {number} kind
   * @param {ArrayLike<number>} body
   */
  #record(kind, body) {
    const record = join([kind, body.length >> 8, body.length], body);
    this.#unconfirmed = join(this.#unconfirmed, record);
    return record;
  }
}

/**
 * @param {ArrayLike<number>} first
 * @param {ArrayLike<number>} second
 */
export function join(first, second) {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}

/** @param {Bytes} bytes */
function readOffset([a, b, c, d]) {
  return ((a << 24) | (b << 16) | (c << 8) | d) >>> 0;
}

/** @param {number} offset */
function offsetBytes(offset) {
  return Uint8Array.of(offset >>> 24, offset >>> 16, offset >>> 8, offset);
}
