// Plots of what `freshet-bench run --json` prints. A missing figure is null there.

import { dataBlock, heading } from "../gnuplot.js";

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
 *
 * @typedef {{file: string, caption: string, script: string}} Plot
 * @typedef {(trials: Trial[], run: Results) => Plot | undefined} Plotter It gets one trial or more.
 */

const SENDERS = ["relay", "unpaced", "freshet", "limit"];
const SENDER_TITLES = ["relay everything", "newest, unpaced", "Freshet", "told the true rate"];
const RATIO_MAX = 100; // An infinite ratio is drawn at the top of its plot.

/** @param {?Measures} measures */
const p99 = (measures) => measures?.update_delay_ms.p99 ?? NaN;

/** @type {(trial: Trial, otherMs: number) => number} The rule is that of bench/run/ratios.h. */
function times(trial, otherMs) {
  const ownMs = p99(trial.senders.freshet);
  if (Number.isNaN(ownMs)) return Number.isNaN(otherMs) ? NaN : Infinity;
  return Number.isNaN(otherMs) || ownMs === otherMs ? 1 : ownMs / otherMs;
}

/** @type {(title: string, trial: Trial, run: Results) => string} Plots columns 2 to 5 of $data. */
function plotDelays(title, { kind, workload, rtt_ms, senders }, run) {
  const style = kind === "matrix" ? "lines" : "linespoints";
  const lines = SENDER_TITLES.map(
    (name, i) => `$data using 1:${i + 2} title '${name}' with ${style} linestyle ${i + 1}`,
  );
  const game = `${run.players[workload]} players, the ${workload} workload`;
  return `${heading(title, `${game}, ${rtt_ms} ms round trip, in ${run.time} time`)}
    set logscale y; set yrange [30:1e3<*]; set autoscale yfixmax
    set offsets 0, 0, graph 0.04, 0
    set ytics ('0.03 s' 30, '0.1 s' 100, '0.3 s' 300, '1 s' 1e3, '3 s' 3e3, '10 s' 1e4, \
      '30 s' 3e4, '100 s' 1e5)
    set ylabel 'p99 update delay' offset 1.8,0
    plot ${lines.filter((_, i) => senders[SENDERS[i]]).join(", ")}`;
}

/** @type {(trials: Trial[], swept: "rate_kbit_per_s" | "loss_percent") => string} */
function sweepData(trials, swept) {
  const rows = trials.map(({ senders, [swept]: value }) => {
    const { headers, state, repeats, undelivered } = senders.freshet?.down_kbit_per_s ?? {};
    const delays = SENDERS.map((sender) => p99(senders[sender]));
    return [value, ...delays, headers, state, repeats, undelivered];
  });
  return dataBlock("data", rows);
}

/** @param {number} worst */
const ratioAxis = (worst) => `
  set logscale y 2; set yrange [0.5<*<0.9:${1.1 * Math.min(Math.max(worst, 2), RATIO_MAX)}]
  set ytics (0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20, 50, 100); set format y '%g ×'`;

/** @type {Plotter} */
function step([trial], run) {
  const rows = run.stepKbitPerS.map((rate, second) => [
    second + 0.5,
    ...SENDERS.map((sender) => trial.senders[sender]?.p99_delay_ms_by_second[second] ?? NaN),
    rate,
  ]);
  const caption = `The p99 delay of each second's changes, while the link's rate falls from 1,000
    to 32 kbit/s and comes back.`;
  const script = `${dataBlock("data", rows.slice(run.warmUpSeconds))}
    set xrange [${run.warmUpSeconds}:${run.seconds}]
    set multiplot
    set margins screen 0.115, screen 0.97, screen 0.12, screen 0.24
    set logscale y; set yrange [10:1500]; set ytics ('32' 32, '1,000' 1000)
    set xlabel 'seconds'; set ylabel 'link, kbit/s' offset 1.5,0
    plot $data using 1:6:(1) with boxes notitle fillcolor '#c8d1da' \
      fillstyle solid border linecolor '#c8d1da'
    set margins screen 0.115, screen 0.97, screen 0.28, screen 0.8
    unset xlabel; set format x ''
    ${plotDelays("How far behind a player is when the link collapses", trial, run)}
    unset multiplot`;
  return { file: "step.svg", caption, script };
}

/** @type {Plotter} */
function rate(trials, run) {
  const caption = `Below the rate that the game needs, a sender without a pacer fills the link's
    queue. Its delay is bounded only by the run's length.`;
  const script = `${sweepData(trials, "rate_kbit_per_s")}
    set margins screen 0.115, screen 0.97, screen 0.12, screen 0.8
    set logscale x 2; set xrange [7.5:272]
    set xtics (8, 12, 16, 24, 32, 48, 64, 96, 128, 256)
    set xlabel 'link rate, kbit/s'
    ${plotDelays("How far behind a player is on a slow link", trials[0], run)}`;
  return { file: "rate.svg", caption, script };
}

/** @type {Plotter} */
function loss(trials, run) {
  const caption = `As loss grows on a 256 kbit/s link, Freshet spends spare bandwidth on repeats,
    so that an update seldom waits for a round trip.`;
  const script = `${sweepData(trials, "loss_percent")}
    set multiplot
    set margins screen 0.115, screen 0.47, screen 0.12, screen 0.74
    set key at screen 0.105,0.815 width 0 maxrows 2
    set style data histograms; set style histogram rowstacked; set boxwidth 0.7
    set style fill solid border linecolor 'white'
    set xrange [-0.6:|$data|-0.4]; set yrange [0:*]
    set xlabel 'packets lost each way, %'; set ylabel 'sent by Freshet, kbit/s' offset 1,0
    plot $data using 6:xtic(1) title 'headers' linecolor '#8c959f', \
      '' using 7 title 'state' linecolor '#0072b2', \
      '' using 8 title 'repeats' linecolor '#56b4e9', '' using 9 title 'lost' linecolor '#cc79a7'
    set margins screen 0.6, screen 0.97, screen 0.12, screen 0.74
    set key at screen 0.57,0.815 width -4; set xrange [-1:31]; set xtics auto
    ${plotDelays("What packet loss costs", trials[0], run)}
    unset multiplot`;
  return { file: `loss-${trials[0].workload}.svg`, caption, script };
}

