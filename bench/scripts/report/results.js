// What `freshet-bench run --json` prints, as far as the report reads it. A missing figure is null.

/**
 * @typedef {object} Measures
 * @property {{p99: ?number}} update_delay_ms
 * @property {(?number)[]} p99_delay_ms_by_second
 * @property {Record<string, number>} down_kbit_per_s
 * @property {?{goodput_kbit_per_s: number}} reliable_events
 *
 * @typedef {Record<"kind" | "workload" | "link", string>
 *   & Record<"rate_kbit_per_s" | "rtt_ms" | "loss_percent" | "event_percent", number>
 *   & {senders: Record<string, ?Measures>, alone: ?Measures}} Trial
 *
 * @typedef {{time: string, seconds: number, trials: Trial[], sweep: any} & Report} Results
 *
 * @typedef {object} Report What bench/run/report.c hands over.
 * @property {string} json The printed results.
 * @property {string} tables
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
