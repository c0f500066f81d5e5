// Bare WebSocket clients, which send exactly what a test tells them to.

import { once } from "node:events";
import WebSocket from "ws";
import { defer } from "./cleanup.js";
import { Player } from "./player.js";
import { until } from "./wait.js";
import { socketUrl } from "./web.js";

class BareClient extends Player {
  frames = [];
  receivedBytes = 0;
  closeCode = undefined;

  /** `options` are those of the `ws` package. */
  static async open(t, gateway, options = {}) {
    const client = new this(t, socketUrl(gateway), { ca: gateway.ca, ...options });
    await once(client.socket, "open");
    return client;
  }

  constructor(t, url, subprotocols, options) {
    super("a WebSocket");
    this.socket = new WebSocket(url, subprotocols, options);
    this.socket.on("message", (text) => {
      this.receivedBytes += text.length;
      this.frames.push(JSON.parse(text));
    });
    this.socket.on("close", (code) => (this.closeCode = code));
    this.socket.on("error", () => {}); // A close follows.
    defer(t, () => this.socket.terminate());
  }

  send(frame, options) {
    this.socket.send(frame, options);
  }

  login(name) {
    this.name = name;
    this.send(`login|${JSON.stringify(name)}`);
  }

  walkTo({ x, y }) {
    this.send(`set-dst|${JSON.stringify({ X: x, Y: y })}`);
  }

  say(text) {
    this.send(`say|${JSON.stringify(text)}`);
  }

  closes() {
    return until(`${this.name} to be closed`, () => this.closeCode);
  }
}

export class Classic extends BareClient {
  static async join(t, gateway, name, options) {
    const client = await Classic.open(t, gateway, options);
    client.login(name);
    await client.sees(name);
    return client;
  }

  constructor(t, url, options) {
    super(t, url, [], options);
  }

  get views() {
    return this.frames.map(({ Characters }) => Characters).filter(Boolean);
  }

  get view() {
    return this.frames.findLast(({ Characters }) => Characters)?.Characters;
  }

  get errors() {
    return this.frames.map((frame) => frame.Error).filter(Boolean);
  }

  characters() {
    const entries = Object.entries(this.view ?? {});
    return new Map(entries.map(([name, { Pos }]) => [name, { x: Pos.X, y: Pos.Y }]));
  }
}

/** Speaks freshet.v1, and acknowledges nothing unless it is told to. */
export class BareV1 extends BareClient {
  static async join(t, gateway, name, options) {
    const client = await BareV1.open(t, gateway, options);
    client.login(name);
    await client.receives("welcome");
    return client;
  }

  constructor(t, url, options) {
    super(t, url, ["freshet.v1"], options);
  }

  /** Without acks the server stays at its first rate, of a few kilobytes a second. */
  acknowledge() {
    this.socket.on("message", () => {
      const [type, sequence] = this.frames.at(-1);
      if (type !== "sync" && type !== "probe") return;
      const earlierBits = 2 ** Math.min(sequence, 32) - 1;
      const arrivalMs = Math.round(performance.now()) % 65536;
      const events = this.all("event").length;
      this.send(`ack|${JSON.stringify([sequence, earlierBits, 0, arrivalMs, 0, events])}`);
    });
  }

  /** The items of each message of this type. */
  all(type) {
    return this.frames.filter(([name]) => name === type).map((frame) => frame.slice(1));
  }

  receives(type) {
    return until(`${this.name} to receive ${type}`, () => this.all(type)[0]);
  }

  heard() {
    return this.all("event").map(([, , [from, text]]) => ({ from, text }));
  }
}
