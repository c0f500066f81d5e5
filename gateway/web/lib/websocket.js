// Carries a session's frames over a WebSocket, one socket at a time.

import { readFrame } from "./wire/frames.js";

const SUBPROTOCOL = "freshet.v1";

/** The gateway ends the player on a normal close, and keeps it for a resume on any other. */
const CLOSE_LEAVING = 1000;
const CLOSE_RESUMABLE = 4000;

/**
 * @typedef {object} SocketOptions
 * @property {string | URL} [url] The gateway (ws://127.0.0.1:48888/).
 * @property {new (url: string, subprotocol: string) => any} [WebSocket] Where there is no global
 *   one, as in Node 20: that of the `ws` package.
 */

/**
 * @param {string | URL} url
 * @param {{onopen(): void, onmessage(event: {data: string}): void, onclose(): void}} handlers
 * @param {SocketOptions["WebSocket"]} Socket
 * @returns {import("./session/link.js").Carrier}
 */
export function webSocketCarrier(url, handlers, Socket = globalThis.WebSocket) {
  if (!Socket) throw new TypeError("There is no global WebSocket: pass one as an option");
  /** @type {WebSocket | null} */
  let socket = null;
  return {
    open() {
      // A close follows every error, and Node would throw one that nobody listens for.
      socket = Object.assign(new Socket(String(url), SUBPROTOCOL), handlers, { onerror() {} });
    },
    write: (frame) => socket?.send(frame),
    decode: readFrame,
    close(leaving) {
      if (!socket) return;
      Object.assign(socket, { onopen: null, onmessage: null, onclose: null });
      socket.close(leaving ? CLOSE_LEAVING : CLOSE_RESUMABLE);
      socket = null;
    },
  };
}
