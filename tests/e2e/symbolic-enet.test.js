// Ubuntu links ENet with -Bsymbolic-functions, so it calls its own clock and sockets, not our hooks.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { scratch } from "../packaging/support/shell.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { BIN, Program } from "./support/program.js";
import { startLink } from "./support/stack.js";
import { until } from "./support/wait.js";

const DT_SYMBOLIC = 16;
const ANY_PORT = ["--listen", "127.0.0.1:0"];

const output = (command, ...args) => execFileSync(command, args, { encoding: "utf8" });

/**
 * An environment with a copy of the system's ENet that binds its own symbols first. The tag takes
 * the place of the dynamic section's end mark, after which the linker leaves spare ones.
 */
function symbolicEnet(t) {
  const [, path] = output("ldd", join(BIN, "freshet-server")).match(/libenet\S+ => (\S+)/);
  const section = output("readelf", "--dynamic", path);
  const [, offset, entries] = section.match(/offset (0x\w+) contains (\d+)/).map(Number);
  const library = readFileSync(path);
  const entryBytes = library[4] === 2 ? 16 : 8;
  library[offset + (entries - 1) * entryBytes] = DT_SYMBOLIC;
  const folder = scratch(t);
  writeFileSync(join(folder, basename(path)), library);
  return { LD_LIBRARY_PATH: folder };
}

test("where the hooks do not take, players on a lossy link see and hear everything", async (t) => {
  const env = symbolicEnet(t);
  const start = (name, ...flags) =>
    new Program(t, name, [...ANY_PORT, ...flags], { env }).listening();
  const server = await start("../tests/chatter", "--log-level", "debug");
  await server.says(/hooks are off/);
  const link = await startLink(t, server, "--loss", 10, "--rtt", 20);
  const gateway = await start("freshet-gateway", "--server", link.address);
  const [native, browser] = await Promise.all([
    Headless.join(t, link, "native", env),
    LibraryClient.join(t, gateway, "browser"),
  ]);

  const lines = 100;
  native.write(`burst|${lines}`);
  for (const player of [native, browser]) {
    await until(`${player.name} to hear it all`, () => player.heard().length === lines);
    assert.deepEqual(
      player.heard().map(({ text }) => Number(text)),
      Array.from({ length: lines }, (_, i) => i),
    );
  }
  await native.sees("browser");
  assert.deepEqual([native.all("reconnecting"), browser.interruptions], [[], []]);
  assert.equal(await native.leave(), 0);
});

test("where the hooks do not take, the paced stream still counts what it resends", async (t) => {
  const args = ["--jobs", 1, "--filter", "resend/*", "--verbose"];
  const suite = new Program(t, "../tests/protocol_tests", args, { env: symbolicEnet(t) });
  assert.equal(await suite.exit(), 0, suite.stderr);
  assert.match(suite.stderr, /Tested: 1 \| Passing: 1/);
});

test("where the hooks do not take, the test kit still runs in virtual time", async (t) => {
  const starter = new Program(t, "../examples/starter_test", [], { env: symbolicEnet(t) });
  assert.equal(await starter.exit(), 0, starter.stderr);
  assert.equal(starter.stdout, "ok\n");
});
