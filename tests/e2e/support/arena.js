import { resolve } from "node:path";
import { BIN, Program } from "./program.js";

export const ARENA_WEB = resolve(BIN, "../share/freshet/arena");

/** Any seed will do. This one starts the first two players near each other. */
export function startArena(t, flags = [], address = "127.0.0.1:0") {
  const args = ["--listen", address, "--drones", 0, "--seed", 8, "--drain", 0, ...flags];
  return new Program(t, "freshet-arena", args).listening();
}
