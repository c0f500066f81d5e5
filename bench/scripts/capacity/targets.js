// What Freshet promises about its cost.

import { isOverloaded, nameOf, totalCpu, totalMib } from "./rows.js";

/** @typedef {import("./rows.js").Row} Row */

/** @satisfies {Record<string, (row: Row) => number>} */
const of = {
  gatewayCpu: ({ figures }) => figures.gateway_cpu,
  payloadBytes: ({ figures }) => figures.payload_bytes_per_s,
  ticksMissed: ({ figures }) => figures.ticks_missed,
  timesFloor: ({ figures }) => figures.server_cpu / figures.floor_cpu,
  clientCpu: ({ figures, players }) => figures.server_cpu / players,
  clientKib: ({ figures, players }) => (figures.server_mib * 1024) / players,
  // With the empty server's memory in it, a small row would hide any growth.
  addedMib: ({ figures, players }) => (figures.server_mib - figures.empty_server_mib) / players,
};

/**
 * A target with two rows is for the ratio of their figures.
 * @type {[name: string, atMost: number, unit: string, figure: (row: Row) => number,
 *   row: string, over?: string][]}
 */
// biome-ignore format: This is a table.
const TARGETS = [
  ["world 1000: CPU against tuned Colyseus", 0.2, "x",
    totalCpu, "world 1000 native", "world 1000 tuned"],
  ["world 1000: memory against tuned Colyseus", 0.25, "x",
    totalMib, "world 1000 native", "world 1000 tuned"],
  ["crowd 1000: CPU against tuned Colyseus", 0.5, "x",
    totalCpu, "crowd 1000 native", "crowd 1000 tuned"],
  ["world 4000: CPU", 1, "s/s", totalCpu, "world 4000 native"],
  ["world 4000: ticks missed", 0, "", of.ticksMissed, "world 4000 native"],
  ["world 4000: all memory, by client", 32, "KiB", of.clientKib, "world 4000 native"],
  ["world 1000: CPU against the floor", 2.5, "x", of.timesFloor, "world 1000 native"],
  ["crowd 1000: CPU against the floor", 2.5, "x", of.timesFloor, "crowd 1000 native"],
  ["world 4000: CPU against the floor", 2.5, "x", of.timesFloor, "world 4000 native"],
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

/** @type {(measured: number, atMost: number, row: Row, reference?: Row) => [?boolean, string]} */
function outcomeOf(measured, atMost, row, reference) {
  if (Number.isNaN(measured)) return [null, "not measured"];
  if (!row.valid || reference?.valid === false) return [null, "invalid"];
  if (measured > atMost) return [false, "MISSED"];
  // A figure within bounds does not count if the server got there by sending less.
  return isOverloaded(row) ? [false, "MISSED: overloaded"] : [true, "met"];
}

/** @param {Row[]} rows Targets about other rows are left out. */
export function judge(rows) {
  return TARGETS.flatMap(([name, atMost, unit, figure, rowName, over]) => {
    const [row, reference] = [rowName, over].map((key) => rows.find((row) => nameOf(row) === key));
    if (!row) return [];
    const [own, other] = [row, reference].map((each) => (each?.figures ? figure(each) : NaN));
    const measured = over ? own / other : own;
    const [met, outcome] = outcomeOf(measured, atMost, row, reference);
    return { name, unit, measured, at_most: atMost, met, outcome };
  });
}
