import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { TileMap } from "../../server/games/arena/web/arena/map.js";
import { step } from "../../server/games/arena/web/arena/physics.js";
import * as rules from "../../server/games/arena/web/arena/rules.js";
import { assertNear } from "./rig.js";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

test("arena's page moves a fighter as the server does", () => {
  const { rows, walks } = JSON.parse(read("../vectors/arena.json"));
  const map = new TileMap(new TextEncoder().encode(rows.join("")));
  for (const { from, direction, ticks, to, velocity } of walks) {
    let body = { position: { x: from[0], y: from[1] } };
    for (let i = 0; i < ticks; i++) {
      body = step(map, body.position, { x: direction[0], y: direction[1] });
    }
    const actual = [body.position.x, body.position.y, body.velocity.x, body.velocity.y];
    for (const [i, expected] of [...to, ...velocity].entries())
      assertNear(actual[i], expected, 1e-5);
  }
});

test("arena's page has the server's numbers", () => {
  const header = read("../../server/games/arena/rules.h");
  for (const [name, value] of Object.entries(rules)) {
    assert.ok(header.includes(` ${name} = ${value},`), name);
  }
});
