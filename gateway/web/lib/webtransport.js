// One WebTransport session: datagrams, and one stream.

/** @import { Bytes, Offer } from "./wire/handover.js" */

/** Input and acks that have waited this long have successors. */
const DATAGRAM_AGE_MS_MAX = 100;
const UNSENT_DATAGRAMS_MAX = 32;

/** By default a browser keeps about one, so a slow frame would look like loss. */
const UNREAD_DATAGRAMS_MAX = 256;

/** @typedef {new (url: string, options: WebTransportOptions) => WebTransport} TransportClass */

/**
 * @typedef {object} SessionHandlers
 * @property {(bytes: Bytes) => void} onstream
 * @property {(bytes: Bytes) => void} ondatagram
 * @property {() => void} onclose Also if it never opened. Nothing is called after `close`.
 */

export class WebTransportSession {
  /** @type {WebTransport | null} */
  #transport = null;
  /** @type {{stream: WritableStreamDefaultWriter, datagrams: WritableStreamDefaultWriter} | null} */
  #writers = null;
  #unsentDatagrams = 0;
  #closed = false;

  /**
   * @param {TransportClass} Transport
   * @param {string} socketUrl
   * @param {Offer} offer
   * @param {SessionHandlers} handlers
   */
  constructor(Transport, socketUrl, offer, handlers) {
    // However it ends, the WebSocket takes over, so the cause is of no use.
    this.#run(Transport, socketUrl, offer, handlers)
      .catch(ignore)
      .then(() => this.#closed || handlers.onclose());
  }

  /** @param {Bytes} bytes */
  writeStream(bytes) {
    this.#writers?.stream.write(bytes).catch(ignore);
  }

  /** @param {Bytes} bytes */
  writeDatagram(bytes) {
    if (!this.#writers || this.#unsentDatagrams >= UNSENT_DATAGRAMS_MAX) return;
    this.#unsentDatagrams++;
    const settle = () => this.#unsentDatagrams--;
    this.#writers.datagrams.write(bytes).then(settle, settle);
  }

  close() {
    this.#closed = true;
    this.#writers = null;
    try {
      this.#transport?.close();
    } catch {
      // Firefox throws while it is still connecting.
    }
  }

  /**
   * @param {TransportClass} Transport
   * @param {string} socketUrl
   * @param {Offer} offer
   * @param {SessionHandlers} handlers
   */
  async #run(Transport, socketUrl, { path, port, sha256 }, handlers) {
    const { protocol, hostname, port: socketPort } = new URL(socketUrl);
    const url = `https://${hostname}:${port ?? (socketPort || (protocol === "ws:" ? 80 : 443))}`;
    const value = Uint8Array.from(sha256?.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
    const pinned = sha256 ? { serverCertificateHashes: [{ algorithm: "sha-256", value }] } : {};
    const transport = new Transport(url + path, { congestionControl: "low-latency", ...pinned });
    this.#transport = transport;
    transport.closed.catch(ignore);
    await transport.ready;
    const stream = await transport.createBidirectionalStream();
    if (this.#closed) return;

    // The drafts that browsers follow differ in these names.
    const datagrams = Object.assign(/** @type {any} */ (transport.datagrams), {
      outgoingMaxAge: DATAGRAM_AGE_MS_MAX,
      outgoingHighWaterMark: UNSENT_DATAGRAMS_MAX,
      outgoingMaxBufferedDatagrams: UNSENT_DATAGRAMS_MAX,
      incomingHighWaterMark: UNREAD_DATAGRAMS_MAX,
      incomingMaxBufferedDatagrams: UNREAD_DATAGRAMS_MAX,
    });
    this.#writers = {
      stream: stream.writable.getWriter(),
      datagrams: (datagrams.createWritable?.() ?? datagrams.writable).getWriter(),
    };
    await Promise.race([
      this.#readAll(stream.readable, handlers.onstream),
      this.#readAll(datagrams.readable, handlers.ondatagram),
    ]);
  }

  /**
   * @param {ReadableStream} readable
   * @param {(bytes: Bytes) => void} handle
   */
  async #readAll(readable, handle) {
    const reader = readable.getReader();
    for (;;) {
      const { done, value } = await reader.read();
      if (done || this.#closed) return;
      handle(value);
    }
  }
}

function ignore() {}
