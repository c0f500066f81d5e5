/** @import { ClientOptions } from "../lib/index.js" */

import { Client } from "../lib/index.js";
import { pageStore, Stored } from "../lib/storage.js";

/**
 * A client for the gateway that served this page. It lives as long as the page does, and the
 * console knows it as `freshet`.
 * @param {ClientOptions} [options]
 */
export function connect(options) {
  const url = new URL(".", location.href);
  url.protocol = url.protocol === "https:" ? "wss:" : "ws:";
  const client = new Client({ url, token: takeToken(), watch: true, persistent: true, ...options });
  Object.assign(globalThis, { freshet: client });
  return client;
}

/**
 * A game's own site links here with #token=JWT, because a fragment reaches no server's log. It
 * moves from the address, which players copy and share, into the tab's storage.
 */
function takeToken() {
  const stored = new Stored(pageStore("sessionStorage"), `freshet.token ${location.pathname}`);
  const parts = location.hash.slice(1).split("&");
  const given = parts.find((part) => part.startsWith("token="));
  if (!given) return stored.read() ?? undefined;

  const address = new URL(location.href);
  address.hash = parts.filter((part) => part !== given).join("&");
  history.replaceState(history.state, "", address);
  const token = given.slice("token=".length);
  stored.write(token);
  return token;
}
