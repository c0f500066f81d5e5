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

/** @type {(watchers: string[], seconds: number) => Promise<void>} */
async function measureFreshness(watchers, seconds) {
  const started = await start(watchers);
  const logs = started.map(({ client, carrier }) => {
    const log = { holds: /** @type {number[]} */ ([]), departures: 0, wasOn: true };
    for (const type of /** @type {const} */ (["enter", "update", "leave"])) {
      client.on(type, ({ entity, tick }) => log.holds.push(entity.id, tick, performance.now()));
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

  const toWallMicros = (/** @type {number} */ ms) =>
    Math.round((performance.timeOrigin + ms) * 1000);
  for (const [watcher, { holds, departures }] of logs.entries()) {
    const words = holds.map((word, i) => (i % 3 === 2 ? toWallMicros(word) : word));
    for (let at = 0; at < words.length; at += 3 * HOLDS_PER_LINE) {
      report("holds", watcher, ...words.slice(at, at + 3 * HOLDS_PER_LINE));
    }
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
