// Plots are gnuplot scripts that carry their data and write SVG.

import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// Line styles 1 to 4 are the senders', in Okabe and Ito's colours for the colour-blind.
const THEME = `set encoding utf8
set terminal svg size 900,520 dynamic noenhanced font 'Helvetica,Arial,sans-serif,14' \
  background 'white'
set border 3 linecolor '#8c959f'
set tics nomirror out scale 0.5,0 textcolor '#424a53'
set xtics offset 0,0.3; set xlabel offset 0,0.9
set grid ytics linetype 1 linecolor '#e1e4e8'
set key at screen 0.105,0.845 left center Left reverse samplen 2 width -3 maxrows 1
set style line 1 linecolor '#d55e00' linewidth 2 pointtype 7 pointsize 0.5
set style line 2 linecolor '#e69f00' linewidth 2 pointtype 7 pointsize 0.5
set style line 3 linecolor '#0072b2' linewidth 4 pointtype 7 pointsize 0.7
set style line 4 linecolor '#24292f' linewidth 1.3 pointtype -1 dashtype '-'`;

/** @type {(name: string, rows: number[][]) => string} */
export const dataBlock = (name, rows) =>
  [`$${name} << END`, ...rows.map((row) => row.join(" ")), "END"].join("\n");

/** @type {(title: string, subtitle: string, left?: number) => string} */
export const heading = (title, subtitle, left = 0.115) => `
  set label 1 '${title}' at screen ${left},0.95 font ':Bold,18'
  set label 2 '${subtitle}' at screen ${left},0.9 textcolor '#57606a'`;

/** @param {string} script */
function runGnuplot(script) {
  // The user's own settings would restyle the plots.
  const run = spawnSync("gnuplot", ["--default-settings"], { input: `${THEME}\n${script}\n` });
  if (run.status === 0) return run.stdout;
  const cause = run.error?.message ?? String(run.stderr).trim().split("\n").at(-1);
  throw new Error(`--report needs gnuplot (Debian's gnuplot-nox): ${cause}`);
}

/**
 * Makes the folder and tries gnuplot, so that neither fails after minutes of measuring.
 * @param {string} folder
 */
export function prepareReport(folder) {
  runGnuplot("");
  if (!existsSync(folder)) mkdirSync(folder);
  accessSync(`${folder}/.`, constants.W_OK); // Only a folder has this entry.
}

/** @type {(folder: string, name: string, script: string) => void} */
export const draw = (folder, name, script) => writeFileSync(join(folder, name), runGnuplot(script));
