import { createServer } from "node:http";
import { HOST } from "./settings.js";

/**
 * Serves numbers in Prometheus's text format, and tells the benchmark where. Call it when ready.
 * @param {() => Record<string, number>} read
 */
export function serveMetrics(read) {
  const server = createServer((_request, response) => {
    const lines = Object.entries(read()).map(([name, value]) => `${name} ${value}\n`);
    response.end(lines.join(""));
  });
  server.listen(0, HOST, () => console.log(`admin on http://${HOST}:${portOf(server)}/`));
}

/** @param {import("node:net").Server} server */
export const portOf = (server) =>
  /** @type {import("node:net").AddressInfo} */ (server.address()).port;
