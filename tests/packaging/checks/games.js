// The installed examples. The tutorial's check builds the starter with CMake.

import assert from "node:assert/strict";
import { join } from "node:path";
import { assertHooks, collectCoin, serve } from "../support/play.js";
import { scratch, shell } from "../support/shell.js";

const WAYS = [
  ["with pkg-config", "$(pkg-config --cflags --libs freshet-server)", "on"],
  ["without the hooks", '-I"$PREFIX/include" -L"$LD_LIBRARY_PATH" -lfreshet-server', "off"],
];

export async function checkGames(t, release) {
  for (const [way, flags, hooks] of WAYS) {
    await t.test(`the starter is built ${way}, and played`, async (t) => {
      const cwd = scratch(t);
      await shell(`cc -o coins "$PREFIX/share/doc/freshet/examples/starter/game.c" ${flags}`, {
        cwd,
        env: { ...release.env, PREFIX: release.prefix },
      });
      const server = await serve(t, join(cwd, "coins"), release.env);
      await assertHooks(server, hooks);
      await collectCoin(t, release, server);
    });
  }

  await t.test("the starter's tests are built with pkg-config, and pass", async (t) => {
    const runWith = (libraries) =>
      shell(
        `cc -o rules "$PREFIX/share/doc/freshet/examples/starter/test.c" \
         $(pkg-config --cflags --libs ${libraries})
       ./rules`,
        { cwd: scratch(t), env: { ...release.env, PREFIX: release.prefix } },
      );
    assert.equal(await runWith("freshet-test"), "ok\n");
    assert.equal(await runWith("freshet-server freshet-test"), "ok\n");
    await assert.rejects(runWith("freshet-client freshet-test"), /linked ahead of/);
  });

  await t.test("whist finds the package, and passes its tests", async (t) => {
    await shell(
      `cmake -S "$PREFIX/share/doc/freshet/examples/whist" -B build -DCMAKE_PREFIX_PATH="$PREFIX"
       cmake --build build
       ctest --test-dir build --no-tests=error --output-on-failure`,
      { cwd: scratch(t), env: { ...release.env, PREFIX: release.prefix } },
    );
  });
}
