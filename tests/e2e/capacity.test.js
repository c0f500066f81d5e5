// freshet-bench capacity and swarm, from their command lines. Nothing here judges a speed.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { defer } from "./support/cleanup.js";
import { Program } from "./support/program.js";
import { startServer } from "./support/stack.js";
import { until } from "./support/wait.js";

const TINY = ["--players", 20, "--seconds", 2];
const PATIENCE_MS = 90_000;

const capacity = (t, ...args) => new Program(t, "freshet-bench", ["capacity", ...args]);
const swarm = (t, ...args) => new Program(t, "freshet-bench", ["swarm", ...args]);

async function output(program) {
  await until("the benchmark", () => program.status !== undefined, PATIENCE_MS);
  assert.equal(await program.exit(), 0, program.stderr);
  return program.stdout;
}

function assertMeasured({ figures, valid, flaw }) {
  assert(valid || /behind/.test(flaw), flaw); // A busy machine may hold the bots up.
  assert(figures.server_cpu > 0 && figures.server_mib > 0 && figures.tick_p99_ms > 0);
  assert(figures.packets_per_s > 0 && figures.payload_bytes_per_s > figures.packets_per_s);
  assert(figures.sent_datagrams_per_s > 0 && figures.received_datagrams_per_s > 0);
  assert(figures.update_delay_ms.count > 0 && figures.update_delay_ms.p99 > 0);
}

/** Empty for a process that is gone. */
function procFile(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

async function playingSwarm(t, server) {
  const bots = swarm(t, "--server", server.address, "--count", 5, "--seconds", 2);
  await until("the bots to play", () => bots.stderr.includes("5 bots are playing"));
  return bots;
}

describe("freshet-bench capacity", {
  concurrency: true,
  skip: process.platform !== "linux",
}, () => {
  test("native players are measured beside the floor, and --report draws them", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "freshet-capacity-"));
    defer(t, () => rmSync(folder, { recursive: true }));
    const flags = ["--workload", "crowd", "--system", "native", "--report", folder];
    assert.match(await output(capacity(t, ...TINY, ...flags)), /^crowd 20 native +0\.\d{3} /m);

    const read = (name) => readFileSync(join(folder, name), "utf8");
    const [row, ...others] = JSON.parse(read("capacity.json")).rows;
    assert.deepEqual([row.workload, row.players, row.system, others], ["crowd", 20, "native", []]);
    assertMeasured(row);
    assert(row.figures.floor_cpu > 0 || row.flaw);
    const plots = row.valid ? ["cost-crowd.svg"] : [];
    assert.deepEqual(readdirSync(folder).sort(), ["capacity.json", ...plots]);
    for (const plot of plots) assert.match(read(plot), /<svg.*Freshet.*<\/svg>/s);
  });

  test("browsers are measured with their gateway", async (t) => {
    const program = capacity(t, ...TINY, "--workload", "crowd", "--system", "gateway", "--json");
    const [row] = JSON.parse(await output(program)).rows;
    assertMeasured(row);
    assert(row.figures.gateway_cpu > 0 && row.figures.gateway_mib > 0);
  });

  test("latecomers join while the others are measured", async (t) => {
    const program = capacity(t, ...TINY, "--workload", "pile", "--system", "native", "--json");
    const [{ figures }] = JSON.parse(await output(program)).rows;
    assert(figures.latecomers_joined > 0 && figures.latecomers_joined <= 40);
  });

  test("bad input is refused by name", async (t) => {
    const refusals = [
      [["--workload", "steer"], 2, /'steer'.*crowd, world, .*idle/],
      [["--system", "quake"], 2, /'quake'.*native, gateway/],
      [["--system", "tuned"], 2, /needs --colyseus/],
      [["--players", 10], 2, /needs --workload/],
      [["--workload", "rush", "--players", 20000], 2, /13333 at most for rush/],
      [["--workload", "idle", "--system", "gateway"], 2, /no row for idle on gateway/],
      [["--seconds", 1], 2, /--seconds/],
      [["--colyseus", "/no/such"], 1, /no Colyseus in \/no\/such.*npm ci/],
      [["--report", "/no/such/folder"], 1, /no\/such\/folder/],
    ];
    for (const [args, status, cause] of refusals)
      await capacity(t, ...args).failsWith(status, cause);
    await swarm(t, "--count", 50000).failsWith(2, /--count/);
    await swarm(t, "--prefix", 'a"b').failsWith(2, /--prefix/);
  });

  test("a missing Node.js is named", async (t) => {
    const env = { PATH: "/no/such" };
    for (const args of [["capacity"], ["run", "--report", "/no/such"]])
      await new Program(t, "freshet-bench", args, { env }).failsWith(1, /needs .*Node\.js/);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    test(`no child outlives a ${signal}`, async (t) => {
      const folder = mkdtempSync(join(tmpdir(), "freshet-capacity-"));
      defer(t, () => rmSync(folder, { recursive: true }));
      const args = ["capacity", "--workload", "crowd", "--players", 2, "--seconds", 600];
      const program = new Program(t, "freshet-bench", args, { env: { TMPDIR: folder } });
      const { pid } = program.child;
      const children = await until("the server and the swarm", () => {
        const found = procFile(`${pid}/task/${pid}/children`).match(/\d+/g) ?? [];
        return found.filter((id) => /^freshet/.test(procFile(`${id}/comm`))).length === 2 && found;
      });
      await (signal === "SIGKILL" ? program.crash() : program.stop(signal));
      await until("the children to end", () => children.every((id) => !procFile(`${id}/cmdline`)));
      if (signal === "SIGINT") assert.deepEqual(readdirSync(folder), []);
    });
  }

  test("a swarm that is held up calls its run invalid", async (t) => {
    const bots = await playingSwarm(t, await startServer(t));
    // Again and again, since nothing shows when its warm-up ends.
    const stalls = setInterval(() => {
      bots.child.kill("SIGSTOP");
      setTimeout(() => bots.child.kill("SIGCONT"), 300);
    }, 600);
    defer(t, () => clearInterval(stalls));
    assert.equal(await bots.exit(), 1);
    assert.match(bots.stderr, /invalid: the bots were behind/);
  });

  test("a swarm names a server that is full", async (t) => {
    const server = await startServer(t, "--max-clients", 12);
    await swarm(t, "--server", server.address, "--count", 20).failsWith(1, /bot-\d+: .*full/);
  });
});
