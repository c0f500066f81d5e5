// Reaching a gateway: `{address}`, with `ca` if it speaks TLS.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { networkInterfaces } from "node:os";
import { buffer } from "node:stream/consumers";
import { defer } from "./cleanup.js";

export const HAS_IPV6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === "::1");

export const pageUrl = ({ address, ca }) => `${ca ? "https" : "http"}://${address}/`;
export const socketUrl = (gateway) => pageUrl(gateway).replace("http", "ws");
export const portOf = ({ address }) => Number(address.split(":").at(-1));

/** Sends the path as it is, which `fetch` would tidy first. */
export async function get(gateway, path, options) {
  const { ca } = gateway;
  const sent = (ca ? https : http).request(pageUrl(gateway), { path, ca, ...options }).end();
  const [response] = await once(sent, "response");
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, body: String(bytes), bytes };
}

/** A bare TCP connection. `heard` is what came back, and `closed` says that no more will. */
export async function dial(t, gateway, localAddress) {
  const socket = connect({ host: "127.0.0.1", port: portOf(gateway), localAddress });
  socket.heard = "";
  socket.on("data", (bytes) => (socket.heard += bytes));
  socket.on("error", () => {}); // A close follows.
  defer(t, () => socket.destroy());
  await once(socket, "connect");
  return socket;
}

export const adminOf = ({ stderr }) => ({ address: stderr.match(/admin on \D*([\d.]+:\d+)/)[1] });

/** One sample of a gateway that has --admin, by its name without the prefix. */
export async function metric(gateway, name) {
  const { body } = await get(adminOf(gateway), "/metrics");
  const line = body.split("\n").find((text) => text.startsWith(`freshet_gateway_${name} `));
  assert(line, `there is no metric ${name}`);
  return Number(line.split(" ").at(-1));
}

export const refusals = (gateway, reason) => metric(gateway, `refusals_total{reason="${reason}"}`);
