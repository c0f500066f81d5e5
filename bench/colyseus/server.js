// The walking of Freshet's default game, in one Colyseus room. Nobody leaves during a measurement.

import { createServer } from "node:http";
import { Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { FORMS } from "./forms.js";
import { portOf, serveMetrics } from "./metrics.js";
import { HOST, ROOM, settings, TICK_MS } from "./settings.js";
import { TickTimer } from "./ticks.js";
import { Views } from "./views.js";

/**
 * @typedef {import("./forms.js").Walker} Walker
 * @typedef {import("@colyseus/core").Client} Client
 */

const SPEED_UNITS_PER_S = 100;
const FILLING_PATCH_MS = 1000;
const { worldSize, viewRadius } = settings;
const form = FORMS[settings.form];
const ticks = new TickTimer();

// Where everybody sees everything, Colyseus encodes one patch for all. Views would forbid that.
const needsViews = viewRadius < worldSize * Math.SQRT2;
Encoder.BUFFER_SIZE = needsViews ? 4 * 1024 * 1024 : 512 * 1024;
const characters = t.map(form.Character);
const State = schema({ characters: needsViews ? characters.view() : characters }, "State");

/** @param {number} value */
const withinWorld = (value) => Math.min(Math.max(Number(value) || 0, 0), worldSize);

/**
 * @param {Walker} walker
 * @param {number} stride
 */
function step(walker, stride) {
  const dx = walker.toX - walker.x;
  const dy = walker.toY - walker.y;
  const distance = Math.sqrt(dx * dx + dy * dy);
  if (distance === 0) return;
  walker.x = distance > stride ? walker.x + (dx * stride) / distance : walker.toX;
  walker.y = distance > stride ? walker.y + (dy * stride) / distance : walker.toY;
  form.onStep(walker);
}

class Game extends Room {
  state = new State();
  /** @type {Walker[]} */
  #walkers = [];
  #views = needsViews ? new Views(worldSize, viewRadius) : null;

  onCreate() {
    // At the full rate, a large room has no time left for joins. Nobody walks until all are in.
    this.patchRate = FILLING_PATCH_MS;
    this.setFixedTimestep(() => this.#views?.update(), 1000 / FILLING_PATCH_MS);
    this.onMessage("set-dst", ({ userData: walker }, [x, y]) => {
      if (this.patchRate !== TICK_MS) this.#startPlaying();
      walker.toX = withinWorld(x);
      walker.toY = withinWorld(y);
      form.onWalk(walker);
    });
  }

  /**
   * @param {Client} client
   * @param {{name: string, x: number, y: number}} options The bot picks its spawn point, so that
   *   it knows it without decoding the state.
   */
  onJoin(client, options) {
    const [x, y] = [withinWorld(options.x), withinWorld(options.y)];
    const walker = { x, y, toX: x, toY: y, shown: new form.Character({ name: options.name }) };
    form.onWalk(walker);
    this.state.characters.set(client.sessionId, walker.shown);
    this.#walkers.push(walker);
    client.userData = walker;
    if (this.#views) client.view = this.#views.add(walker);
  }

  #startPlaying() {
    this.setFixedTimestep(({ dt }) => ticks.time(() => this.#step(dt)), 1000 / TICK_MS);
    this.patchRate = TICK_MS;
  }

  /** @param {number} seconds */
  #step(seconds) {
    for (const walker of this.#walkers) step(walker, SPEED_UNITS_PER_S * seconds);
    this.#views?.update();
  }

  broadcastPatch() {
    return ticks.endTick(() => super.broadcastPatch());
  }
}

// Pings would cost it CPU, and disconnect players when it is overloaded.
const http = createServer();
const transport = new WebSocketTransport({ server: http, pingInterval: 0 });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define(ROOM, Game);
await server.listen(0, HOST);
console.log(`listening on port ${portOf(http)}`);
serveMetrics(() => ticks.metrics());
