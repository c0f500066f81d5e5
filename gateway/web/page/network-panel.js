/** @import { Client } from "../lib/index.js" */

import { linkStateOf } from "./connection.js";
import { element, leaveFocus, ROOMY, setText } from "./dom.js";
import { line, polygon } from "./shapes.js";
import { Surface } from "./surface.js";

const SAMPLE_MS = 500;
const SAMPLES_MAX = 60;
const STALL_SAMPLES = 20;
const STALL_COLOR = "#ff9a8a70";
const RATE_COLOR = "#6fdcea";
const RTT_COLOR = "#ffd75e";

/**
 * The link's rate, round trip and stalls, with a plot of the last half minute. TCP hides loss from
 * a page, which sees only that state is held up until the lost packet has been sent again.
 */
export class NetworkPanel {
  #rate = element("dd", { id: "net-rate" }, "–");
  #rtt = element("dd", { id: "net-rtt" }, "–");
  #stalls = element("dd", { id: "net-stalls" }, "–");
  #plot = element("canvas", {
    id: "net-plot",
    role: "img",
    ariaLabel: "Rate, round trip and stalls",
  });
  element = element(
    "details",
    { id: "network", className: "panel", open: ROOMY.matches },
    element("summary", { onmousedown: leaveFocus }, "Network"),
    element(
      "dl",
      {},
      element("div", {}, element("dt", {}, "kbit/s"), this.#rate),
      element("div", {}, element("dt", {}, "RTT ms"), this.#rtt),
      element(
        "div",
        { title: "The share of the last 10 s in which state was held up" },
        element("dt", {}, "stalled %"),
        this.#stalls,
      ),
    ),
    this.#plot,
  );

  #client;
  #surface = new Surface(this.#plot);
  /** @type {{kbitPerS: number, rttMs: number, elapsedMs: number, stalledMs: number}[]} */
  #samples = [];
  #sampledAt = performance.now();
  #receivedBytes = 0;
  #stalledMs = 0;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    setInterval(() => this.#sample(performance.now()), SAMPLE_MS);
  }

  /** @param {number} now */
  #sample(now) {
    const { receivedBytes, rttMs, stalledMs } = this.#client.stats;
    const elapsedMs = now - this.#sampledAt;
    const kbitPerS = (8 * (receivedBytes - this.#receivedBytes)) / elapsedMs;
    this.#samples.push({ kbitPerS, rttMs, elapsedMs, stalledMs: stalledMs - this.#stalledMs });
    if (this.#samples.length > SAMPLES_MAX) this.#samples.shift();
    this.#receivedBytes = receivedBytes;
    this.#stalledMs = stalledMs;
    this.#sampledAt = now;

    const online = ["connected", "playing"].includes(linkStateOf(this.#client));
    setText(this.#rate, kbitPerS.toFixed(kbitPerS < 100 ? 1 : 0));
    setText(this.#rtt, online ? rttMs.toFixed(0) : "–");
    setText(this.#stalls, online ? this.#stalledPercent().toFixed(0) : "–");
    this.#draw();
  }

  #stalledPercent() {
    const recent = this.#samples.slice(-STALL_SAMPLES);
    const stalledMs = recent.reduce((sum, sample) => sum + sample.stalledMs, 0);
    const elapsedMs = recent.reduce((sum, sample) => sum + sample.elapsedMs, 0);
    return Math.min((100 * stalledMs) / elapsedMs, 100);
  }

  #draw() {
    const context = this.#surface.begin();
    if (!context) return;
    const { width, height } = this.#surface;
    const rates = this.#trace(
      this.#samples.map(({ kbitPerS }) => kbitPerS),
      10,
    );
    const rtts = this.#trace(
      this.#samples.map(({ rttMs }) => rttMs),
      100,
    );
    context.clearRect(0, 0, width, height);
    // A stall is known once it is over, so its band reaches back from there.
    const step = width / (SAMPLES_MAX - 1);
    context.fillStyle = STALL_COLOR;
    for (const [i, { stalledMs }] of this.#samples.entries()) {
      context.fillRect(rates[2 * i], 0, (-step * stalledMs) / SAMPLE_MS, height);
    }
    polygon(context, `${RATE_COLOR}30`, ...rates, width, height, rates[0], height);
    line(context, RATE_COLOR, 1.5, ...rates);
    line(context, RTT_COLOR, 1.5, ...rtts);
  }

  /**
   * @param {number[]} values Oldest first.
   * @param {number} scaleMin Keeps noise on a quiet link from filling the plot.
   */
  #trace(values, scaleMin) {
    const { width, height } = this.#surface;
    const scale = 1.15 * Math.max(scaleMin, ...values);
    return values.flatMap((value, i) => [
      width * (1 - (values.length - 1 - i) / (SAMPLES_MAX - 1)),
      (height - 2) * (1 - value / scale),
    ]);
  }
}
