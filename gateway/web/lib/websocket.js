// Carries a session's frames over a WebSocket, one socket at a time.

/** @import { Carrier, Frame } from "./session/link.js" */

const SUBPROTOCOL = "freshet.v2";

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
 * @param {{onopen(url: string): void, onframe(frame: Frame): void, onclose(): void}} handlers
 * @param {SocketOptions["WebSocket"]} Socket
 * @returns {Carrier}
 */
export function webSocketCarrier(url, { onopen, onframe, onclose }, Socket = globalThis.WebSocket) {
  if (!Socket) throw new TypeError("There is no global WebSocket: pass one as an option");
  /** @type {WebSocket | null} */
  let socket = null;
  return {
    open() {
      socket = Object.assign(new Socket(String(url), SUBPROTOCOL), {
        binaryType: "arraybuffer",
        onopen: () => onopen(socket?.url ?? String(url)),
        onmessage: (/** @type {{data: string | ArrayBuffer}} */ { data }) =>
          onframe(typeof data === "string" ? data : new Uint8Array(data)),
        onclose,
        // A close follows every error, and Node would throw one that nobody listens for.
        onerror() {},
      });
    },
    write: (frame) => socket?.send(frame),
    close(leaving) {
      if (!socket) return;
      Object.assign(socket, { onopen: null, onmessage: null, onclose: null });
      socket.close(leaving ? CLOSE_LEAVING : CLOSE_RESUMABLE);
      socket = null;
    },
  };
}
