import assert from "node:assert/strict";
import { test } from "node:test";
import { ARENA_WEB, startArena } from "./support/arena.js";
import { Page, SMALL_WINDOW, startChromium } from "./support/page.js";
import { Runner } from "./support/runner.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";
import { pageUrl } from "./support/web.js";

const USUAL_SIZES = [
  [1280, 800],
  [740, 340],
  [390, 720],
];

/** The narrowest width of each layout, at heights from a phone's with its keyboard up. */
const TIGHT_SIZES = [320, 560, 700, 960].flatMap((width) =>
  [280, 481, 720].map((height) => [width, height]),
);

const LONG_NAME = "Wilhelmina-Wolfeschlegelstein-";

/** Runs in the page: what is covered, out of reach or off the screen, with each panel open and shut. */
function findOverlaps({ ids, name }) {
  const faults = [];
  const details = [...document.querySelectorAll("details")];
  const before = details.map(({ open }) => open);
  for (let opened = 0; opened < 2 ** details.length; opened++) {
    for (const [i, panel] of details.entries()) panel.open = Boolean(opened & (1 << i));
    for (let i = 0; i < 4; i++) arena.news.addKill({ killer: name, victim: "Bo" });
    const boxes = ids.map((id) => [id, boxOf(document.getElementById(id))]);
    for (const [i, [id, a]] of boxes.entries()) {
      if (a.left < 0 || a.top < 0 || a.right > innerWidth || a.bottom > innerHeight) {
        faults.push(`${id} leaves the screen`);
      }
      for (const [other, b] of boxes.slice(0, i)) {
        const shared = intersect(a, b);
        if (shared.left < shared.right && shared.top < shared.bottom) {
          faults.push(`${id} covers ${other}`);
        }
      }
    }
    for (const control of document.querySelectorAll(
      "summary, #leave, #belt button, #chat-form *",
    )) {
      const { x, y, width, height } = control.getBoundingClientRect();
      if (!control.contains(document.elementFromPoint(x + width / 2, y + height / 2))) {
        faults.push(`${control.id || control.textContent} is out of reach`);
      }
    }
  }
  for (const [i, panel] of details.entries()) panel.open = before[i];
  return faults;

  function intersect(a, b) {
    const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
    return { left, top, right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
  }

  /** A parent that scrolls shows nothing outside itself. */
  function boxOf(node) {
    if (!node.checkVisibility({ visibilityProperty: true })) faults.push(`${node.id} is hidden`);
    const { overflowY, display } = getComputedStyle(node.parentElement);
    const box = node.getBoundingClientRect();
    const clipped = overflowY !== "visible" && display !== "contents";
    return clipped ? intersect(box, node.parentElement.getBoundingClientRect()) : box;
  }
}

async function assertNothingCovered({ tab }, message, sizes) {
  const ids = ["scores", "network", "leave", "feed", "belt", "chat-log", "chat-form", message];
  for (const [width, height] of sizes) {
    await tab.setViewportSize({ width, height });
    const faults = await tab.evaluate(findOverlaps, { ids, name: LONG_NAME });
    assert.deepEqual({ width, height, faults }, { width, height, faults: [] });
  }
}

async function assertChatKeepsUp({ tab }) {
  for (const [width, height] of [...USUAL_SIZES, ...USUAL_SIZES.toReversed()]) {
    await tab.setViewportSize({ width, height });
    await until(`the newest line of chat at ${width} × ${height}`, () =>
      tab.$eval("#chat-log", (log) => log.scrollHeight - log.scrollTop - log.clientHeight < 2),
    );
  }
}

async function assertSpaceFiresAfterClicks({ tab }) {
  // A shot that is not sent needs no time to recharge.
  await tab.evaluate(() => {
    freshet.send = (op) => {
      globalThis.railed ||= op === "rail";
      return "busy";
    };
  });
  for (const button of ["#scores summary", "#network summary", "#chat-send"]) {
    await tab.evaluate("globalThis.railed = false");
    await tab.click(button);
    await until(`Space to fire after a click on ${button}`, async () => {
      await tab.keyboard.press("Space");
      return tab.evaluate("railed");
    });
  }
}

async function kill(runner, page) {
  await runner.runTo(await page.sees(page.name));
  await until("the kill", () => {
    const { avatar } = runner.client.view;
    const at = runner.placeOf(page.name);
    const from = avatar.confirmed.position;
    if (at) runner.client.send("fire", Math.atan2(at.y - from.y, at.x - from.x));
    return page.tab.evaluate(() => !freshet.view.avatar);
  });
}

const scoresOf = ({ tab }, selector = "tr") =>
  tab.$$eval(`#scores ${selector}`, (rows) =>
    rows.map(({ cells }) => [...cells].map(({ textContent }) => textContent).join(" ")),
  );

const boardOf = ({ client }) =>
  [...client.entities.values()].find(({ kind }) => kind.name === "scoreboard")?.fields;

test("arena's page", { concurrency: true }, async (t) => {
  const browser = await startChromium(t);

  const fits = t.test("a full match fits any screen, and its result can be read", async (t) => {
    const server = await startArena(t, ["--match-size", 24, "--kills-to-win", 1]);
    const gateway = await startGateway(t, server, "--web", ARENA_WEB);
    const runner = await Runner.join(t, gateway, "Bo");
    const device = { ...SMALL_WINDOW, hasTouch: true };
    const page = await Page.join(t, browser, gateway, `${"é".repeat(16)}-me`, { device });
    await page.tab.evaluate(() => document.getElementById("hint").getAnimations()[0].pause());
    const names = Array.from({ length: 22 }, (_, i) => `${"é".repeat(16)}-${i}-${"é".repeat(8)}`);
    const crowd = await Promise.all(names.map((name) => Runner.join(t, gateway, name)));
    for (const { client } of crowd.slice(0, 8)) client.send("say", "a line of chat ".repeat(4));
    await until("a full scoreboard", async () => (await scoresOf(page, "tbody tr")).length === 24);
    assert.equal(new Set(await scoresOf(page, "tbody tr")).size, 24);
    assert.match(String(await scoresOf(page, "tr.own")), /^é+…é+-me 0 0$/);
    await assertChatKeepsUp(page);
    await assertNothingCovered(page, "hint", [...USUAL_SIZES, ...TIGHT_SIZES]);

    await page.tab.evaluate(() =>
      freshet.on("leave", ({ entity }) => {
        globalThis.boltFliesOn ||= arena.game.all("bolt").includes(entity);
      }),
    );
    for (const { client } of crowd) client.leave();
    await until("the crowd to go", () => boardOf(runner).rows.length === 2);
    await until("a bolt to be drawn after the server has ended it", () => {
      runner.client.send("fire", 0);
      return page.tab.evaluate("globalThis.boltFliesOn");
    });

    await kill(runner, page);
    await page.shows("#headline", /Bo wins the round/);
    await page.shows("#scores table", /Bo10/);
    assert.equal((await scoresOf(page))[0], "Player Kills Deaths");
    await page.screenshot("arena-result");

    await page.tab.evaluate(() => arena.news.announceWin("W".repeat(32)));
    await page.tab.locator("#belt").waitFor();
    await assertNothingCovered(page, "headline", USUAL_SIZES);
    await server.stop();
    await page.shows("#banner", /Reconnecting/);
    await assertNothingCovered(page, "banner", [...USUAL_SIZES, TIGHT_SIZES[0]]);
  });

  const stays = t.test("a player stays with their match and their score", async (t) => {
    const flags = ["--match-size", 2];
    const server = await startArena(t, flags);
    const gateway = await startGateway(t, server, "--web", ARENA_WEB, "--linger", 1);
    const strangers = [await Runner.join(t, gateway, "Cy"), await Runner.join(t, gateway, "Di")];
    const page = await Page.join(t, browser, gateway, "Ada");
    const visit = (code) => page.tab.goto(`${pageUrl(gateway)}#${code}`);
    await page.shows("#match-code", /^open-2$/);
    for (const { client } of strangers) client.leave();

    await server.stop();
    await startArena(t, flags, server.address);
    const friend = await Runner.join(t, gateway, "Bo", { match: "open-2" });
    await until("both to be in one match", () => boardOf(friend)?.rows.length === 2);
    await page.shows("#chat-log", /Your score is gone/);

    await kill(friend, page);
    await page.tab.goto("about:blank");
    await until("her to be gone", () => boardOf(friend).rows.length === 1);
    await visit("open-2");
    await page.shows("#chat-log", /Your score was kept/);
    await page.shows("#scores", /Bo10Ada01/);

    await visit("New%20");
    await page.shows("#scores", /^new .*Ada00$/);
    await page.tab.goto("about:blank");
    await visit("newer");
    await page.shows("#scores", /^newer .*Ada00$/);

    await page.tab.setViewportSize({ width: 1280, height: 800 });
    await assertSpaceFiresAfterClicks(page);
    await page.tab.click("#leave");
    await page.shows("#join", /Arena/);
  });

  await Promise.all([fits, stays]);
});
