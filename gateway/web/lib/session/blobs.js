const BLOB_BYTES_MAX = 16 * 1024 * 1024;

/** Joins the pieces of a blob. They come in order, one blob at a time. */
export class BlobReader {
  #bytes = new Uint8Array();
  #filledBytes = 0;

  /**
   * @param {number} totalBytes
   * @param {number} offset
   * @param {Uint8Array} piece
   * @returns {Uint8Array | null} The blob, once it is whole.
   */
  add(totalBytes, offset, piece) {
    if (totalBytes > BLOB_BYTES_MAX) throw new RangeError("a blob is over 16 MiB");
    if (offset === 0) this.#bytes = new Uint8Array(totalBytes);
    else if (offset !== this.#filledBytes) throw new RangeError("a blob has a gap");
    this.#bytes.set(piece, offset);
    this.#filledBytes = offset + piece.length;
    if (this.#filledBytes < totalBytes) return null;

    const whole = this.#bytes;
    this.#bytes = new Uint8Array();
    return whole;
  }
}
