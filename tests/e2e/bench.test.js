// freshet-bench run, from its command line. Nothing here judges a speed.

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { defer } from "./support/cleanup.js";
import { BIN, Program } from "./support/program.js";
import { until } from "./support/wait.js";

const SMALL = ["--workload", "steer", "--players", 5, "--seconds", 7];
const PATIENCE_MS = 90_000;

const bench = (t, args, options) => new Program(t, "freshet-bench", ["run", ...args], options);

async function results(t, ...args) {
  const home = temporaryFolder(t);
  const env = { HOME: home, XDG_STATE_HOME: home, XDG_DATA_HOME: home, TMPDIR: home };
  const program = bench(t, ["--json", ...SMALL, ...args], { env });
  await until("the benchmark", () => program.status !== undefined, PATIENCE_MS);
  assert.equal(await program.exit(), 0, program.stderr);
  assert.deepEqual(readdirSync(home), [], "it leaves nothing behind");
  return JSON.parse(program.stdout);
}

function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-bench-"));
  defer(t, () => rmSync(folder, { recursive: true }));
  return folder;
}

function assertMeasured({ update_delay_ms: delay, down_kbit_per_s: down, up_kbit_per_s: up }) {
  assert(delay.count > 0 && delay.p99 >= 50, "nothing beats half the link's round trip");
  assert(down.state > 0 && down.total > down.state && up.acks > 0);
}

/** The state and the parent, or nothing for a process that is gone. */
function statusOf(pid) {
  try {
    const [, state, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").match(/\) (\S) (\d+)/);
    return { state, parent: Number(parent) };
  } catch {
    return {};
  }
}

const childrenOf = ({ child }) =>
  readdirSync("/proc").filter((name) => /^\d+$/.test(name) && statusOf(name).parent === child.pid);

describe("freshet-bench run", { concurrency: 3 }, () => {
  test("in real time, a native client and a browser are measured", async (t) => {
    const { time, trials, targets } = await results(t, "--realtime", "--link", "slow");
    const [native, browser] = trials;
    assert.deepEqual([time, native.kind, browser.kind], ["real", "matrix", "browser"]);
    assertMeasured(native.senders.freshet);
    assertMeasured(native.in_virtual_time);
    assertMeasured(browser.senders.freshet);
    const { sent, lost, doubled, reordered } = native.commands;
    assert(sent > 0 && lost + doubled + reordered === 0);
    assert(targets.some(({ name }) => name.includes("virtual time")));
  });

  test("a browser's first full view is judged against a native client's", async (t) => {
    const { trials, targets } = await results(t, "--realtime", "--link", "trickle");
    const [native, browser] = trials.map(({ senders }) => senders.freshet.first_view_ms);
    const verdict = targets.find(({ name }) => name.includes("first full view"));
    assert(native > 0 && browser > 0 && verdict.measured === browser);
  });

  test("--program measures another game from its schema alone", async (t) => {
    const program = join(BIN, "freshet-arena");
    const { game, trials } = await results(t, "--program", program, "--rtt", 100);
    assert.equal(game, "freshet-arena");
    assertMeasured(trials[0].senders.freshet);
    assert.equal(trials[0].in_virtual_time, null);
  });

  test("bad input is refused by name", async (t) => {
    const refusals = [
      [["--link", "dialup"], /'dialup'.*lan, mobile, .*handover/],
      [["--workload", "dance"], /'dance'.*crowd, steer, world/],
      [["--rate", 0], /--rate/],
      [["--loss", 120], /--loss/],
      [["--via", "127.0.0.1:0"], /--realtime/],
      [["--game", "nanommo", "--program", "mine"], /--game or --program/],
    ];
    for (const [args, cause] of refusals) await bench(t, args).failsWith(2, cause);
  });

  test("what is missing is named before anything is measured", async (t) => {
    const empty = temporaryFolder(t);
    await bench(t, ["--report", empty], { env: { PATH: empty } }).failsWith(1, /needs gnuplot/);
    await bench(t, ["--report", join(empty, "no", "such")]).failsWith(1, /no\/such/);
    await bench(t, ["--program", join(empty, "mine")]).failsWith(1, /cannot run .*mine/);
  });

  test("--json has every sender, and --report draws only what was run", async (t) => {
    const folder = join(temporaryFolder(t), "report");
    const printed = await results(t, "--link", "step", "--report", folder);
    const { senders } = printed.trials[0];
    assert.deepEqual(Object.keys(senders), ["relay", "unpaced", "freshet", "limit"]);
    assertMeasured(senders.freshet);

    const read = (name) => readFileSync(join(folder, name), "utf8");
    assert.deepEqual(readdirSync(folder).sort(), ["index.html", "results.json", "step.svg"]);
    assert.deepEqual(JSON.parse(read("results.json")), printed);
    assert.match(read("index.html"), /src=step\.svg/);
    assert.match(read("step.svg"), /<svg.*Freshet.*<\/svg>/s);
  });

  test("no queue grows on a link that is full, lossy and jittery", async (t) => {
    const link = ["--rate", 65, "--rtt", 119, "--jitter", 40, "--loss", 30, "--burst", 3];
    const program = bench(t, ["--json", "--lean", "--workload", "steer", "--seed", 117, ...link]);
    await until("the benchmark", () => program.status !== undefined, PATIENCE_MS);
    const { freshet, limit } = JSON.parse(program.stdout).trials[0].senders;
    assert.ok(freshet.update_delay_ms.p99 <= 1.5 * limit.update_delay_ms.p99);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    test(`no child outlives a ${signal}`, { skip: !existsSync("/proc/self") }, async (t) => {
      const program = bench(t, ["--realtime", ...SMALL, "--link", "slow"]);
      const children = await until("the server, the gateway and the bots", () => {
        const found = childrenOf(program);
        return found.length === 3 && found;
      });
      await (signal === "SIGKILL" ? program.crash() : program.stop(signal));
      const hasEnded = (pid) => (statusOf(pid).state ?? "Z") === "Z";
      await until("the children to end", () => children.every(hasEnded));
    });
  }
});
