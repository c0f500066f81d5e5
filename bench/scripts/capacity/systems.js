// How each system is started and measured. Each function fills in its row, or throws.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { figuresBetween, residentMib, scrape, takeReading } from "./readings.js";
import { latecomersOf, SCENES, sendRateOf, workloadOf } from "./rows.js";

/**
 * @typedef {(row: import("./rows.js").Row, settings: import("./rows.js").Settings,
 *   programs: import("./programs.js").Programs) => Promise<void>} Measure
 * @typedef {import("./programs.js").Program} Program
 */

const LISTENING = /listening on (?:port )?([\d.:]+)\s/;
const ADMIN = /admin on http:\/\/([\d.:]+)[/\s]/;
const ANY_PORT = "127.0.0.1:0";
const USUAL_CLIENTS_MAX = 4000;
const STEP_TIMEOUT_MS = 3_600_000; // The swarm gives up by itself when its bots cannot join.
const FLOOR_SECONDS_MAX = 5;

// These two are the same as in bench/swarm.
const PROBE_COUNT = 8;
const BEHIND_SHARE_MAX = 0.01;

/** @param {Record<string, string | number>} values */
const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);

/** @type {Measure} */
export async function measureFreshet(row, settings, programs) {
  const { seconds, programs: paths } = settings;
  const { bots: workload, stageFlags, threads } = SCENES[row.workload];
  const { worldSize, viewRadius } = workloadOf(row, settings);
  const clients = Math.max(row.players + latecomersOf(row) + PROBE_COUNT, USUAL_CLIENTS_MAX);
  const listener = { listen: ANY_PORT, "max-clients": clients };
  const server = programs.start(
    stageFlags ? paths.bench : paths.server,
    ...(stageFlags ? ["stage", ...stageFlags] : []),
    ...flags({ ...listener, admin: ANY_PORT, spawn: "random", seed: 1 }),
    ...flags({ "world-size": worldSize, "view-radius": viewRadius }),
    ...flags({ "send-rate": sendRateOf(row), ...(threads && { threads }) }),
  );
  const [address, admin] = [await server.says(LISTENING), await server.says(ADMIN)];
  const gateway =
    row.system === "gateway"
      ? programs.start(paths.gateway, ...flags({ ...listener, server: address }))
      : undefined;
  const swarm = programs.start(
    paths.bench,
    "swarm",
    "--steps",
    ...flags({ server: address, workload, count: row.players, latecomers: latecomersOf(row) }),
    ...flags({ seconds, "warm-up": seconds / 2, seed: 1 }),
    ...(gateway ? ["--gateway", await gateway.says(LISTENING)] : []),
  );

  /** @type {<T>(step: string, read: () => T | Promise<T>) => Promise<T>} */
  const atStep = async (step, read) => {
    await swarm.says(new RegExp(`^${step}$`, "m"), STEP_TIMEOUT_MS);
    const reading = await read();
    swarm.resume();
    return reading;
  };
  const subjects = { admin, server: server.pid, gateway: gateway?.pid, bots: [swarm.pid] };
  const empty_server_mib = await atStep("joining", () => residentMib(server.pid));
  const first = await atStep("measuring", () => takeReading(subjects));
  const last = await atStep("measured", () => takeReading(subjects));
  const json = await swarm.says(/^(\{.*\})\n/m);
  const { flaw, ...seen } = JSON.parse(json, (_key, value) => value ?? NaN);
  row.figures = { ...figuresBetween(first, last), empty_server_mib, ...seen };
  row.flaw = flaw || null;
  row.valid = !flaw;
}

/** @type {Measure} Measures bare socket calls that move as many datagrams as the row's server. */
export async function measureFloor({ figures }, settings, programs) {
  const traffic = flags({
    sent: figures.sent_datagrams_per_s,
    "sent-bytes": figures.sent_bytes_per_s,
    received: figures.received_datagrams_per_s,
    "received-bytes": figures.received_bytes_per_s,
    seconds: Math.min(settings.seconds / 4, FLOOR_SECONDS_MAX),
  });
  const floor = programs.start(settings.programs.bench, "floor", ...traffic);
  figures.floor_cpu = Number(await floor.says(/([\d.]+) s\/s/));
}

/** @type {(script: string, more: object, ...rest: Parameters<Measure>) => Program} */
export function startColyseus(script, more, row, settings, programs) {
  // All three programs take the same settings; see bench/colyseus/settings.js.
  const json = JSON.stringify({ form: row.system, ...workloadOf(row, settings), port: 0, ...more });
  return programs.start(process.execPath, join(settings.colyseus ?? "", script), json);
}

/** @type {Measure} */
export async function measureColyseus(row, settings, programs) {
  const server = startColyseus("server.js", {}, row, settings, programs);
  const [admin, port] = [await server.says(ADMIN), Number(await server.says(LISTENING))];
  const probes = startColyseus("probes.js", { port, count: PROBE_COUNT }, row, settings, programs);
  const probesAdmin = await probes.says(ADMIN);
  const empty_server_mib = residentMib(server.pid);
  const bots = startColyseus("bots.js", { port, count: row.players }, row, settings, programs);
  const botsAdmin = await bots.says(ADMIN);

  async function waitAndRead() {
    await sleep(1000 * settings.seconds, null, { signal: programs.signal });
    const reading = await takeReading({ admin, server: server.pid, bots: [bots.pid, probes.pid] });
    Object.assign(reading.counters, await scrape(botsAdmin));
    // The probes' page covers the time since it was last read.
    return { ...reading, delays: await scrape(probesAdmin) };
  }
  // Its warm-up is twice Freshet's, because its code is compiled as it runs.
  const [first, last] = [await waitAndRead(), await waitAndRead()];
  const gain = (/** @type {string} */ name) => last.counters[name] - first.counters[name];
  row.figures = {
    ...figuresBetween(first, last),
    empty_server_mib,
    update_delay_ms: last.delays,
    packets_per_s: gain("packets_total") / gain("seconds") / row.players,
    payload_bytes_per_s: gain("payload_bytes_total") / gain("seconds") / row.players,
  };
  const behind = gain("behind_seconds_total") / gain("seconds");
  row.valid = behind <= BEHIND_SHARE_MAX;
  if (!row.valid) row.flaw = `the bots were behind for ${(100 * behind).toFixed(1)}% of the time`;
}
