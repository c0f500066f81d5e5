// The programs that listen, each on a free loopback port.

import { Program } from "./program.js";

const ANY_PORT = ["--listen", "127.0.0.1:0"];

/** A server whose chat has no limit. */
export function startChatter(t, ...flags) {
  return new Program(t, "../tests/chatter", [...ANY_PORT, ...flags]).listening();
}

export function startServer(t, ...flags) {
  return new Program(t, "freshet-server", [...ANY_PORT, ...flags]).listening();
}

/** ASan would otherwise hold on to 256 MB of freed memory, and hide what the gateway really keeps. */
export function startGateway(t, server, ...flags) {
  const env = { ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ""}:quarantine_size_mb=2` };
  const args = [...ANY_PORT, "--server", server.address, ...flags];
  return new Program(t, "freshet-gateway", args, { env }).listening();
}

/** A bad network in front of `target`. */
export function startLink(t, target, ...flags) {
  const args = ["link", ...ANY_PORT, "--to", target.address, ...flags];
  return new Program(t, "freshet-bench", args).listening();
}

export function startSteeringBots(t, server, count) {
  const args = ["bots", "--server", server.address, "--count", count, "--workload", "steer"];
  return new Program(t, "freshet-bench", args);
}

export async function startStack(t, ...serverFlags) {
  const server = await startServer(t, ...serverFlags);
  return { server, gateway: await startGateway(t, server) };
}

/** An address where a server was, and one can be started again. */
export async function absentServer(t) {
  const server = await startServer(t);
  await server.stop();
  return { address: server.address };
}

/** The game in games/plain.c, which is not waited for. */
export function runPlain(t, env, ...flags) {
  return new Program(t, "../tests/plain", [...ANY_PORT, ...flags], { env });
}
