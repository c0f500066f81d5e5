// What /proc and a server's metrics say at one moment, and the figures that two such readings give.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { text } from "node:stream/consumers";

const SCRAPE_TIMEOUT_MS = 20_000;
const PROC_TICKS_PER_S = 100;
const TICK = "freshet_tick_seconds";

/**
 * @typedef {Record<string, number>} Metrics
 * @typedef {{admin: string, server: number, gateway?: number, bots: number[]}} Subjects
 * @typedef {Awaited<ReturnType<typeof takeReading>>} Reading
 */

const read = (/** @type {string} */ path) => readFileSync(path, "utf8");
const sum = (/** @type {number[]} */ values) => values.reduce((total, each) => total + each, 0);

/** @type {(page: string) => Metrics} */
export function parseMetrics(page) {
  const samples = [...page.matchAll(/^([^#\s]\S*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}

/** @param {string} admin */
export async function scrape(admin) {
  const options = { agent: false, signal: AbortSignal.timeout(SCRAPE_TIMEOUT_MS) };
  const [response] = await once(get(`http://${admin}/metrics`, options), "response");
  if (response.statusCode !== 200) throw new Error(`no metrics from ${admin}`);
  return parseMetrics(await text(response));
}

/**
 * The upper bound of the bucket that holds a quantile of what happened between two pages.
 * @type {(first: Metrics, last: Metrics, histogram: string, share: number) => number}
 */
export function quantile(first, last, histogram, share) {
  const gain = (/** @type {string} */ name) => last[name] - first[name];
  const wanted = share * gain(`${histogram}_count`);
  const buckets = Object.keys(last).filter((name) => name.startsWith(`${histogram}_bucket{`));
  const bound = buckets.find((name) => wanted > 0 && gain(name) >= wanted)?.split('"')[1];
  return bound === "+Inf" ? Infinity : Number(bound);
}

/** @param {number} pid A thread's schedstat counts nanoseconds, where stat counts hundredths. */
function cpuSeconds(pid) {
  const files = readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}/schedstat`);
  return sum(files.map((file) => Number.parseInt(read(file), 10))) / 1e9;
}

/** @param {number} pid */
export const residentMib = (pid) =>
  Number(read(`/proc/${pid}/status`).match(/VmRSS:\s*(\d+)/)?.[1]) / 1024;

function machineBusySeconds() {
  const states = read("/proc/stat").split(/\s+/, 9).slice(1).map(Number);
  const [idle, waitingForDisk] = states.slice(3);
  return (sum(states) - idle - waitingForDisk) / PROC_TICKS_PER_S;
}

/** @param {Subjects} subjects */
export async function takeReading({ admin, server, gateway, bots }) {
  /** @type {Metrics} */
  const counters = {
    ...(await scrape(admin)),
    seconds: performance.now() / 1000,
    server: cpuSeconds(server),
    gateway: gateway ? cpuSeconds(gateway) : NaN,
    bots: sum([process.pid, ...bots].map(cpuSeconds)),
    machine: machineBusySeconds(),
  };
  const memory = {
    server_mib: residentMib(server),
    gateway_mib: gateway ? residentMib(gateway) : NaN,
  };
  return { counters, memory };
}

/** @type {(first: Reading, last: Reading) => Metrics} CPU is in seconds a second. */
export function figuresBetween({ counters: first }, { counters: last, memory }) {
  const gain = (/** @type {string} */ name) => last[name] - first[name];
  const rate = (/** @type {string} */ name) => gain(name) / gain("seconds");
  const [ticks, missed] = [gain(`${TICK}_count`), gain("freshet_ticks_missed_total")];
  const ownCpu = rate("server") + (rate("gateway") || 0) + rate("bots");
  return {
    server_cpu: rate("server"),
    outside_sending_cpu: rate(`${TICK}_sum`) - rate("freshet_sending_seconds_total"),
    gateway_cpu: rate("gateway"),
    floor_cpu: NaN,
    bots_cpu: rate("bots"),
    other_cpu: Math.max(rate("machine") - ownCpu, 0),
    ...memory,
    tick_mean_ms: (1000 * gain(`${TICK}_sum`)) / ticks,
    tick_p50_ms: 1000 * quantile(first, last, TICK, 0.5),
    tick_p99_ms: 1000 * quantile(first, last, TICK, 0.99),
    ticks_missed: missed,
    overloaded_share: (missed + gain("freshet_ticks_overloaded_total")) / (missed + ticks),
    sent_datagrams_per_s: rate("freshet_sent_datagrams_total"),
    sent_bytes_per_s: rate("freshet_sent_bytes_total"),
    received_datagrams_per_s: rate("freshet_received_datagrams_total"),
    received_bytes_per_s: rate("freshet_received_bytes_total"),
    latecomers_joined: NaN,
    latecomers_seconds: NaN,
  };
}
