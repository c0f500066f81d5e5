// `freshet-bench run --report` calls this twice with a folder: before it measures, with null on
// stdin, and afterwards with the Report.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { draw, prepareReport } from "../gnuplot.js";
import { plotsOf } from "./plots.js";

/** @param {import("./plots.js").Plot} plot */
const figure = ({ file, caption }) =>
  `<figure><img src=${file} alt=Plot><figcaption>${caption}</figcaption></figure>`;

/** @type {(plots: import("./plots.js").Plot[], tables: string) => string} */
const page = (plots, tables) => `<!doctype html>
<html lang=en>
<meta charset=utf-8>
<meta name=viewport content='width=device-width'>
<title>Freshet benchmark</title>
<style>
body { max-width: 900px; margin: 2rem auto; padding: 0 1rem; background: white;
       color: #24292f; font: 15px/1.5 Helvetica, Arial, sans-serif }
figure { margin: 2rem 0 } img { width: 100% } figcaption { color: #57606a }
pre { overflow-x: auto; font-size: 12px } b { color: #cf222e }
</style>
<h1>Freshet benchmark</h1>
<p>The <a href=#tables>tables and targets</a> follow the plots.
Every figure is in <a href=results.json>results.json</a>.
${plots.map(figure).join("\n")}
<pre id=tables>
${tables.replace(/[<&]/g, (mark) => `&#${mark.charCodeAt(0)};`).replace(/MISSED/g, "<b>$&</b>")}
</pre>`;

const folder = process.argv[2];
try {
  prepareReport(folder);
  const report = JSON.parse(readFileSync(0, "utf8"));
  if (report) {
    writeFileSync(join(folder, "results.json"), report.json);
    const plots = plotsOf({ ...JSON.parse(report.json), ...report });
    writeFileSync(join(folder, "index.html"), page(plots, report.tables));
    for (const { file, script } of plots) draw(folder, file, script);
  }
} catch (error) {
  console.error(/** @type {Error} */ (error).message);
  process.exitCode = 1;
}
