// Follows docs/jump.md, with its own files.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Page, startChromium } from "../../e2e/support/page.js";
import { until } from "../../e2e/support/wait.js";
import { codeBlocks } from "../support/docs.js";
import { serve, serveGateway } from "../support/play.js";
import { scratch, shell } from "../support/shell.js";

/** Runs in the page. No packet is read meanwhile, so only prediction can lift the hero. */
function jumpUnanswered() {
  const heightNow = () => client.view.avatar.pose.position.z;
  client.advance();
  if (heightNow() > 0) return false;
  dispatchEvent(new KeyboardEvent("keydown", { code: "Space" }));
  for (const end = performance.now() + 300; performance.now() < end && heightNow() <= 0; ) {
    client.advance();
  }
  dispatchEvent(new KeyboardEvent("keyup", { code: "Space" }));
  return heightNow() > 0 && client.view.avatar.confirmed.position.z === 0;
}

/** Runs in the page: whether a jump of the server's has ever been just where `step` puts it. */
async function watchServersJumps() {
  const { step } = await import("./step.js");
  const body = { position: { x: 0, z: 0 }, velocity: { z: 0 }, fields: { jumps: 0 } };
  const arc = Array.from({ length: 30 }, () => {
    step(body, { run: 0, jump: true });
    return [body.position.z, body.velocity.z];
  });
  client.on("update", ({ entity: { confirmed } }) => {
    globalThis.stepsAgree ||= arc.some(
      ([z, rise]) => Math.hypot(z - confirmed.position.z, rise - confirmed.velocity.z) < 0.03,
    );
  });
}

export function checkJump(t, release) {
  return t.test(
    "the page on prediction has a hero who jumps before the server knows",
    async (t) => {
      const cwd = scratch(t);
      mkdirSync(join(cwd, "web"));
      writeFileSync(join(cwd, "CMakeLists.txt"), codeBlocks("tutorial.md", "cmake")[0]);
      const files = { c: "game.c", html: "web/index.html", js: "web/step.js" };
      for (const [language, file] of Object.entries(files)) {
        const [code, ...others] = codeBlocks("jump.md", language);
        assert.deepEqual(others, []);
        writeFileSync(join(cwd, file), code);
      }
      const env = { CMAKE_PREFIX_PATH: release.prefix, CFLAGS: "-Wall -Wextra -Werror" };
      await shell("cmake -B build && cmake --build build", { cwd, env });

      const server = await serve(t, join(cwd, "build/coins"));
      const web = ["--web", join(cwd, "web")];
      const gateway = await serveGateway(t, release.bin("freshet-gateway"), server, ...web);
      const { tab } = await Page.open(t, await startChromium(t), gateway);
      await until("a hero", () => tab.evaluate("Boolean(globalThis.client?.view.avatar)"));
      await tab.evaluate(watchServersJumps);
      await until("a predicted jump", () => tab.evaluate(jumpUnanswered));
      await until("the server's jump to be the same", async () => {
        await tab.keyboard.press("Space");
        return tab.evaluate("globalThis.stepsAgree");
      });
    },
  );
}
