// What `freshet-bench run --json` prints, as far as the report reads it. A missing figure is null.

/**
 * @typedef {object} Measures
 * @property {{p99: ?number}} update_delay_ms
 * @property {(?number)[]} p99_delay_ms_by_second
 * @property {Record<string, number>} down_kbit_per_s
 * @property {Record<string, number>} up_kbit_per_s
 * @property {?{goodput_kbit_per_s: number}} reliable_events
 *
 * @typedef {Record<"kind" | "workload" | "link", string>
 *   & Record<"rate_kbit_per_s" | "rtt_ms" | "loss_percent" | "event_percent", number>
 *   & {senders: Record<string, ?Measures>, alone: ?Measures}} Trial
 *
 * @typedef {{name: string, unit: string, measured: ?number, met: boolean,
 *   at_least?: number, at_most?: number}} Target
 *
 * @typedef {{game: string, time: string, seconds: number, seed: number, trials: Trial[],
 *   sweep: any, targets: Target[]} & Setup} Results
 *
 * @typedef {object} Setup What the report needs beyond the printed results.
 * @property {number} warmUpSeconds
 * @property {Record<string, number>} players By workload.
 * @property {number[]} stepKbitPerS The rate of the link `step` in each second.
 */

export const SENDERS = ["relay", "unpaced", "freshet", "limit"];

/** @param {?Measures} measures */
export const p99 = (measures) => measures?.update_delay_ms.p99 ?? NaN;

/** @type {(trial: Trial, otherMs: number) => number} The rule is that of bench/run/ratios.h. */
export function times(trial, otherMs) {
  const ownMs = p99(trial.senders.freshet);
  if (Number.isNaN(ownMs)) return Number.isNaN(otherMs) ? NaN : Infinity;
  return Number.isNaN(otherMs) || ownMs === otherMs ? 1 : ownMs / otherMs;
}
