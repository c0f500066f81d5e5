// What a game's own main() may do around freshet_main.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Admin } from "./support/admin.js";
import { scratchFolder } from "./support/folder.js";
import { Headless } from "./support/headless.js";
import { runPlain } from "./support/stack.js";

test("the game's locale changes nothing of Freshet's, and stays the game's", async (t) => {
  const LOCPATH = scratchFolder(t);
  execFileSync("localedef", ["-i", "de_DE", "-f", "ISO-8859-1", join(LOCPATH, "de_DE")]);
  // glibc's setlocale leaks its copy of LOCPATH.
  writeFileSync(join(LOCPATH, "leaks"), "leak:argz_add_sep\n");
  const env = { LOCPATH, LC_ALL: "de_DE", LSAN_OPTIONS: `suppressions=${LOCPATH}/leaks` };
  const flags = ["--share", 0.25, "--grace", 1.5, "--spawn", "10,20.5", "--admin", "127.0.0.1:0"];
  for (const PLAIN_LOCALE of ["main", "start"]) {
    const server = await runPlain(t, { ...env, PLAIN_LOCALE }, ...flags).listening();
    const { x, y } = await new Headless(t, server, "ann").prints("enter");
    assert.deepEqual([x, y], [10, 20.5]);
    await server.says(/share 0,25 is 0\.25/);
    await server.says(/-0\.5 is outside/);

    const admin = new Admin(Number((await server.says(/admin on http:.*:(\d+)/))[1]));
    assert((await admin.metrics()).get("freshet_tick_seconds_sum") > 0);
    await admin.post("/ban", { name: "bob", seconds: 90.5 });
    assert((await admin.get("/bans"))[0].seconds > 60);
  }
});

test("freshet_main serves a second time, with the same secret", async (t) => {
  const token = "the-operator's-own-token";
  const env = { PLAIN_TWICE: 1, PLAIN_STORE: "start" };
  const server = runPlain(t, env, "--admin", "127.0.0.1:0", "--admin-token", token);
  await server.says(/count 1/);
  server.child.kill("SIGTERM");
  await server.says(/count 2/);
  const [, address, port] = await server.says(
    /stopped.*listening on (\S+).*admin on http:[^:]*:(\d+)/s,
  );
  await new Headless(t, { address }, "ann").prints("enter");
  const headers = { authorization: `Bearer ${token}` };
  assert.equal((await new Admin(Number(port)).request("GET", "/health", { headers })).status, 200);
});
