// The client, and what arena's schema means.

import { connect } from "../page/connect.js";
import { TileMap } from "./map.js";
import { step } from "./physics.js";

/** How far behind the server others are drawn. */
export const INTERPOLATION_MS = 100;

/** @type {TileMap | null} */
export let map = null;

export const client = connect({
  game: "arena",
  gameVersion: 1,
  watch: false,
  interpolationMs: INTERPOLATION_MS,
  predict: (body, input) => {
    if (map) Object.assign(body, step(map, body.position, input));
  },
});

client.on("blob", ({ name, bytes }) => {
  if (name === "map") map = new TileMap(bytes);
});
client.on("reset", () => {
  map = null;
});

/**
 * What is to be drawn in this frame.
 * @param {string[]} kinds
 */
export function all(...kinds) {
  return client.visible.filter(({ kind }) => kinds.includes(kind.name));
}

export function enemies() {
  return all("fighter", "drone").filter(({ owned }) => !owned);
}

/** @param {string} item */
export function countOf(item) {
  /** @type {{item: string, count: number}[]} */
  const stacks = client.view.avatar?.fields.inventory ?? [];
  return stacks.find((stack) => stack.item === item)?.count ?? 0;
}

/**
 * @param {string} op One of the game's events.
 * @param {(value: any) => void} listener
 */
export function onMessage(op, listener) {
  client.on("message", (message) => message.op === op && listener(message.value));
}

/**
 * @param {("enter" | "update" | "leave")[]} types
 * @param {string} kind
 * @param {(entity: import("../lib/index.js").Entity) => void} listener
 */
export function onEntity(types, kind, listener) {
  for (const type of types) {
    client.on(type, ({ entity }) => entity.kind.name === kind && listener(entity));
  }
}
