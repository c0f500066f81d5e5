// The client in examples/python, which was written from docs/protocol.md alone.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Headless } from "../e2e/support/headless.js";
import { Program } from "../e2e/support/program.js";
import { startServer } from "../e2e/support/stack.js";
import { until } from "../e2e/support/wait.js";
import { CHECKOUT, run } from "./support/shell.js";

/** Debian's, because another one on PATH would not see python3-enet. */
const PYTHON = "/usr/bin/python3";
const EXAMPLE = join(CHECKOUT, "examples/python");

function walk(t, server, name, x, y) {
  const script = join(EXAMPLE, "walk.py");
  return new Program(t, PYTHON, ["-B", script, x, y, "--name", name, "--server", server.address]);
}

test("it decodes the test vectors", async () => {
  const script = join(CHECKOUT, "tests/packaging/wire_vectors.py");
  await run(PYTHON, ["-B", script], { env: { PYTHONPATH: EXAMPLE } });
});

test("it logs in, walks and leaves", async (t) => {
  const python = walk(t, await startServer(t), "py", 130, 140);
  assert.equal(await python.exit(), 0, python.stderr);
  assert.match(python.stdout, /at 130,140 \{'name': 'py'\}/);
});

test("it walks in three dimensions, around zero", async (t) => {
  const server = await new Program(t, "../tests/flight", ["--listen", "127.0.0.1:0"]).listening();
  const python = walk(t, server, "py", -7, 3);
  assert.equal(await python.exit(), 0, python.stderr);
  assert.match(python.stdout, /at -7,3,0 /);
});

test("it sees and hears others, and they see it walk", async (t) => {
  const server = await startServer(t);
  const bob = await Headless.join(t, server, "bob");
  const python = walk(t, server, "py", 8000, 100);
  await until("bob to see it walk", () => bob.characters().get("py")?.dst[0] === 8000);
  bob.walkTo({ x: 120.5, y: 110 });
  bob.say("hi");
  await until("it to see bob", () => python.stdout.includes("at 120.5,110 {'name': 'bob'}"));
  await until("it to hear bob", () => python.stdout.includes("say ['bob', 'hi']"));
  await python.crash();
});

test("it reports a refused login", async (t) => {
  const server = await startServer(t);
  await Headless.join(t, server, "bob");
  await walk(t, server, "bob", 1, 1).failsWith(1, /^name: That name is taken/);
});
