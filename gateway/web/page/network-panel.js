/** @import { Client } from "../lib/index.js" */

import { element, setText } from "./dom.js";
import { line, polygon } from "./shapes.js";
import { Surface } from "./surface.js";

const SAMPLE_MS = 500;
const SAMPLES_MAX = 60;
const RATE_COLOR = "#6fdcea";
const RTT_COLOR = "#ffd75e";

/** The link's rate, round trip and loss, with a plot of the last half minute. */
export class NetworkPanel {
  #rate = element("dd", { id: "net-rate" }, "–");
  #rtt = element("dd", { id: "net-rtt" }, "–");
  #loss = element("dd", { id: "net-loss" }, "–");
  #plot = element("canvas", { id: "net-plot", role: "img", ariaLabel: "Rate and round trip" });
  element = element(
    "details",
    { id: "network", className: "panel", open: matchMedia("(min-width: 700px)").matches },
    element("summary", {}, "Network"),
    element(
      "dl",
      {},
      element("div", {}, element("dt", {}, "kbit/s"), this.#rate),
      element("div", {}, element("dt", {}, "RTT ms"), this.#rtt),
      element("div", {}, element("dt", {}, "loss %"), this.#loss),
    ),
    this.#plot,
  );

  #client;
  #surface = new Surface(this.#plot);
  /** @type {{kbitPerS: number, rttMs: number}[]} */
  #samples = [];
  #sampledAt = performance.now();
  #receivedBytes = 0;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    setInterval(() => this.#sample(performance.now()), SAMPLE_MS);
  }

  /** @param {number} now */
  #sample(now) {
    const { receivedBytes, rttMs, lossPercent } = this.#client.stats;
    const kbitPerS = (8 * (receivedBytes - this.#receivedBytes)) / (now - this.#sampledAt);
    this.#receivedBytes = receivedBytes;
    this.#sampledAt = now;
    if (this.#samples.push({ kbitPerS, rttMs }) > SAMPLES_MAX) this.#samples.shift();

    const online = ["connected", "playing"].includes(this.#client.state);
    setText(this.#rate, kbitPerS.toFixed(kbitPerS < 100 ? 1 : 0));
    setText(this.#rtt, online ? rttMs.toFixed(0) : "–");
    setText(this.#loss, online ? lossPercent.toFixed(1) : "–");
    this.#draw();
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
