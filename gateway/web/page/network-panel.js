import { linkStateOf } from "./connection.js";
import { element, leaveFocus, ROOMY, setText } from "./dom.js";
import { box, line, OWN_COLOR, polygon } from "./shapes.js";
import { Surface } from "./surface.js";
import { createTrafficTable } from "./traffic-table.js";

const SAMPLE_MS = 500;
const SAMPLES_MAX = 60;
const STALL_SAMPLES = 20;
const STALL_COLOR = "#ff9a8a70";
const RATE_COLOR = "#6fdcea";
const STALL_HELP = "The share of the last 10 s in which state was held up";
const LOSS_HELP = "The share of state that never arrived, as the server measures it";
const CARRIER_NAMES = { websocket: "WebSocket", webtransport: "WebTransport" };

/** @typedef {{kbitPerS: number, rttMs: number, elapsedMs: number, stalledMs: number}} Sample */

/**
 * The link's carrier, rate, round trip and loss, with a plot of the last half minute. A WebSocket
 * hides loss: state is only held up until the lost packet has been sent again. So stalls stand in.
 * @param {import("../lib/index.js").Client} client
 */
export function createNetworkPanel(client) {
  const figures = element("dl");
  const [rate, rtt, stalls, loss] = [
    ["net-rate", "kbit/s", ""],
    ["net-rtt", "RTT ms", ""],
    ["net-stalls", "stalled %", STALL_HELP],
    ["net-loss", "loss %", LOSS_HELP],
  ].map(([id, name, title]) => {
    const value = element("dd", { id }, "–");
    figures.append(element("div", { title }, element("dt", {}, name), value));
    return value;
  });
  const [, , stallsFigure, lossFigure] = figures.children;
  lossFigure.toggleAttribute("hidden");
  const carrier = element("small", { id: "net-carrier" });
  const ariaLabel = "Rate, round trip and stalls";
  const plot = element("canvas", { id: "net-plot", role: "img", ariaLabel });
  const surface = new Surface(plot);
  const traffic = createTrafficTable(client);

  /** @type {Sample[]} */
  const samples = [];
  let last = { ...client.stats, at: performance.now() };
  setInterval(() => {
    const now = { ...client.stats, at: performance.now() };
    const elapsedMs = now.at - last.at;
    const kbitPerS = (8 * (now.receivedBytes - last.receivedBytes)) / elapsedMs;
    const stalledMs = now.stalledMs - last.stalledMs;
    if (samples.push({ ...now, kbitPerS, elapsedMs, stalledMs }) > SAMPLES_MAX) samples.shift();
    last = now;

    const online = ["connected", "playing"].includes(linkStateOf(client));
    setText(rate, kbitPerS.toFixed(kbitPerS < 100 ? 1 : 0));
    setText(rtt, online ? now.rttMs.toFixed(0) : "–");
    setText(stalls, online ? stalledPercent(samples.slice(-STALL_SAMPLES)).toFixed(0) : "–");
    setText(loss, online ? now.lossPercent.toFixed(0) : "–");
    stallsFigure.toggleAttribute("hidden", now.transport !== "websocket");
    lossFigure.toggleAttribute("hidden", now.transport === "websocket");
    setText(carrier, online ? CARRIER_NAMES[now.transport] : "");
    if (surface.begin()) drawPlot(surface, samples);
    traffic.sample();
  }, SAMPLE_MS);

  const panel = element("details", { id: "network", className: "panel", open: ROOMY.matches });
  panel.append(element("summary", { onmousedown: leaveFocus }, "Network", carrier), figures, plot);
  panel.append(traffic.table);
  return panel;
}

/** @param {Sample[]} samples */
function stalledPercent(samples) {
  const stalledMs = samples.reduce((sum, sample) => sum + sample.stalledMs, 0);
  const elapsedMs = samples.reduce((sum, sample) => sum + sample.elapsedMs, 0);
  return Math.min((100 * stalledMs) / elapsedMs, 100);
}

/**
 * @param {Surface} surface
 * @param {Sample[]} samples Oldest first.
 */
function drawPlot({ context, width, height }, samples) {
  const step = width / (SAMPLES_MAX - 1);
  const xOf = (/** @type {number} */ i) => width - step * (samples.length - 1 - i);
  /** @type {(key: keyof Sample, scaleMin: number) => number[]} A least scale keeps noise low. */
  const trace = (key, scaleMin) => {
    const scale = 1.15 * Math.max(scaleMin, ...samples.map((sample) => sample[key]));
    return samples.flatMap((sample, i) => [xOf(i), (height - 2) * (1 - sample[key] / scale)]);
  };
  context.clearRect(0, 0, width, height);
  // A stall is known once it is over, so its band reaches back from there.
  for (const [i, { stalledMs }] of samples.entries()) {
    box(context, STALL_COLOR, xOf(i), 0, (-step * stalledMs) / SAMPLE_MS, height);
  }
  const rates = trace("kbitPerS", 10);
  polygon(context, `${RATE_COLOR}30`, ...rates, width, height, xOf(0), height);
  line(context, RATE_COLOR, 1.5, ...rates);
  line(context, OWN_COLOR, 1.5, ...trace("rttMs", 100));
}
