// A capacity run as JSON, as tables and as plots.

import { cpus, machine, release } from "node:os";
import { dataBlock, heading } from "../gnuplot.js";
import { isOverloaded, latecomersOf, nameOf, totalCpu, totalMib } from "./rows.js";
import { judge } from "./targets.js";

/**
 * @typedef {import("./rows.js").Row} Row
 * @typedef {(rows: Row[], settings: import("./rows.js").Settings) => string} Format
 */

const MACHINE = `${cpus().length} cores of ${cpus()[0]?.model ?? machine()}, Linux ${release()}`;
const NAME_WIDTH = 26;
const TARGET_WIDTH = 62;
const OTHER_CPU_IGNORED = 0.2;

/** @type {Record<string, [title: string, decimals: number, value: (figures: any) => number][]>} */
const TABLES = {
  "Cost: CPU in s/s, where game is the part outside sending; resident MiB; the CPU of all else": [
    ["SERVER", 3, (f) => f.server_cpu],
    ["game", 3, (f) => f.outside_sending_cpu],
    ["gateway", 3, (f) => f.gateway_cpu],
    ["floor", 3, (f) => f.floor_cpu],
    ["x floor", 2, (f) => f.server_cpu / f.floor_cpu],
    ["SERVER", 1, (f) => f.server_mib],
    ["gateway", 1, (f) => f.gateway_mib],
    ["bots", 2, (f) => f.bots_cpu],
    ["other", 2, (f) => f.other_cpu],
  ],
  "Service: a tick's work in ms; ticks missed, and short of time; update delay in ms; a client's second":
    [
      ["mean", 2, (f) => f.tick_mean_ms],
      ["p50 <=", 2, (f) => f.tick_p50_ms],
      ["p99 <=", 2, (f) => f.tick_p99_ms],
      ["missed", 0, (f) => f.ticks_missed],
      ["% short", 0, (f) => 100 * f.overloaded_share],
      ["p50", 0, (f) => f.update_delay_ms.p50],
      ["p99", 0, (f) => f.update_delay_ms.p99],
      ["packets", 1, (f) => f.packets_per_s],
      ["bytes", 0, (f) => f.payload_bytes_per_s],
    ],
};

const PLOT_LINES = [
  { title: "Colyseus, docs", system: "docs", style: 1 },
  { title: "Colyseus, tuned", system: "tuned", style: 2 },
  { title: "Freshet with gateway", system: "gateway", style: 5 },
  { title: "Freshet", system: "native", style: 3 },
  { title: "socket calls alone", system: "native", style: 4, isFloor: true },
];

/** @type {Format} */
export function asJson(planned, { seconds }) {
  const rows = planned.map((row) => ({ ...row, overloaded: isOverloaded(row) }));
  return JSON.stringify({ machine: MACHINE, seconds, rows, targets: judge(rows) }, (_key, value) =>
    typeof value === "number" ? Math.round(value * 1e4) / 1e4 : value,
  );
}

/** @type {(value: number, decimals: number) => string} */
const cell = (value, decimals) =>
  ` ${(Number.isNaN(value) ? "-" : value.toFixed(decimals)).padStart(8)}`;

/** @type {(row: Row, columns: (typeof TABLES)[string]) => string} */
function tableRow(row, columns) {
  const name = nameOf(row).padEnd(NAME_WIDTH);
  if (!row.figures) return `${name}   FAILED`;
  const cells = columns.map(([, decimals, value]) => cell(value(row.figures), decimals)).join("");
  return name + cells + (!row.valid ? "  INVALID" : isOverloaded(row) ? "  overloaded" : "");
}

/** @param {Row} row */
function notesOn(row) {
  const { other_cpu, latecomers_joined: joined, latecomers_seconds: seconds } = row.figures ?? {};
  const notes = row.flaw ? [row.flaw] : [];
  if (other_cpu > OTHER_CPU_IGNORED) notes.push("the machine was busy with other work");
  if (seconds >= 0)
    notes.push(`all ${latecomersOf(row)} latecomers were playing after ${seconds.toFixed(1)} s`);
  else if (joined >= 0)
    notes.push(`${joined} of ${latecomersOf(row)} latecomers were playing by the end`);
  return notes.map((note) => `${nameOf(row)}: ${note}`);
}

/** @type {Format} */
export function asTables(rows, { seconds, colyseus }) {
  const lines = [`nanommo on loopback, ${seconds} s a row, on ${MACHINE}`];
  if (colyseus) lines.push("docs and tuned are the same game on Colyseus.");
  for (const [title, columns] of Object.entries(TABLES)) {
    lines.push("", title, " ".repeat(NAME_WIDTH) + columns.map(([n]) => n.padStart(9)).join(""));
    lines.push(...rows.map((row) => tableRow(row, columns)));
  }
  const [notes, verdicts] = [rows.flatMap(notesOn), judge(rows)];
  if (notes.length) lines.push("", "Notes", ...notes);
  if (verdicts.length) lines.push("", `${"Targets".padEnd(TARGET_WIDTH)} measured   target`);
  for (const { name, unit, measured, at_most, outcome } of verdicts) {
    const target = `<= ${String(at_most).padStart(5)} ${unit.padEnd(4)}`;
    lines.push(`${name.padEnd(TARGET_WIDTH)}${cell(measured, unit ? 3 : 0)} ${target} ${outcome}`);
  }
  return lines.join("\n");
}

/** @type {(rows: Row[], workload: string) => string | undefined} Nothing, without a valid row. */
export function asPlot(rows, workload) {
  const lines = PLOT_LINES.map((line) => {
    const cpu = (/** @type {Row} */ row) => (line.isFloor ? row.figures.floor_cpu : totalCpu(row));
    const points = rows
      .filter((row) => row.valid && row.workload === workload && row.system === line.system)
      .filter((row) => !Number.isNaN(cpu(row)))
      .filter((row, index, all) => row.players !== all[index - 1]?.players)
      .map((row) => [row.players, cpu(row), totalMib(row), Number(isOverloaded(row))]);
    return { ...line, points };
  }).filter(({ points }) => points.length);
  if (!lines.length) return;

  const curves = (/** @type {2 | 3} */ column) =>
    lines.flatMap(({ title, style, isFloor }, i) => {
      const curve = `$line${i} using 1:${column} title '${title}' with linespoints ls ${style}`;
      const rings = `$line${i} using 1:($4 > 0 ? $${column} : NaN) notitle with points \
        ls ${style} pointtype 6 linewidth 1.5 pointsize 1.4`;
      if (isFloor) return column === 2 ? curve : [];
      return [curve, rings];
    });
  const subtitle = `The ${workload} workload, on ${MACHINE.split(/[',]/)[0]}. A ring marks overload.`;
  return `${lines.map(({ points }, i) => dataBlock(`line${i}`, points)).join("\n")}
    ${heading("What players cost", subtitle, 0.085)}
    set style line 5 linecolor '#56b4e9' linewidth 2 pointtype 7 pointsize 0.5
    set style line 4 pointtype 7 pointsize 0.3
    set key at screen 0.07,0.81 width -2 maxrows 2
    set xrange [0:*]; set yrange [0:*]; set xlabel 'players'; set xtics 1000
    set multiplot
    set margins screen 0.085, screen 0.48, screen 0.12, screen 0.73
    set ylabel 'CPU, seconds a second' offset 1,0
    plot ${curves(2).join(", ")}
    unset key; unset label
    set margins screen 0.575, screen 0.97, screen 0.12, screen 0.73
    set ylabel 'resident memory, MiB' offset 1,0
    plot ${curves(3).join(", ")}
    unset multiplot`;
}
