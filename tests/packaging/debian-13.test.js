// What differs on Debian 13, staged on whatever system runs the tests.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CHECKOUT, read, run, scratch, shell } from "./support/shell.js";

const UNSHARE = ["--map-root-user", "--mount"];

test("CMake takes a msgpack-c.pc whose includedir is relative", async (t) => {
  const folder = scratch(t);
  const libraries = await shell("pkg-config --libs msgpack-c || pkg-config --libs msgpack");
  writeFileSync(
    join(folder, "msgpack-c.pc"),
    `Name: MessagePack\nDescription:\nVersion: 6.0.1\nCflags: -Iinclude\nLibs: ${libraries}`,
  );
  await run("cmake", ["-S", CHECKOUT, "-B", folder, "-G", "Ninja"], {
    env: { PKG_CONFIG_PATH: folder },
  });
  assert.match(read(folder, "CMakeCache.txt"), /^MSGPACK_VERSION:INTERNAL=6\.0\.1$/m);
});

test("./dev setup installs the packages, and none by a compiler's version", async (t) => {
  if (await run("unshare", [...UNSHARE, "true"]).catch(() => true)) return t.skip("no namespaces");
  const folder = scratch(t);
  writeFileSync(join(folder, "os-release"), 'ID=debian\nVERSION_ID="13"\n');
  // These stand in for a system that has no package, and note what they are asked.
  for (const name of ["apt-get", "dpkg-query", "npm"])
    writeFileSync(join(folder, name), `#!/bin/sh\necho ${name} "$@" >>"$CALLS"\n`, { mode: 0o755 });
  const script = 'mount --bind os-release /etc/os-release && "$0" setup';
  await run("unshare", [...UNSHARE, "sh", "-c", script, join(CHECKOUT, "dev")], {
    cwd: folder,
    env: { PATH: `${folder}:${process.env.PATH}`, CALLS: join(folder, "calls") },
  });
  const [install] = read(folder, "calls").match(/^apt-get install .*/m);
  assert.match(install, / libenet-dev .* libclang-rt-dev /);
  assert.doesNotMatch(install, /clang\S*-\d/);
});
