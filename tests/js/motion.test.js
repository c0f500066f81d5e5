import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { positionAt } from "../../gateway/web/lib/wire/motion.js";

const vectors = readFileSync(new URL("../vectors/motion.json", import.meta.url), "utf8");
const point = ([x, y, z]) => (z === undefined ? { x, y } : { x, y, z });

test("positions match the vectors that C shares", () => {
  for (const vector of JSON.parse(vectors)) {
    const segment = { ...vector, from: point(vector.from), vector: point(vector.vector) };
    segment.acceleration &&= point(vector.acceleration);
    const space = { tickRate: vector.tick_rate ?? 60, bounds: point(vector.world) };
    const position = positionAt(segment, vector.tick, space);
    assert.deepEqual(position, point(vector.position), JSON.stringify(vector));
  }
});

test("the vectors are what their generator writes", () => {
  const generator = fileURLToPath(new URL("../vectors/make-motion.js", import.meta.url));
  assert.equal(execFileSync(process.execPath, [generator], { encoding: "utf8" }), vectors);
});
