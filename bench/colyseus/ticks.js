import { TICK_MS } from "./settings.js";

const BOUNDS_MS = [0.25, 0.5, 1, 2, 4, 8, 12, 16, 24, 32, 40, 50, 75, 100, 200, 1000, Infinity];
const DRIFT_IGNORED_MS = 5; // Node's intervals never catch up, so they always run a little slow.

/** Times the steps and the patch of each tick, under the names that Freshet's server uses. */
export class TickTimer {
  #counts = BOUNDS_MS.map(() => 0);
  #sumMs = 0;
  #busyMs = 0;
  #lateMs = 0;
  #patchedAt = Infinity;

  /**
   * @template T
   * @param {() => T} work
   */
  time(work) {
    const start = performance.now();
    const result = work();
    this.#busyMs += performance.now() - start;
    return result;
  }

  /** @param {() => boolean} sendPatch */
  endTick(sendPatch) {
    const now = performance.now();
    this.#lateMs += Math.max(now - this.#patchedAt - TICK_MS - DRIFT_IGNORED_MS, 0);
    this.#patchedAt = now;
    const sent = this.time(sendPatch);
    for (const [i, bound] of BOUNDS_MS.entries()) if (this.#busyMs <= bound) this.#counts[i]++;
    this.#sumMs += this.#busyMs;
    this.#busyMs = 0;
    return sent;
  }

  /** @returns {Record<string, number>} */
  metrics() {
    const buckets = BOUNDS_MS.map((bound, i) => [
      `freshet_tick_seconds_bucket{le="${bound / 1000}"}`,
      this.#counts[i],
    ]);
    return {
      ...Object.fromEntries(buckets),
      freshet_tick_seconds_sum: this.#sumMs / 1000,
      freshet_tick_seconds_count: this.#counts.at(-1),
      freshet_ticks_overloaded_total: 0, // It finishes every patch, however late.
      freshet_ticks_missed_total: Math.floor(this.#lateMs / TICK_MS),
    };
  }
}
