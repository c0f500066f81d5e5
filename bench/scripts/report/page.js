import { p99, SENDERS } from "./results.js";

const HEAD = `<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content='width=device-width'>
<title>Freshet benchmark</title>
<style>
body { max-width: 900px; margin: 2rem auto; padding: 0 1rem; background: white;
       color: #24292f; font: 15px/1.5 Helvetica, Arial, sans-serif }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #e1e4e8; text-align: right }
th:first-child, td:first-child { padding-left: 0; text-align: left }
figure { margin: 2rem 0 } img { width: 100% } figcaption { color: #57606a }
.met { color: #1a7f37 } .missed { color: #cf222e; font-weight: bold }
</style>
<h1>Freshet benchmark</h1>`;

/** Rows of these kinds have the workload and link of another row, so their names say the kind. */
const NAMED_KINDS = ["hot-entity", "idle", "slow-neighbor", "endurance", "browser", "arena"];

/** @param {string} text */
const escaped = (text) => text.replace(/[<&]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** @param {?number | undefined} value */
const rounded = (value) => (value == null ? "&ndash;" : Number(value.toPrecision(4)));

/** @type {(value: ?number, decimals: number) => string} */
const cell = (value, decimals) =>
  `<td>${value === null || Number.isNaN(value) ? "&ndash;" : value.toFixed(decimals)}`;

/** @type {(title: string, columns: string[], rows: string[]) => string[]} */
function table(title, columns, rows) {
  const head = `<h2>${title}</h2>\n<table>\n<tr><th><th>${columns.join("<th>")}`;
  return rows.length ? [head, ...rows, "</table>"] : [];
}

/** @param {import("./results.js").Target} target */
function targetRow({ name, unit, measured, met, at_least, at_most }) {
  const bound = at_least === undefined ? `&le; ${rounded(at_most)}` : `&ge; ${rounded(at_least)}`;
  const result = met ? "met" : "missed";
  const figures = `<td>${rounded(measured)} ${unit}<td>${bound} ${unit}`;
  return `<tr><td>${escaped(name)}${figures}<td class=${result}>${result}`;
}

/** @param {import("./results.js").Trial} trial */
function trialRow({ kind, workload, link, senders }) {
  if (!senders.freshet) return [];
  const name = `${workload}, ${link}${NAMED_KINDS.includes(kind) ? `, ${kind}` : ""}`;
  const delays = SENDERS.map((sender) => cell(p99(senders[sender]), 0)).join("");
  const { down_kbit_per_s: down, up_kbit_per_s: up } = senders.freshet;
  return `<tr><td>${name}${delays}${cell(down.total, 1)}${cell(up.total, 1)}`;
}

/** @type {(run: import("./results.js").Results, plots: import("./plots.js").Plot[]) => string} */
export const page = (run, plots) =>
  [
    HEAD,
    `<p>${escaped(run.game)} in ${run.time} time: ${run.seconds} s a run,`,
    `the first ${run.warmUpSeconds} s left out, seed ${run.seed}.`,
    "Every figure is in <a href=results.json>results.json</a>.",
    ...table("Targets", ["measured", "target", ""], run.targets.map(targetRow)),
    ...plots.map(
      ({ file, caption }) =>
        `<figure><img src=${file} alt=Plot><figcaption>${caption}</figcaption></figure>`,
    ),
    ...table(
      "Each sender's p99 update delay in ms, and Freshet's kbit/s",
      [...SENDERS, "down", "up"],
      run.trials.flatMap(trialRow),
    ),
  ].join("\n");
