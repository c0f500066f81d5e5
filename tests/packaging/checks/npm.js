import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import WebSocket from "ws";
import { serve, serveGateway } from "../support/play.js";
import { CHECKOUT, run, scratch, shell } from "../support/shell.js";

export async function checkNpm(t, release, repository) {
  await t.test("the npm package installs, has types and plays from Node", async (t) => {
    const cwd = scratch(t);
    const env = {
      PATH: join(CHECKOUT, "node_modules/.bin") + delimiter + process.env.PATH,
      SERVER: release.bin("freshet-server"),
      npm_config_cache: scratch(t),
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    };
    await run("npm", ["pack", join(repository, "gateway/web/lib")], { cwd, env });
    writeFileSync(join(cwd, "package.json"), "{}");
    cpSync(join(CHECKOUT, "tests/packaging/fixtures/play.mts"), join(cwd, "play.mts"));
    await shell(
      `npm install --no-audit --no-fund ./freshet-client-*.tgz
       "$SERVER" --print-schema | npx freshet-types >game.d.ts
       tsc --strict --target es2022 --module nodenext play.mts`,
      { cwd, env },
    );

    const server = await serve(t, release.bin("freshet-server"));
    const gateway = await serveGateway(t, release.bin("freshet-gateway"), server);
    const { play } = await import(pathToFileURL(join(cwd, "play.mjs")));
    const goal = { x: 120, y: 110 };
    const options = { url: `ws://${gateway.address}/`, name: "bob", WebSocket };
    assert.deepEqual(await play(options, goal), goal);
  });
}
