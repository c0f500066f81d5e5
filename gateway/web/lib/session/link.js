/** @import { Schema } from "../wire/schema.js" */

import { readFrame } from "../wire/frames.js";
import { SCHEMA_BYTES_MAX } from "../wire/limits.js";
import { readPacket } from "../wire/packets.js";
import { Watchdog } from "./retry.js";

/**
 * Text is a message of the command stream, and must arrive in order. Bytes are a packet of the sync
 * stream, and may be lost or overtaken.
 * @typedef {string | Uint8Array<ArrayBuffer>} Frame
 */

/**
 * What moves frames. It reports back through the session's `opened`,
 * `receive` and `disconnected`.
 * @typedef {object} Carrier
 * @property {"websocket" | "webtransport"} [transport]
 * @property {() => void} open
 * @property {(frame: Frame) => void} write
 * @property {(leaving: boolean) => void} close Unless leaving, the player must stay resumable.
 */

/** The way to the server, through one connection after another. It counts bytes and silence. */
export class Link {
  watchdog = new Watchdog();
  receivedBytes = 0;
  sentBytes = 0;

  #carrier;
  #schemaBytes = SCHEMA_BYTES_MAX;
  #openAt = -Infinity;

  /** @param {Carrier} carrier */
  constructor(carrier) {
    this.#carrier = carrier;
  }

  /** @param {number} now */
  openIfDue(now) {
    if (now < this.#openAt) return;
    this.#openAt = Infinity;
    this.watchdog.arm(now);
    this.#carrier.open();
  }

  /**
   * The schema comes as one message, so a large one looks like silence.
   * @param {number} now
   */
  awaitSchema(now) {
    this.watchdog.arm(now, this.#schemaBytes);
  }

  /**
   * @param {Frame} data
   * @param {Schema | null} schema
   * @param {number} now
   */
  read(data, schema, now) {
    this.receivedBytes += data.length;
    this.watchdog.hear(now);
    if (typeof data !== "string") return readPacket(data, schema);
    const message = readFrame(data, schema);
    if (message?.type === "schema") this.#schemaBytes = data.length;
    return message;
  }

  /** @param {Frame} frame */
  write = (frame) => {
    this.sentBytes += frame.length;
    this.#carrier.write(frame);
  };

  /**
   * Writes a frame after which the server must not be silent.
   * @param {string} frame
   * @param {number} now
   */
  request(frame, now) {
    this.watchdog.arm(now);
    this.write(frame);
  }

  /** @param {number} reopenAt Infinity closes it for good. */
  close(reopenAt) {
    this.#carrier.close(reopenAt === Infinity);
    this.watchdog.disarm();
    this.#openAt = reopenAt;
  }
}
