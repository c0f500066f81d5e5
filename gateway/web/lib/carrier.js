// Carries a session's frames on a WebSocket, and on WebTransport for as long as that works.
//
//     WebSocket ──ask──▶ offered ──the gateway moves──▶ WebTransport
//         ▲                 │                                │
//         └─────────────────┴────── either side moves back ──┘
//
// The WebSocket stays open throughout. It is the gateway that notices when UDP is cut, because a
// hidden tab's timers hardly run.

/** @import { Carrier, Frame } from "./session/link.js" */
/** @import { SocketOptions } from "./websocket.js" */
/** @import { Bytes, Notice, Offer } from "./wire/handover.js" */

import { webSocketCarrier } from "./websocket.js";
import { WebTransportSession } from "./webtransport.js";
import { ASK_NOTICE, join, MOVE_NOTICE, readNotice, Stream } from "./wire/handover.js";

/** The handshake would compete with the login and the first view for a slow link. */
const FIRST_ASK_MS = 500;
const HANDSHAKE_MS_MAX = 10_000;
const SILENCE_MS_MAX = 4000;
const RETRY_MS_MIN = 1000;

/** UDP that has worked will probably work again. Where it never has, it is probably blocked. */
const RETRY_MS_MAX = 8000;
const BLOCKED_RETRY_MS_MAX = 60_000;

const INPUT_TYPE = 13;

/**
 * @typedef {object} CarrierOptions
 * @property {(new (url: string, options: any) => any) | null} [WebTransport] In place of the
 *   global one. Null keeps to the WebSocket.
 */

/** @typedef {{onopen(): void, onframe(frame: Frame): void, onclose(): void}} Handlers */

/** @implements {Carrier} */
export class MovingCarrier {
  #socket;
  #socketUrl = "";
  #handlers;
  #Transport;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #hasHeard = false;
  #failures = 0;
  #hasWorked = false;
  /** A datagram starts with this count, so one that crosses a `transfer` is dropped. */
  #transfers = 0;

  /** @type {WebTransportSession | null} From an offer until we move back. */
  #session = null;
  /** The last offer's, which outlasts its session: the gateway may yet send the rest. */
  #stream = new Stream();
  #datagrams = 0;
  /** @type {number | null} */
  #movedAt = null;
  /** @type {Bytes | null} The newest input, if it has gone only as a datagram. */
  #unstreamedInput = null;

  /**
   * @param {string | URL} url
   * @param {Handlers} handlers
   * @param {SocketOptions & CarrierOptions} options
   */
  constructor(url, handlers, { WebSocket, WebTransport = globalThis.WebTransport }) {
    this.#handlers = handlers;
    this.#Transport = WebTransport;
    const onopen = (/** @type {string} */ socketUrl) => {
      this.#socketUrl = socketUrl;
      handlers.onopen();
    };
    const onclose = () => {
      this.#endSession();
      handlers.onclose();
    };
    this.#socket = webSocketCarrier(url, { onopen, onframe: this.#onSocket, onclose }, WebSocket);
  }

  /** @returns {"websocket" | "webtransport"} */
  get transport() {
    return this.#movedAt === null ? "websocket" : "webtransport";
  }

  open() {
    this.#hasHeard = false;
    this.#transfers = this.#failures = 0;
    this.#socket.open();
  }

