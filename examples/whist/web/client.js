import { Client } from "freshet-client";

/** @type {Client<import("./game.js").Game>} game.d.ts is made from `whist --print-schema`. */
export const client = new Client({
  url: `${location.origin.replace("http", "ws")}/`,
  game: "whist",
  persistent: true,
});
