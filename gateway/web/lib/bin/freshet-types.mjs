#!/usr/bin/env node
// ./game --print-schema | freshet-types > game.d.ts

import { json } from "node:stream/consumers";
import { declarationsOf } from "../wire/declarations.js";
import { readSchema } from "../wire/schema.js";

const USAGE = "usage: GAME --print-schema | freshet-types > game.d.ts";

try {
  if (process.argv.length > 2 || process.stdin.isTTY) throw new Error("it takes only stdin");
  const schema = /** @type {any} */ (await json(process.stdin));
  if (!Array.isArray(schema?.kinds)) throw new Error("that is not a schema");
  process.stdout.write(declarationsOf(readSchema(schema)));
} catch (error) {
  console.error(`freshet-types: ${/** @type {Error} */ (error).message}\n${USAGE}`);
  process.exitCode = 2;
}
