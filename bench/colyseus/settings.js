// `freshet-bench capacity` gives each of its three programs the same settings, as one JSON argument.

/**
 * @typedef {object} Settings
 * @property {"docs" | "tuned"} form
 * @property {number} worldSize
 * @property {number} viewRadius
 * @property {number} roamUnits How far from its spawn point a bot walks; 0 for anywhere.
 * @property {number} intervalMs The mean, between a bot's walks.
 * @property {number} port The server's, on loopback.
 * @property {number} count Of bots.
 */

/** @type {Settings} */
export const settings = JSON.parse(process.argv[2]);

export const HOST = "127.0.0.1";
export const ROOM = "game";
export const TICK_MS = 50;

/** A clock that all processes of the machine share, cut to fit a uint32. */
export const sharedClockMs = () => Number((process.hrtime.bigint() / 1_000_000n) & 0xffff_ffffn);

// The benchmark quotes a failed program's last line, which would be Node's version.
process.on("uncaughtException", (error) => {
  console.error(String(error.message ?? error).replaceAll("\n", " "));
  process.exit(1);
});
