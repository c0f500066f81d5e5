// `freshet-bench run --report` calls this twice: with a folder before it measures, and afterwards
// with the folder, the setup, and the results on stdin.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { draw, prepareReport } from "../gnuplot.js";
import { page } from "./page.js";
import { plotsOf } from "./plots.js";

const [folder, setup] = process.argv.slice(2);
try {
  prepareReport(folder);
  if (setup) {
    const json = readFileSync(0, "utf8");
    writeFileSync(join(folder, "results.json"), json);
    const results = { ...JSON.parse(json), ...JSON.parse(setup) };
    const plots = plotsOf(results);
    writeFileSync(join(folder, "index.html"), page(results, plots));
    for (const { file, script } of plots) draw(folder, file, script);
  }
} catch (error) {
  console.error(/** @type {Error} */ (error).message);
  process.exitCode = 1;
}
