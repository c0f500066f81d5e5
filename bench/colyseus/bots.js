// Lean bots, like Freshet's: they walk, and count what they are sent without decoding it.

import { joinAll } from "./join.js";
import { serveMetrics } from "./metrics.js";
import { settings, TICK_MS } from "./settings.js";

/** @typedef {import("./join.js").Player} Player */

const TURN_MS = 10;
const NEVER_NOTIFIED = new Int32Array(new SharedArrayBuffer(4));
const { worldSize, roamUnits, intervalMs } = settings;
const totals = { packets_total: 0, payload_bytes_total: 0, behind_seconds_total: 0 };

/** @param {Player} player */
function stopDecoding({ room }) {
  const socket = /** @type {any} */ (room.connection.transport).ws;
  socket.onmessage = null;
  socket.binaryType = "nodebuffer"; // The other kind is copied.
  socket.on("message", (/** @type {Buffer} */ frame) => {
    totals.packets_total++;
    totals.payload_bytes_total += frame.length;
  });
}

/** @param {number} center */
function pickAround(center) {
  const low = roamUnits ? Math.max(center - roamUnits, 0) : 0;
  const high = roamUnits ? Math.min(center + roamUnits, worldSize) : worldSize;
  return Math.floor(low + Math.random() * (high - low));
}

/** @param {Player} player */
function walk(player) {
  player.room.send("set-dst", [pickAround(player.home.x), pickAround(player.home.y)]);
  setTimeout(walk, -Math.log(1 - Math.random()) * intervalMs, player);
}

/**
 * On loopback a sender pays for waking its receiver. Freshet's bots spare their server that by
 * never sleeping on a socket, so these do not either.
 * @param {number} servedAt
 */
function takeTurns(servedAt) {
  Atomics.wait(NEVER_NOTIFIED, 0, 0, servedAt + TURN_MS - performance.now());
  const now = performance.now();
  totals.behind_seconds_total += Math.max(now - servedAt - TICK_MS, 0) / 1000;
  setImmediate(takeTurns, now);
}

/** @type {Player[]} */
const players = [];
await joinAll("bot", (player) => {
  stopDecoding(player);
  players.push(player);
});
for (const player of players) setTimeout(walk, Math.random() * intervalMs, player);
takeTurns(performance.now());
serveMetrics(() => totals);
