// 200 native and browser clients come, play and go, cleanly or not, against a sanitised server and
// gateway. Neither may report anything, and their memory must end flat.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import WebSocket from "ws";
import { Client } from "../../gateway/web/lib/index.js";
import { scratchFolder } from "../e2e/support/folder.js";
import { Program } from "../e2e/support/program.js";
import { startGateway } from "../e2e/support/stack.js";
import { letPass, until } from "../e2e/support/wait.js";
import { socketUrl } from "../e2e/support/web.js";

const MINUTES = Number(process.env.FRESHET_SOAK_MINUTES ?? 15);
const [SWARMS, BOTS_IN_A_SWARM, V1_BROWSERS, CLASSIC_BROWSERS] = [10, 10, 80, 20];
const GROWTH_ALLOWED = 1.05;

const between = (low, high) => low + Math.random() * (high - low);
const lifetimeMs = () => between(5_000, 40_000);
const anywhere = () => ({ x: between(0, 8192), y: between(0, 8192) });
const mean = (numbers) => numbers.reduce((sum, number) => sum + number) / numbers.length;

async function actUntilGone(act) {
  for (const end = performance.now() + lifetimeMs(); performance.now() < end; ) {
    await letPass(between(500, 3000));
    act();
  }
}

async function nativeSwarm(t, { server }, index) {
  const flags = ["--server", server.address, "--count", BOTS_IN_A_SWARM, "--workload", "world"];
  const bots = new Program(t, "freshet-bench", ["bots", ...flags, "--prefix", `native${index}`]);
  await until("the bots to join", () => /are playing/.test(bots.stderr), 60_000);
  await letPass(lifetimeMs());
  await (Math.random() < 0.25 ? bots.crash() : bots.stop());
  return BOTS_IN_A_SWARM;
}

/** It has a secret, so its character is saved and comes back. */
async function libraryBrowser(_, { gateway }, index) {
  let socket;
  class ExposedSocket extends WebSocket {
    constructor(...args) {
      super(...args);
      socket = this;
    }
  }
  const name = `browser${index}`;
  const options = { name, secret: name.padEnd(40, "s"), WebSocket: ExposedSocket };
  const client = new Client({ url: socketUrl(gateway), ...options });
  await until(`${name} to join`, () => client.state === "playing", 60_000);
  await actUntilGone(() => {
    const choice = Math.random();
    if (choice < 0.03) socket.terminate();
    else if (choice < 0.2) client.send("say", "hello");
    else if (choice < 0.4) client.hold({ x: between(-1, 1), y: between(-1, 1) });
    else client.send("set-dst", anywhere());
  });
  await until(`${name} to resume`, () => client.state === "playing", 60_000);
  client.leave();
  await until(`${name} to leave`, () => client.state === "closed", 60_000);
  return 1;
}

async function classicBrowser(_, { gateway }) {
  const socket = new WebSocket(socketUrl(gateway));
  await once(socket, "open");
  let lastFrame;
  socket.on("message", (frame) => (lastFrame = frame));
  socket.send("login|null");
  await actUntilGone(() => socket.send(`set-dst|${JSON.stringify(anywhere())}`));
  assert.equal(socket.readyState, WebSocket.OPEN, `closed after ${lastFrame}`);
  socket.terminate();
  return 1;
}

function assertFlat(t, name, residentKib) {
  const third = Math.floor(residentKib.length / 3);
  const [middle, last] = [residentKib.slice(third, 2 * third), residentKib.slice(-third)].map(mean);
  t.diagnostic(
    `${name}: ${middle.toFixed()} KiB in the middle third, ${last.toFixed()} in the last`,
  );
  assert.ok(last <= middle * GROWTH_ALLOWED, `${name} grew: ${residentKib.join(" ")}`);
}

test(`memory is flat after ${MINUTES} minutes of churn`, async (t) => {
  // ASan would otherwise hold on to 256 MB of freed memory, which looks like growth.
  const env = { ASAN_OPTIONS: "quarantine_size_mb=4" };
  const world = ["--spawn", "random", "--view-radius", 600, "--data", scratchFolder(t)];
  const args = ["--listen", "127.0.0.1:0", ...world];
  const server = await new Program(t, "freshet-server", args, { env }).listening();
  const stack = { server, gateway: await startGateway(t, server) };

  const end = performance.now() + MINUTES * 60_000;
  const goesOn = () => performance.now() < end && !t.signal.aborted;
  let visits = 0;
  const churn = (count, visit) =>
    Array.from({ length: count }, async (_, index) => {
      await letPass(between(0, 5000));
      while (goesOn()) {
        const visitors = await visit(t, stack, index);
        visits += visitors;
      }
    });
  const residentKib = { server: [], gateway: [] };
  const sample = async () => {
    while (goesOn()) {
      for (const name of ["server", "gateway"]) residentKib[name].push(stack[name].residentKib);
      await letPass(5000);
    }
  };
  await Promise.all([
    sample(),
    ...churn(SWARMS, nativeSwarm),
    ...churn(V1_BROWSERS, libraryBrowser),
    ...churn(CLASSIC_BROWSERS, classicBrowser),
  ]);
  t.diagnostic(`${visits} clients came and went`);
  for (const name of ["server", "gateway"]) assertFlat(t, name, residentKib[name]);
});
