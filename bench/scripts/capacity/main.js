// `freshet-bench capacity` reads its flags and becomes this script, with one JSON argument.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { draw, prepareReport } from "../gnuplot.js";
import { asJson, asPlot, asTables } from "./output.js";
import { Programs } from "./programs.js";
import { isColyseus, isPlain, nameOf, planRows, UsageError } from "./rows.js";
import { measureColyseus, measureFloor, measureFreshet, startColyseus } from "./systems.js";

/** @typedef {import("./rows.js").Row} Row */

/** @type {import("./rows.js").Settings} */
const settings = JSON.parse(process.argv[2]);
const interrupter = new AbortController();
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => interrupter.abort());

/** @type {(measure: import("./systems.js").Measure, row: Row) => Promise<?string>} Says what failed. */
async function attempt(measure, row) {
  interrupter.signal.throwIfAborted();
  const programs = new Programs(interrupter.signal);
  try {
    await measure(row, settings, programs);
    return null;
  } catch (error) {
    interrupter.signal.throwIfAborted();
    // A program's last words explain more than the errors that follow from its end.
    return (programs.signal.reason ?? error).message;
  } finally {
    await programs.stop();
  }
}

/** @param {Row} row */
async function checkColyseus(row) {
  const folder = settings.colyseus ?? "";
  if (!existsSync(join(folder, "node_modules/@colyseus/core")))
    throw new Error(`no Colyseus in ${folder}; run 'npm ci' in a checkout's bench/colyseus`);
  const failure = await attempt(async (...run) => {
    await startColyseus("server.js", {}, ...run).says(/listening on/);
  }, row);
  if (failure) throw new Error(`--colyseus: ${failure}`);
}

/** @param {string} text */
const showProgress = (text) => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`);

/** @param {Row[]} rows */
async function measureAll(rows) {
  for (const [index, row] of rows.entries()) {
    showProgress(`[${index + 1}/${rows.length}] ${nameOf(row)}`);
    const failure = await attempt(isColyseus(row.system) ? measureColyseus : measureFreshet, row);
    row.flaw ??= failure;
    if (failure || row.system !== "native" || !isPlain(row)) continue;
    const floorFailure = await attempt(measureFloor, row);
    row.flaw ??= floorFailure;
  }
}

/** @type {(rows: Row[], folder: string) => void} */
function writeReport(rows, folder) {
  writeFileSync(join(folder, "capacity.json"), `${asJson(rows, settings)}\n`);
  for (const workload of ["crowd", "world"]) {
    const script = asPlot(rows, workload);
    if (script) draw(folder, `cost-${workload}.svg`, script);
  }
}

try {
  const rows = planRows(settings);
  const colyseusRow = rows.find((row) => isColyseus(row.system));
  if (settings.report) prepareReport(settings.report);
  if (colyseusRow) await checkColyseus(colyseusRow);
  await measureAll(rows).finally(() => showProgress(""));
  console.log((settings.json ? asJson : asTables)(rows, settings));
  if (settings.report) writeReport(rows, settings.report);
  const failed = rows.find((row) => !row.figures);
  if (failed) throw new Error(`${nameOf(failed)}: ${failed.flaw}`);
} catch (error) {
  if (!interrupter.signal.aborted) {
    console.error(`freshet-bench capacity: error: ${/** @type {Error} */ (error).message}`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
