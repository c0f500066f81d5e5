// The rows of a capacity run. A new workload is an entry in SCENES and a line in STANDARD_ROWS.

/**
 * @typedef {object} Settings The flags, and what else bench/capacity/command.c passes on.
 * @property {?string} workload One or more, with commas between them.
 * @property {?string} system
 * @property {number} players 0 chooses the standard counts.
 * @property {number} runs 0 chooses the standard numbers.
 * @property {number} seconds
 * @property {?string} colyseus
 * @property {?string} report
 * @property {boolean} json
 * @property {number} botsMax
 * @property {Record<"server" | "gateway" | "bench", string>} programs
 * @property {Record<string, Workload>} workloads
 *
 * @typedef {Record<"worldSize" | "viewRadius" | "roamUnits" | "intervalMs", number>} Workload
 *
 * @typedef {object} Scene A workload of the bots, and what else happens in its world.
 * @property {string} bots
 * @property {number} [densityOf] The world shrinks until it is as full as with this many players.
 * @property {number} [latecomersPerPlayer]
 * @property {number} [sendRate]
 * @property {number} [threads]
 * @property {string[]} [stageFlags] With these, the server is `freshet-bench stage`.
 *
 * @typedef {object} Row It has the shape that --json prints.
 * @property {string} workload The name of its scene.
 * @property {number} players
 * @property {string} system
 * @property {number} run From 1, among the rows of the same name.
 * @property {boolean} valid
 * @property {?string} flaw
 * @property {any} figures Null unless it was measured. What does not apply is NaN.
 */

export class UsageError extends Error {}

/** @type {Record<string, Scene>} */
export const SCENES = {
  crowd: { bots: "crowd" },
  world: { bots: "world" },
  dense: { bots: "world", densityOf: 4000 },
  rush: { bots: "world", latecomersPerPlayer: 2 },
  pile: { bots: "world", latecomersPerPlayer: 2, stageFlags: ["--pile"] },
  idle: { bots: "world", stageFlags: ["--idle", "50000"] },
  threads: { bots: "world", threads: 2 },
  vast: { bots: "world", densityOf: 4000, sendRate: 5 },
  "world-can-see": { bots: "world", stageFlags: ["--can-see"] },
  "crowd-can-see": { bots: "crowd", stageFlags: ["--can-see"] },
};

const SYSTEMS = ["native", "gateway", "docs", "tuned"];
export const OVERLOADED_SHARE_MAX = 0.05;
export const STEADY_RUNS = 5;
const USUAL_SEND_RATE = 20;

/** @type {[workload: string, players: number, systems: string[], runs?: number][]} */
const STANDARD_ROWS = [
  ["crowd", 100, ["native", "docs", "tuned"]],
  ["crowd", 1000, SYSTEMS],
  ["crowd-can-see", 1000, ["native"]],
  ["crowd", 2000, ["native"]],
  ["crowd", 4000, ["native"]],
  ["world", 100, SYSTEMS],
  ["world", 1000, SYSTEMS],
  ["world-can-see", 1000, ["native"]],
  ["world", 1500, ["gateway"]],
  ["world", 2000, ["native", "tuned"]],
  ["world", 4000, ["native"], STEADY_RUNS],
  ["threads", 4000, ["native"]],
  ["vast", 10000, ["native"]],
  ["dense", 400, ["native"]],
  ["rush", 1000, ["native"]],
  ["pile", 1000, ["native"]],
  ["idle", 100, ["native"]],
];

/** @param {string} system */
export const isColyseus = (system) => system === "docs" || system === "tuned";

/** @param {Row} row Only a scene with nothing added has a floor, and a twin on Colyseus. */
export const isPlain = ({ workload }) =>
  Object.keys(SCENES[workload]).every((key) => key === "bots" || key === "densityOf");

/** @param {Row} row */
export const sendRateOf = ({ workload }) => SCENES[workload].sendRate ?? USUAL_SEND_RATE;

/** @param {Row} row */
export const nameOf = (row) => `${row.workload} ${row.players} ${row.system}`;

/** @param {Row} row */
export const latecomersOf = (row) => row.players * (SCENES[row.workload].latecomersPerPlayer ?? 0);

/** @param {Row} row */
export const totalCpu = ({ figures }) => figures.server_cpu + (figures.gateway_cpu || 0);

/** @param {Row} row */
export const totalMib = ({ figures }) => figures.server_mib + (figures.gateway_mib || 0);

/**
 * An overloaded row's CPU is what the machine had to give, and not what its players cost.
 * A gateway that cannot keep up shows only in the delay, which is usually half a send interval.
 * @param {Row} row
 */
export const isOverloaded = (row) =>
  row.figures?.overloaded_share > OVERLOADED_SHARE_MAX ||
  (!isColyseus(row.system) && row.figures?.update_delay_ms?.p50 > 1000 / sendRateOf(row));

/** @type {(row: Row, settings: Settings) => Workload} */
export function workloadOf({ workload, players }, { workloads }) {
  const { bots, densityOf = players } = SCENES[workload];
  const worldSize = Math.round(workloads[bots].worldSize * Math.sqrt(players / densityOf));
  return { ...workloads[bots], worldSize };
}

/** @type {(what: string, name: ?string, known: string[]) => void} */
function requireKnown(what, name, known) {
  if (name === null || known.includes(name)) return;
  throw new UsageError(`unknown ${what} '${name}'; the known ones are ${known.join(", ")}`);
}

/** @type {(settings: Settings) => Row[]} */
export function planRows(settings) {
  const { workload: scene, system: only, players: count, colyseus, botsMax } = settings;
  const scenes = scene?.split(",") ?? [];
  for (const each of scenes) requireKnown("workload", each, Object.keys(SCENES));
  requireKnown("system", only, SYSTEMS);
  if (only && isColyseus(only) && !colyseus)
    throw new UsageError(`--system ${only} needs --colyseus`);
  let chosen = STANDARD_ROWS.filter(([workload]) => !scene || scenes.includes(workload));
  if (count) {
    if (!scene) throw new UsageError("--players needs --workload");
    chosen = scenes.map((each) => {
      const most = Math.floor(botsMax / (1 + (SCENES[each].latecomersPerPlayer ?? 0)));
      if (count > most) throw new UsageError(`--players is ${most} at most for ${each}`);
      return [each, count, SYSTEMS];
    });
  }
  const unmeasured = { valid: false, flaw: null, figures: null };
  const rows = chosen
    .flatMap(([workload, players, systems, runs = 1]) =>
      Array.from({ length: settings.runs || runs }, (_, index) =>
        systems.map((system) => ({ workload, players, system, run: index + 1, ...unmeasured })),
      ).flat(),
    )
    .filter((row) => !only || row.system === only)
    .filter((row) => !isColyseus(row.system) || (colyseus && isPlain(row)));
  if (!rows.length) throw new UsageError(`there is no row for ${scene} on ${only}`);
  return rows;
}