/** @type {Plotter} */
function eventLoads(trials) {
  const rates = [...new Set(trials.map((trial) => trial.rate_kbit_per_s))];
  const rows = trials.map((trial) => {
    const { rate_kbit_per_s: rate, rtt_ms, workload, senders, alone } = trial;
    const shift = 0.55 * Math.log10(rtt_ms / 100) + (workload === "steer" ? -0.05 : 0.05);
    const ratio = Number.isNaN(p99(alone)) ? NaN : Math.min(times(trial, p99(alone)), RATIO_MAX);
    const goodput = senders.freshet?.reliable_events?.goodput_kbit_per_s ?? 0;
    return [rates.indexOf(rate) + shift, trial.event_percent, ratio, (100 * goodput) / rate];
  });
  const ratios = rows.map((row) => row[2]).filter(Number.isFinite);
  if (!ratios.length) return;
  const caption = `State beside reliable events, against Freshet alone on the rate that they
    leave. The line is the target.`;
  const subtitle = "At each rate, round trips of 30, 100 and 300 ms, each in steer and then world";
  const script = `${dataBlock("data", rows)}
    set xrange [-0.5:${rates.length - 0.5}]; set xtics (${rates.map((each, i) => `'${each}' ${i}`)})
    loads = '4 50 150'; colours = '#56b4e9 #0072b2 #d55e00'
    dots(column) = sprintf('for [i=1:3] $data using 1:($2 == word(loads, i) + 0 ? $%d : NaN) \
      with points pointtype 3 + 2 * i pointsize 0.7 linecolor rgb word(colours, i)', column)
    set multiplot
    set margins screen 0.63, screen 0.97, screen 0.12, screen 0.8
    set xlabel 'link rate, kbit/s'; set yrange [0:100]
    set ylabel 'events delivered, % of the link' offset 1.5,0
    eval 'plot '.dots(4).' notitle'
    set margins screen 0.115, screen 0.52, screen 0.12, screen 0.8
    ${heading("State and events share a link", subtitle)}
    set key width 0; set ylabel 'p99 update delay against alone' offset 1,0
    ${ratioAxis(Math.max(...ratios))}
    eval 'plot '.dots(3).' title "events at ".word(loads, i)."%", \
      1.5 title "target" with lines linestyle 4'
    unset multiplot`;
  return { file: "events.svg", caption, script };
}

/** @type {Plotter} */
function randomLinks(trials, { sweep }) {
  if (!sweep.links) return;
  const ratios = trials.map((trial) => {
    const baselines = [trial.senders.limit, trial.senders.unpaced].map(p99).filter(Number.isFinite);
    return Math.min(times(trial, baselines.length ? Math.min(...baselines) : NaN), RATIO_MAX);
  });
  const sorted = ratios.filter(Number.isFinite).sort((a, b) => a - b);
  const rows = sorted.map((ratio, i) => [(100 * (i + 1)) / sorted.length, ratio]);
  const shown = (/** @type {string} */ key) => sweep[key]?.toFixed(2) ?? "inf";
  const subtitle =
    `${sweep.links} random links: median ${shown("median")}, 95th percentile ${shown("p95")}, ` +
    `worst ${shown("worst")}; ${sweep.unconnected.length} more with nothing to measure`;
  const caption = `Each dot is a random link. The line is the target: 95% of them within 1.5 times
    the better baseline, and all within twice.`;
  const script = `${dataBlock("data", rows)}
    $target << END\n0 1.5\n95 1.5\n95 2\n100 2\nEND
    ${ratioAxis(Math.max(...sorted))}
    ${heading("How close to the best a player gets on any link", subtitle)}
    set margins screen 0.115, screen 0.97, screen 0.12, screen 0.8
    set key width 0; set xrange [0:101]; set xlabel 'links, from best to worst, %'
    set ylabel 'p99 update delay against the better baseline' offset 1,0
    plot $data title 'Freshet' with points linestyle 3 pointsize 0.45, \
      $target title 'target' with lines linestyle 4`;
  return { file: "sweep.svg", caption, script };
}

/** @type {(run: Results) => Plot[]} The plots whose trials the run has. */
export function plotsOf(run) {
  /** @type {(plotter: Plotter, wanted: Partial<Trial>) => Plot | undefined} */
  function plot(plotter, { kind, workload, link }) {
    const trials = run.trials
      .filter((trial) => trial.kind === kind && (!workload || trial.workload === workload))
      .filter((trial) => !link || trial.link === link);
    return trials.length ? plotter(trials, run) : undefined;
  }
  return [
    plot(step, { kind: "matrix", workload: "steer", link: "step" }),
    plot(rate, { kind: "rate-sweep", workload: "steer" }),
    ...Object.keys(run.players).map((workload) => plot(loss, { kind: "loss-sweep", workload })),
    plot(eventLoads, { kind: "event-load" }),
    plot(randomLinks, { kind: "random-link" }),
  ].filter((each) => each !== undefined);
}
