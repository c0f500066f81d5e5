/** @import { ClientOptions } from "../lib/index.js" */

import { Client } from "../lib/index.js";

/**
 * A client for the gateway that served this page. It lives as long as the page does, and the
 * console knows it as `freshet`.
 * @param {ClientOptions} [options]
 */
export function connect(options) {
  const url = new URL(".", location.href);
  url.protocol = url.protocol === "https:" ? "wss:" : "ws:";
  const client = new Client({ url, watch: true, persistent: true, ...options });

  addEventListener("pagehide", () => client.leave());
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) location.reload();
  });
  Object.assign(globalThis, { freshet: client });
  return client;
}
