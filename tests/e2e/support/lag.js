// How far behind a client is, judged by a native client that is connected directly.

const TICK_MS = 1000 / 60;
const WALK_UNITS_PER_MS = 0.1;

export const isBot = (name) => name.startsWith("bot");

/**
 * The age of each bot's state, from the ticks at which a client last heard of them. Steering bots
 * turn ten times a second, so this overstates what the client lacks by 100 ms at most.
 */
export function agesMs(reference, ticks) {
  const newest = reference.events.findLast(({ event }) => event === "update");
  const presentTick = newest.tick + (performance.now() - newest.at) / TICK_MS;
  return ticks.map((tick) => (presentTick - tick) * TICK_MS);
}

/** Classic views have no ticks, so the reference walks east and serves as their clock. */
export function startClock(reference) {
  reference.walkTo({ x: 8192, y: reference.characters().get(reference.name).y });
}

export function classicAgeMs(reference, classic) {
  const { x, at } = reference.characters().get(reference.name);
  const shown = classic.characters().get(reference.name);
  return performance.now() - at + (x - shown.x) / WALK_UNITS_PER_MS;
}

export function summarize(samplesMs) {
  const sorted = [...samplesMs].sort((a, b) => a - b);
  return {
    meanMs: Math.round(sorted.reduce((sum, sample) => sum + sample) / sorted.length),
    p99Ms: Math.round(sorted[Math.floor(sorted.length * 0.99)]),
  };
}
