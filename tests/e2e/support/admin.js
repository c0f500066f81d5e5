import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text as readText } from "node:stream/consumers";
import { startServer } from "./stack.js";
import { until } from "./wait.js";

export async function startAdminServer(t, ...flags) {
  const server = await startServer(t, "--admin", "127.0.0.1:0", ...flags);
  return { server, admin: await adminOf(server) };
}

export async function adminOf(server) {
  const [, port] = await until("the admin port", () =>
    server.stderr.match(/admin on http:\/\/127\.0\.0\.1:(\d+)/),
  );
  return new Admin(Number(port));
}

/** Not on `fetch`, which will not send a Host of our choosing. */
export class Admin {
  constructor(port) {
    this.port = port;
    this.address = `127.0.0.1:${port}`;
  }

  async request(method, path, { body, headers } = {}) {
    const options = { host: "127.0.0.1", port: this.port, method, path, headers, agent: false };
    const [response] = await once(request(options).end(body), "response");
    return { status: response.statusCode, text: await readText(response) };
  }

  get(path) {
    return this.#json("GET", path);
  }

  post(path, order) {
    return this.#json("POST", path, JSON.stringify(order));
  }

  /** Each sample, by its name with its labels. */
  async metrics() {
    const { text } = await this.request("GET", "/metrics");
    const samples = text.split("\n").filter((line) => line && !line.startsWith("#"));
    for (const line of samples)
      assert.match(line, /^\w+(\{(\w+="([^"\\]|\\.)*",?)+\})? [\d.e+-]+$/);
    return new Map(samples.map((line) => line.split(" ")).map(([name, n]) => [name, Number(n)]));
  }

  async #json(method, path, body) {
    const { status, text } = await this.request(method, path, { body });
    assert.equal(status, 200, text);
    return JSON.parse(text);
  }
}
