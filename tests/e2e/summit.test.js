import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { Client } from "../../gateway/web/lib/index.js";
import { defer } from "./support/cleanup.js";
import { Page, startChromium } from "./support/page.js";
import { BIN, Program } from "./support/program.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";

const PHONE = { viewport: { width: 560, height: 300 }, hasTouch: true };

async function startSummit(t) {
  const flags = ["--listen", "127.0.0.1:0", "--seed", 1, "--drain", 0];
  const server = await new Program(t, "freshet-summit", flags).listening();
  const gateway = await startGateway(t, server, "--web", resolve(BIN, "../share/freshet/summit"));
  const rival = new Client({ url: `ws://${gateway.address}/`, name: "Bo", WebSocket });
  defer(t, () => rival.leave());
  await until("the rival's climber", () => rival.view.avatar);
  const sees = (name) => [...rival.entities.values()].find(({ fields }) => fields.name === name);
  return { server, gateway, rival, sees };
}

/** Runs in the page. Without a GPU, pixels take a core that other tests need, so none is drawn. */
function drawCheaply() {
  globalThis.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 100);
  for (const name of ["clear", "drawArrays", "drawElements", "drawElementsInstanced"]) {
    WebGL2RenderingContext.prototype[name] = () => {};
  }
}

test("summit's page is played with keys, mouse and touch", async (t) => {
  const { gateway, rival, sees } = await startSummit(t);
  const options = { device: PHONE, prepare: drawCheaply };
  const page = await Page.join(t, await startChromium(t), gateway, "Ada", options);
  const { tab } = page;
  await page.shows("#match-code", /^open-1$/);
  await page.shows("#tags bdi:not([hidden])", /^Bo$/);

  const seen = { jumps: 0, balls: [] };
  rival.on("update", ({ entity }) => {
    seen.jumps += entity === sees("Ada") && entity.confirmed.position.z > 0;
  });
  rival.on("enter", ({ entity }) => entity.kind.name === "ball" && seen.balls.push(entity.fields));
  /** It is done again if a busy machine has hidden it. */
  const causes = (what, act, happened) => until(what, async () => happened() || void (await act()));

  for (const press of [() => tab.keyboard.press("Space"), () => tab.tap("#jump")]) {
    await until("her to stand", () => tab.evaluate("freshet.view.avatar.shown.ground === 0"));
    await until("the rival to see that", () => sees("Ada").confirmed.position.z === 0);
    seen.jumps = 0;
    await causes("a jump", press, () => seen.jumps);
  }

  const clickRival = async () => {
    const box = await tab.locator("#tags bdi:not([hidden])").boundingBox();
    if (box) await tab.mouse.click(box.x + box.width / 2, box.y + box.height + 20);
  };
  await causes("a ball", clickRival, () => seen.balls.length);
  assert.equal(seen.balls[0].target, rival.view.avatar.id);

  const { x, y } = sees("Ada").confirmed.position;
  const touch = await tab.context().newCDPSession(tab);
  await touch.send("Input.dispatchTouchEvent", {
    type: "touchStart",
    touchPoints: [{ x: 60, y: 170 }],
  });
  await touch.send("Input.dispatchTouchEvent", {
    type: "touchMove",
    touchPoints: [{ x: 60, y: 120 }],
  });
  await until("the thumb to move her", () => {
    const at = sees("Ada").confirmed.position;
    return Math.hypot(at.x - x, at.y - y) > 1;
  });
});

test("summit's bots climb", async (t) => {
  const { server, sees } = await startSummit(t);
  const flags = ["--server", server.address, "--workload", "climb", "--count", 2, "--seed", 1];
  new Program(t, "freshet-bench", ["bots", ...flags]);
  await until("a bot on the next platform", () =>
    ["bot-1", "bot-2"].some((name) => sees(name)?.fields.stage > 0),
  );
});
