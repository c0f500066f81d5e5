// Follows docs/tutorial.md, with its own files and its own commands for building.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Page, SMALL_WINDOW, startChromium } from "../../e2e/support/page.js";
import { until } from "../../e2e/support/wait.js";
import { codeBlocks } from "../support/docs.js";
import { assertHooks, collectCoin, connect, serve, serveGateway } from "../support/play.js";
import { CHECKOUT, read, scratch, shell } from "../support/shell.js";

async function clickToWalk(t, release, server) {
  const gateway = await serveGateway(t, release.bin("freshet-gateway"), server);
  const page = await Page.open(t, await startChromium(t), gateway);
  await page.tab.fill("#join-name", "ann");
  await page.tab.click("#join-button");
  const x = () => page.tab.evaluate(() => freshet.view.avatar?.confirmed.position.x);
  const start = await until("an avatar", x);
  const { width, height } = SMALL_WINDOW.viewport;
  await page.tab.mouse.click(width / 2 + 60, height / 2);
  await until("the avatar to walk", async () => (await x()) !== start);
  await page.showsPlainGround();
  await page.screenshot("starter");
}

export async function checkTutorial(t, release) {
  const [project, ...otherProjects] = codeBlocks("tutorial.md", "cmake");
  const [walking, coins, ...otherGames] = codeBlocks("tutorial.md", "c");
  const commands = codeBlocks("tutorial.md", "sh").find((block) => block.includes("build/coins\n"));
  const cwd = scratch(t);
  const build = (game) => {
    writeFileSync(join(cwd, "game.c"), game);
    // The last command runs the game on a fixed port, which may be taken.
    const env = { CMAKE_PREFIX_PATH: release.prefix, CFLAGS: "-Wall -Wextra -Werror" };
    return shell(commands.replace("build/coins\n", ""), { cwd, env });
  };

  await t.test("the tutorial ends with the starter game", () => {
    assert.equal(coins, read(CHECKOUT, "examples/starter/game.c"));
    assert.deepEqual([...otherProjects, ...otherGames], []);
  });

  await t.test("the tutorial's first game walks", async (t) => {
    writeFileSync(join(cwd, "CMakeLists.txt"), project);
    await build(walking);
    const player = connect(t, release, await serve(t, join(cwd, "build/coins")));
    const { x, y } = await until("a hero", () => player.entities()[0]);
    player.walkTo({ x: x + 20, y });
    await until("the hero to arrive", () => player.entities()[0].x === x + 20);
  });

  await t.test("the starter finds the package, and is played in a browser", async (t) => {
    cpSync(join(release.prefix, "share/doc/freshet/examples/starter"), cwd, { recursive: true });
    await build(coins);
    await shell("ctest --test-dir build --no-tests=error", { cwd });
    const server = await serve(t, join(cwd, "build/coins"));
    await assertHooks(server, "on");
    await collectCoin(t, release, server);
    await clickToWalk(t, release, server);
  });
}
