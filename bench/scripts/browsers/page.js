// The page of `freshet-bench browsers`. It watches the game with the real library, and reports
// through the console, which bench/browsers/chromium.c reads.
//
//     ?watchers=CARRIER:PORT,...   one client each
//     &seconds=S                   note each state that they hold for this long, and then report
//     &first=N                     or: start this many, and the rest after a pause

import { Client } from "./lib/index.js";

const POLL_MS = 50;
const PAUSE_MS = 1000;
const HOLDS_PER_LINE = 1000;
const HOLDS_PER_SECOND_MAX = 2500; // Each of 100 players in each of 20 turns, and some to spare.

const query = new URLSearchParams(location.search);
const sleep = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));
const report = (/** @type {(string | number)[]} */ ...words) => console.log(`@${words.join(" ")}`);

/** @param {string[]} watchers Resolves once each has a view, on the carrier that it should have. */
async function start(watchers) {
  const started = watchers.map((watcher) => {
    const [carrier, port] = watcher.split(":");
    const options = carrier === "websocket" ? { WebTransport: null } : {};
    const client = new Client({ url: `ws://127.0.0.1:${port}/`, watch: true, ...options });
    return { client, carrier };
  });
  const isReady = (/** @type {typeof started[0]} */ { client: { stats }, carrier }) =>
    stats.synced && stats.transport === carrier;
  while (!started.every(isReady)) await sleep(POLL_MS);
  return started;
}

/** Its memory is taken beforehand, since a log that grew would stall the page that it measures. */
class Holds {
  #words;
  #count = 0;

  /** @param {number} seconds */
  constructor(seconds) {
    this.#words = new Float64Array(3 * HOLDS_PER_SECOND_MAX * seconds).fill(0);
  }

  /** @param {{entity: {id: number}, tick: number}} event */
  add = ({ entity, tick }) => {
    this.#words[this.#count++] = entity.id;
    this.#words[this.#count++] = tick;
    this.#words[this.#count++] = Math.round((performance.timeOrigin + performance.now()) * 1000);
  };

  /** @param {number} watcher */
  report(watcher) {
    if (this.#count > this.#words.length) throw new RangeError("more states than the log holds");
    const words = this.#words.subarray(0, this.#count);
    for (let at = 0; at < words.length; at += 3 * HOLDS_PER_LINE) {
      report("holds", watcher, words.subarray(at, at + 3 * HOLDS_PER_LINE).join(" "));
    }
  }
}

/** @type {(watchers: string[], seconds: number) => Promise<void>} */
async function measureFreshness(watchers, seconds) {
  const allHolds = watchers.map(() => new Holds(seconds));
  const started = await start(watchers);
  const logs = started.map(({ client, carrier }, i) => {
    const log = { holds: allHolds[i], departures: 0, wasOn: true };
    for (const type of /** @type {const} */ (["enter", "update", "leave"])) {
      client.on(type, log.holds.add);
    }
    setInterval(() => {
      const isOn = client.stats.synced && client.stats.transport === carrier;
      if (log.wasOn && !isOn) log.departures++;
      log.wasOn = isOn;
    }, 5 * POLL_MS);
    return log;
  });
  report("ready");
  await sleep(seconds * 1000);

  for (const [watcher, { holds, departures }] of logs.entries()) {
    holds.report(watcher);
    report("departures", watcher, departures);
  }
  report("done");
}

/** @type {(watchers: string[], first: number) => Promise<void>} */
async function beALoad(watchers, first) {
  await start(watchers.slice(0, first));
  report("first");
  await sleep(PAUSE_MS);
  await start(watchers.slice(first));
  report("ready");
}

const watchers = query.get("watchers")?.split(",") ?? [];
if (query.has("first")) await beALoad(watchers, Number(query.get("first")));
else await measureFreshness(watchers, Number(query.get("seconds")));
