// What Freshet promises about its cost.

import {
  isOverloaded,
  nameOf,
  OVERLOADED_SHARE_MAX,
  SCENES,
  STEADY_RUNS,
  totalCpu,
  totalMib,
} from "./rows.js";

/** @typedef {import("./rows.js").Row} Row */

/** @satisfies {Record<string, (row: Row) => number>} */
const of = {
  gatewayCpu: ({ figures }) => figures.gateway_cpu,
  payloadBytes: ({ figures }) => figures.payload_bytes_per_s,
  ticksMissed: ({ figures }) => figures.ticks_missed,
  overloadedPercent: ({ figures }) => 100 * figures.overloaded_share,
  tickMs: ({ figures }) => figures.tick_mean_ms,
  shareOutsideSending: ({ figures }) => figures.outside_sending_cpu / figures.server_cpu,
  timesFloor: ({ figures }) => figures.server_cpu / figures.floor_cpu,
  clientCpu: ({ figures, players }) => figures.server_cpu / players,
  clientKib: ({ figures, players }) => (figures.server_mib * 1024) / players,
  // With the empty server's memory in it, a small row would hide any growth.
  addedMib: ({ figures, players }) => (figures.server_mib - figures.empty_server_mib) / players,
};

/**
 * A target with two rows is for the ratio of their figures. Several runs give their median.
 * @type {[name: string, atMost: number, unit: string, figure: (row: Row) => number,
 *   row: string, over?: string][]}
 */
// biome-ignore format: This is a table.
const TARGETS = [
  ["world 1000: CPU against tuned Colyseus", 0.25, "x",
    totalCpu, "world 1000 native", "world 1000 tuned"],
  ["world 1000: memory against tuned Colyseus", 0.25, "x",
    totalMib, "world 1000 native", "world 1000 tuned"],
  ["crowd 1000: CPU against tuned Colyseus", 0.6, "x",
    totalCpu, "crowd 1000 native", "crowd 1000 tuned"],
  ["crowd 1000: memory against tuned Colyseus", 0.4, "x",
    totalMib, "crowd 1000 native", "crowd 1000 tuned"],
  ["world 1000: CPU against the floor", 2, "x", of.timesFloor, "world 1000 native"],
  ["crowd 1000: CPU against the floor", 2, "x", of.timesFloor, "crowd 1000 native"],
  ["world 4000: CPU against the floor", 2, "x", of.timesFloor, "world 4000 native"],
  ["world 1000: CPU with can_see against without", 2, "x",
    totalCpu, "world-can-see 1000 native", "world 1000 native"],
  ["crowd 1000: CPU with can_see against without", 2, "x",
    totalCpu, "crowd-can-see 1000 native", "crowd 1000 native"],
  ["crowd 2000: ticks overloaded", 100 * OVERLOADED_SHARE_MAX, "%",
    of.overloadedPercent, "crowd 2000 native"],
  ["crowd 2000: memory", 100, "MiB", totalMib, "crowd 2000 native"],
  ["world 4000: CPU", 0.6, "s/s", totalCpu, "world 4000 native"],
  ["world 4000: ticks missed", 0, "", of.ticksMissed, "world 4000 native"],
  ["world 4000: all memory, by client", 32, "KiB", of.clientKib, "world 4000 native"],
  ["world 4000 on two threads: share of the CPU outside sending", 0.25, "x",
    of.shareOutsideSending, "threads 4000 native"],
  ["world 4000 on two threads: mean tick against one thread's", 0.667, "x",
    of.tickMs, "threads 4000 native", "world 4000 native"],
  [`10000 in one world at ${SCENES.vast.sendRate} sends a second: ticks overloaded`,
    100 * OVERLOADED_SHARE_MAX, "%", of.overloadedPercent, "vast 10000 native"],
  ["400 to 4000 at equal density: CPU a client", 1.3, "x",
    of.clientCpu, "world 4000 native", "dense 400 native"],
  ["400 to 4000 at equal density: memory added by a client", 1.3, "x",
    of.addedMib, "world 4000 native", "dense 400 native"],
  ["world 1500 browsers: the gateway's CPU", 1, "s/s", of.gatewayCpu, "world 1500 gateway"],
  ["world 1000 browsers: both CPUs against tuned Colyseus", 0.6, "x",
    totalCpu, "world 1000 gateway", "world 1000 tuned"],
  ["crowd 1000 browsers: both CPUs against tuned Colyseus", 1.4, "x",
    totalCpu, "crowd 1000 gateway", "crowd 1000 tuned"],
  ["crowd 1000 browsers: bytes against a native client's", 1.1, "x",
    of.payloadBytes, "crowd 1000 gateway", "crowd 1000 native"],
];

/** @type {(measured: number, atMost: number, valid: boolean, overloaded: boolean) => [?boolean, string]} */
function outcomeOf(measured, atMost, valid, overloaded) {
  if (Number.isNaN(measured)) return [null, "not measured"];
  if (!valid) return [null, "invalid"];
  if (measured > atMost) return [false, "MISSED"];
  // A figure within bounds does not count if the server got there by sending less.
  return overloaded ? [false, "MISSED: overloaded"] : [true, "met"];
}

/** @type {(runs: Row[], figure: (row: Row) => number) => Row | undefined} A valid one, if any is. */
function medianRun(runs, figure) {
  const valid = runs.filter((row) => row.valid);
  const chosen = valid.length ? valid : runs.filter((row) => row.figures);
  return chosen.sort((a, b) => figure(a) - figure(b))[Math.floor(chosen.length / 2)];
}

/** @param {Row[]} runs */
function judgeSteadiness(runs) {
  if (runs.length < STEADY_RUNS) return [];
  const measured = runs.every((row) => row.figures) ? runs.filter(isOverloaded).length : NaN;
  const allValid = runs.every((row) => row.valid);
  const [met, outcome] = outcomeOf(measured, 0, allValid, false);
  const name = `world 4000: overloaded runs, of ${runs.length}`;
  return [{ name, unit: "", measured, at_most: 0, met, outcome }];
}

/** @param {Row[]} rows Targets about other rows are left out. */
export function judge(rows) {
  const runsOf = (/** @type {string=} */ name) => rows.filter((row) => nameOf(row) === name);
  const verdicts = TARGETS.flatMap(([name, atMost, unit, figure, rowName, over]) => {
    if (!runsOf(rowName).length) return [];
    const [row, reference] = [rowName, over].map((key) => medianRun(runsOf(key), figure));
    const [own, other] = [row, reference].map((each) => (each ? figure(each) : NaN));
    const measured = over ? own / other : own;
    const valid = row?.valid === true && reference?.valid !== false;
    const [met, outcome] = outcomeOf(measured, atMost, valid, !!row && isOverloaded(row));
    return { name, unit, measured, at_most: atMost, met, outcome };
  });
  return [...verdicts, ...judgeSteadiness(runsOf("world 4000 native"))];
}