  /** @param {Frame} frame */
  write(frame) {
    const session = this.#session;
    if (!session || this.#movedAt === null) return this.#socket.write(frame);
    if (typeof frame !== "string") {
      if (frame[1] === INPUT_TYPE) this.#unstreamedInput = frame;
      return session.writeDatagram(join([this.#transfers], frame));
    }
    // A command must not overtake the input that came before it.
    const input = this.#unstreamedInput ? this.#stream.write(this.#unstreamedInput) : [];
    this.#unstreamedInput = null;
    session.writeStream(join(input, this.#stream.write(frame)));
  }

  /** @param {boolean} leaving */
  close(leaving) {
    this.#moveBack();
    clearTimeout(this.#timer);
    this.#stream = new Stream();
    this.#socket.close(leaving);
  }

  /** @param {Frame} frame */
  #onSocket = (frame) => {
    if (!this.#hasHeard && this.#Transport) this.#askAfter(FIRST_ASK_MS);
    this.#hasHeard = true;
    const notice = readNotice(frame);
    if (notice) this.#onNotice(notice);
    else this.#deliver(frame);
  };

  /** @param {Frame} frame */
  #deliver(frame) {
    if (typeof frame === "string" && frame.startsWith('["transfer"')) {
      this.#transfers = (this.#transfers + 1) % 256;
      this.#unstreamedInput = null;
    }
    this.#handlers.onframe(frame);
  }

  /** @param {Notice} notice */
  #onNotice(notice) {
    if (notice.type === "offer") return this.#connect(notice.offer);
    if (notice.type === "move") return this.#move();
    this.#moveBack();
    this.#stream.receive(notice.bytes, notice.offset);
    this.#readStream();
  }

  /** @param {number} delayMs */
  #askAfter(delayMs) {
    this.#timer = setTimeout(() => this.#socket.write(ASK_NOTICE), delayMs);
  }

  /** @param {Offer} offer */
  #connect(offer) {
    if (!this.#Transport || this.#session) return;
    this.#stream = new Stream();
    this.#datagrams = 0;
    this.#timer = setTimeout(this.#moveBack, HANDSHAKE_MS_MAX);
    // A closing page loses what its stream has not sent, while its WebSocket is flushed.
    globalThis.addEventListener?.("pagehide", this.#moveBack);
    this.#session = new WebTransportSession(this.#Transport, this.#socketUrl, offer, {
      onstream: (bytes) => {
        this.#stream.receive(bytes);
        if (this.#movedAt !== null) this.#readStream();
      },
      ondatagram: (bytes) => this.#onDatagram(bytes),
      onclose: this.#moveBack,
    });
  }

  /** @param {Bytes} bytes */
  #onDatagram(bytes) {
    // Datagrams work, so the gateway may move. The stream's first bytes tell it that.
    if (this.#datagrams++ === 0) this.#session?.writeStream(this.#stream.confirm());
    if (bytes.length > 1 && bytes[0] === this.#transfers) this.#handlers.onframe(bytes.subarray(1));
  }

  /** The gateway cannot tell if a browser acknowledges datagrams and keeps them from the page. */
  #expectDatagrams() {
    const before = this.#datagrams;
    const check = () => (this.#datagrams > before ? this.#expectDatagrams() : this.#moveBack());
    this.#timer = setTimeout(check, SILENCE_MS_MAX);
  }

  /** All that the gateway sent on the WebSocket has come, so the stream is next. */
  #move() {
    if (!this.#session) return;
    clearTimeout(this.#timer);
    this.#expectDatagrams();
    this.#socket.write(MOVE_NOTICE);
    this.#movedAt = performance.now();
    this.#hasWorked = true;
    this.#readStream();
  }

  #readStream() {
    // A frame may close the connection, which replaces the stream with an empty one.
    for (let frame = this.#stream.read(); frame !== null; frame = this.#stream.read()) {
      this.#deliver(frame);
    }
    if (this.#stream.owesConfirmation) this.#session?.writeStream(this.#stream.confirm());
  }

  #moveBack = () => {
    if (!this.#session) return;
    if (performance.now() - (this.#movedAt ?? Infinity) > RETRY_MS_MAX) this.#failures = 0;
    for (const notice of this.#stream.backNotices()) this.#socket.write(notice);
    if (this.#unstreamedInput) this.#socket.write(this.#unstreamedInput);
    this.#endSession();
    const delayMsMax = this.#hasWorked ? RETRY_MS_MAX : BLOCKED_RETRY_MS_MAX;
    this.#askAfter(Math.min(RETRY_MS_MIN * 2 ** this.#failures++, delayMsMax));
  };

  #endSession() {
    clearTimeout(this.#timer);
    globalThis.removeEventListener?.("pagehide", this.#moveBack);
    this.#session?.close();
    this.#session = this.#movedAt = this.#unstreamedInput = null;
  }
}
