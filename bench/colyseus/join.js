import { Client } from "@colyseus/sdk";
import { HOST, ROOM, settings } from "./settings.js";

/**
 * @typedef {object} Player
 * @property {import("@colyseus/sdk").Room} room
 * @property {{x: number, y: number}} home
 */

const JOINING_MAX = 32;

const client = new Client(`ws://${HOST}:${settings.port}`);

/**
 * @param {string} name
 * @returns {Promise<Player>}
 */
async function join(name) {
  const somewhere = () => Math.floor(Math.random() * settings.worldSize);
  const home = { x: somewhere(), y: somewhere() };
  const room = await client.joinOrCreate(ROOM, { name, ...home });
  room.reconnection.enabled = false;
  room.onLeave((code) => {
    throw new Error(`${name} lost its connection (${code})`);
  });
  return { room, home };
}

/**
 * Joins `settings.count` players through Colyseus's own client, a few at a time.
 * @param {string} prefix
 * @param {(player: Player) => void} onJoin
 */
export async function joinAll(prefix, onJoin) {
  let started = 0;
  const joinNext = async () => onJoin(await join(`${prefix}-${++started}`));
  const joinRest = async () => {
    while (started < settings.count) await joinNext();
  };
  await joinNext(); // Alone, so that all find the same room.
  await Promise.all(Array.from({ length: JOINING_MAX }, joinRest));
}
