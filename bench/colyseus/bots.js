// Lean bots, like Freshet's: they walk, and count what they are sent without decoding it.

import { joinAll } from "./join.js";
import { serveMetrics } from "./metrics.js";
import { settings, TICK_MS } from "./settings.js";

/** @typedef {import("./join.js").Player} Player */

const HEARTBEAT_MS = 10;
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

function watchOwnDelay() {
  let beatAt = performance.now();
  setInterval(() => {
    const now = performance.now();
    totals.behind_seconds_total += Math.max(now - beatAt - TICK_MS, 0) / 1000;
    beatAt = now;
  }, HEARTBEAT_MS);
}

/** @type {Player[]} */
const players = [];
await joinAll("bot", (player) => {
  stopDecoding(player);
  players.push(player);
});
for (const player of players) setTimeout(walk, Math.random() * intervalMs, player);
watchOwnDelay();
serveMetrics(() => totals);
