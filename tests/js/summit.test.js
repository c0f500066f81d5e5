import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as rules from "../../server/games/summit/web/summit/rules.js";
import * as movement from "../../server/games/summit/web/summit/step.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

test("summit's page moves a climber as the server does", () => {
  const { course, runs } = JSON.parse(read("../vectors/summit.json"));
  assert(runs.length > 0);
  for (let { tick, from: climber, legs } of runs) {
    for (const { ticks, controls, to } of legs) {
      for (let i = 0; i < ticks; i++) movement.step(climber, controls, course, ++tick);
      // JSON has no negative zero.
      assert.equal(JSON.stringify(climber), JSON.stringify(to));
    }
  }
});

test("summit's page has the server's numbers", () => {
  const headers = ["step.h", "summit.h"].map((name) => read(`../../server/games/summit/${name}`));
  for (const [name, value] of Object.entries({ ...rules, ...movement })) {
    if (typeof value !== "number") continue;
    assert.match(headers.join(""), new RegExp(` ${name}( =)? ${value}[,\n]`), name);
  }
});
