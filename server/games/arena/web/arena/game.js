// The client, and what arena's schema means.

import { connect } from "../page/connect.js";
import { byName } from "../page/match/by-name.js";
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

export const { all, onEntity, onMessage } = byName(client);

client.on("blob", ({ name, bytes }) => {
  if (name === "map") map = new TileMap(bytes);
});
client.on("reset", () => {
  map = null;
});

export function enemies() {
  return all("fighter", "drone").filter(({ owned }) => !owned);
}

/** @param {string} item */
export function countOf(item) {
  /** @type {{item: string, count: number}[]} */
  const stacks = client.view.avatar?.fields.inventory ?? [];
  return stacks.find((stack) => stack.item === item)?.count ?? 0;
}
