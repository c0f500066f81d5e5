// How freshet-bench capacity reads metrics and judges its rows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseMetrics, quantile } from "../../bench/scripts/capacity/readings.js";
import { nameOf, planRows, workloadOf } from "../../bench/scripts/capacity/rows.js";
import { judge } from "../../bench/scripts/capacity/targets.js";

function histogram(...counts) {
  const bounds = ["0.001", "0.004", "0.016", "+Inf"];
  const buckets = bounds.map((bound, i) => `tick_bucket{le="${bound}"} ${counts[i]}\n`).join("");
  return parseMetrics(`# TYPE tick histogram\n${buckets}tick_count ${counts.at(-1)}\n`);
}

function everyRow() {
  const rows = planRows({ workload: null, system: null, players: 0, colyseus: "somewhere" });
  return {
    measured(name, figures) {
      const row = rows.find((each) => nameOf(each) === name);
      return Object.assign(row, { valid: true, figures });
    },
    runs: (name) => rows.filter((each) => nameOf(each) === name),
    verdict: (words) => judge(rows).find(({ name }) => name.includes(words)),
  };
}

const assertNear = (actual, expected, within) =>
  assert(Math.abs(actual - expected) <= within, `${actual} is not ${expected}`);

test("a quantile is of what happened between two pages", () => {
  const [before, after] = [histogram(0, 0, 500, 500), histogram(60, 99, 599, 600)];
  assert.equal(quantile(before, after, "tick", 0.5), 0.001);
  assert.equal(quantile(before, after, "tick", 0.99), 0.004);
  assert.equal(quantile(before, after, "tick", 1), Infinity);
  assert.equal(quantile(after, after, "tick", 0.5), NaN);
  assert.equal(after.tick_count, 600);
  assert.equal(after.tick, undefined);
});

test("a comparison needs two valid rows and full service", () => {
  const { measured, verdict } = everyRow();
  const name = "world 1000: CPU against tuned";
  const ours = measured("world 1000 native", { server_cpu: 0.15 });
  assert.equal(verdict(name).outcome, "not measured");
  const theirs = measured("world 1000 tuned", { server_cpu: 0.5 });
  assert.equal(verdict(name).measured, 0.3);
  assert.equal(verdict(name).outcome, "MISSED");
  ours.figures.server_cpu = 0.09;
  assert.equal(verdict(name).outcome, "met");
  ours.figures.overloaded_share = 0.5;
  assert.equal(verdict(name).outcome, "MISSED: overloaded");
  theirs.valid = false;
  assert.equal(verdict(name).outcome, "invalid");
});

test("browsers cost the gateway and the server", () => {
  const { measured, verdict } = everyRow();
  measured("world 1000 gateway", { server_cpu: 0.25, gateway_cpu: 0.5 });
  measured("world 1000 tuned", { server_cpu: 0.5 });
  assert.equal(verdict("both CPUs").measured, 1.5);
});

test("a gateway that lags does not fit its core", () => {
  const { measured, verdict } = everyRow();
  const figures = { server_cpu: 0.25, gateway_cpu: 0.99, update_delay_ms: { p50: 25 } };
  measured("world 1500 gateway", figures);
  assert.equal(verdict("1500").outcome, "met");
  figures.update_delay_ms.p50 = 400;
  assert.equal(verdict("1500").outcome, "MISSED: overloaded");
});

test("growth is by client at equal density", () => {
  const { measured, verdict } = everyRow();
  const empty_server_mib = 10;
  const [small, large] = [
    measured("dense 400 native", { server_cpu: 0.05, server_mib: 15, empty_server_mib }),
    measured("world 4000 native", { server_cpu: 0.75, server_mib: 110, empty_server_mib }),
  ].map((row) => workloadOf(row, { workloads: { world: { worldSize: 8192 } } }).worldSize);
  assertNear((large / small) ** 2, 10, 0.01);
  assertNear(verdict("CPU a client").measured, 1.5, 1e-9);
  assertNear(verdict("memory added").measured, 2, 1e-9);
});

test("five runs give their median, and one that is overloaded shows", () => {
  const { runs, verdict } = everyRow();
  const five = runs("world 4000 native");
  assert.equal(verdict("overloaded runs").outcome, "not measured");
  for (const [index, server_cpu] of [0.9, 0.4, 0.5, 0.7, 0.45].entries())
    Object.assign(five[index], { valid: true, figures: { server_cpu, overloaded_share: 0 } });
  assert.equal(verdict("world 4000: CPU against the floor").outcome, "not measured");
  assert.equal(verdict("overloaded runs, of 5").outcome, "met");
  five[0].figures.overloaded_share = 0.2;
  assert.equal(verdict("overloaded runs").outcome, "MISSED");
  assert.equal(judge(five).find(({ name }) => name === "world 4000: CPU").measured, 0.5);
});

test("a lower send rate allows a longer delay", () => {
  const { measured, verdict } = everyRow();
  const figures = { overloaded_share: 0, update_delay_ms: { p50: 110 } };
  measured("vast 10000 native", figures);
  assert.equal(verdict("10000 in one world").outcome, "met");
  figures.update_delay_ms.p50 = 210;
  assert.equal(verdict("10000 in one world").outcome, "MISSED: overloaded");
});

test("every target of a standard run finds its rows", () => {
  const figures = new Proxy({}, { get: (_, key) => (key === "empty_server_mib" ? 0 : 1) });
  const rows = planRows({ workload: null, system: null, players: 0, colyseus: "somewhere" });
  const verdicts = judge(rows.map((row) => ({ ...row, valid: true, figures })));
  assert.equal(verdicts.filter(({ met }) => met !== null).length, 24);
});

test("the two rows of a ratio can be run alone", () => {
  const only = { workload: "world,threads", system: "native", players: 4000, botsMax: 4000 };
  assert.deepEqual(planRows(only).map(nameOf), ["world 4000 native", "threads 4000 native"]);
});
