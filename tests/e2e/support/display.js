import { spawn } from "node:child_process";
import { once } from "node:events";
import { defer } from "./cleanup.js";

/** An X server of the test's own. Resolves with the value for DISPLAY. */
export async function startDisplay(t, size = "480x360") {
  const args = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", `${size}x24`];
  const server = spawn("Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
  defer(t, () => server.kill());
  return `:${Number.parseInt(await once(server.stdout, "data"), 10)}`;
}
