import { element } from "./dom.js";

const ROWS_MAX = 6;
const SNAPSHOTS_MAX = 20;

/** @typedef {{at: number, bytes: Map<string, number>}} Snapshot */

/**
 * The fields and events that have cost most of late. Call `sample` twice a second.
 * @param {import("../lib/index.js").Client} client
 */
export function createTrafficTable(client) {
  const body = element("tbody");
  const heads = [element("th", {}, "Mostly for"), element("th", {}, "kbit/s")];
  const table = element(
    "table",
    { id: "net-traffic", title: "Kinds' fields, and events, over the last 10 s", hidden: true },
    element("thead", {}, element("tr", {}, ...heads)),
    body,
  );
  /** @type {Snapshot[]} */
  const snapshots = [];

  function sample() {
    const bytes = new Map(client.traffic.map((row) => [labelOf(row), row.bytes]));
    const now = { at: performance.now(), bytes };
    if (snapshots.push(now) > SNAPSHOTS_MAX) snapshots.shift();
    const rates = ratesBetween(snapshots[0], now).slice(0, ROWS_MAX);
    table.hidden = rates.length === 0;
    body.replaceChildren(...rates.map((rate) => rowOf(rate, rates[0].kbitPerS)));
  }
  return { table, sample };
}

/** @param {import("../lib/index.js").TrafficRow} row */
function labelOf(row) {
  return "event" in row ? `event ${row.event}` : `${row.kind} · ${row.field}`;
}

/**
 * @param {Snapshot} before
 * @param {Snapshot} after
 */
function ratesBetween(before, after) {
  return [...after.bytes]
    .map(([label, bytes]) => {
      const kbitPerS = (8 * (bytes - (before.bytes.get(label) ?? 0))) / (after.at - before.at);
      return { label, kbitPerS };
    })
    .filter(({ kbitPerS }) => kbitPerS > 0)
    .sort((a, b) => b.kbitPerS - a.kbitPerS);
}

/**
 * @param {{label: string, kbitPerS: number}} rate
 * @param {number} highestKbitPerS
 */
function rowOf({ label, kbitPerS }, highestKbitPerS) {
  const name = element("td", { title: label }, label);
  name.style.backgroundSize = `${(100 * kbitPerS) / highestKbitPerS}% 100%`;
  return element("tr", {}, name, element("td", {}, kbitPerS.toFixed(kbitPerS < 10 ? 2 : 0)));
}
