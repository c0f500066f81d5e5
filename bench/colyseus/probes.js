// The sampled bots: whole Colyseus clients that stand still and decode everything. Only the tuned
// form says when a change was made, so only it has an update delay.

import { joinAll } from "./join.js";
import { serveMetrics } from "./metrics.js";
import { settings, sharedClockMs } from "./settings.js";

/** @type {number[]} Since the metrics were last read. */
let delaysMs = [];

/** @param {import("./join.js").Player} player */
function watch({ room }) {
  /** @type {WeakMap<object, number>} */
  const knownStarts = new WeakMap();
  room.onStateChange((state) => {
    const now = sharedClockMs();
    for (const character of state.characters?.values() ?? []) {
      const known = knownStarts.get(character);
      if (known === character.startMs) continue;
      if (known !== undefined) delaysMs.push((now - character.startMs) >>> 0);
      knownStarts.set(character, character.startMs);
    }
  });
}

function takeSummary() {
  const sorted = Float64Array.from(delaysMs).sort();
  const atRank = (/** @type {number} */ share) =>
    sorted[Math.ceil(sorted.length * share) - 1] ?? NaN;
  delaysMs = [];
  return {
    count: sorted.length,
    mean: sorted.reduce((sum, delay) => sum + delay, 0) / sorted.length,
    p50: atRank(0.5),
    p99: atRank(0.99),
    max: atRank(1),
  };
}

await joinAll("probe", settings.form === "tuned" ? watch : () => {});
serveMetrics(takeSummary);
