// What the stock page tells its player, and what it does with their keys.

import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { Headless } from "./support/headless.js";
import { connectThrough, Page, startChromium } from "./support/page.js";
import { Program } from "./support/program.js";
import { startLink, startStack, startSteeringBots } from "./support/stack.js";
import { until } from "./support/wait.js";

const ANY_PORT = "127.0.0.1:0";
const NOTICE = "#chat-log .notice";

/** Freezes a program for the length of `action`, so that its links go silent. */
async function whileFrozen({ child }, action) {
  child.kill("SIGSTOP");
  try {
    await action();
  } finally {
    child.kill("SIGCONT");
  }
}

/** Runs in the page, and lets a test draw a frame at a moment of its choice. */
function exposeFrame() {
  globalThis.WebTransport = undefined; // The link in front of this page carries only TCP.
  const request = requestAnimationFrame;
  globalThis.requestAnimationFrame = (callback) => {
    globalThis.requestAnimationFrame = request;
    globalThis.drawFrame = () => callback(performance.now());
    return request(callback);
  };
}

/** Runs in the page. Resolves with whether the next entity to leave is in the frame after that. */
function drawsNextToLeave() {
  const context = document.getElementById("world").getContext("2d");
  return new Promise((resolve) => {
    freshet.on("leave", ({ entity: { pose } }) => {
      const places = [];
      context.translate = (x, y) => places.push({ x, y });
      const request = requestAnimationFrame;
      globalThis.requestAnimationFrame = () => {};
      drawFrame();
      globalThis.requestAnimationFrame = request;
      delete context.translate;
      resolve(places.some(({ x, y }) => x === pose.position.x && y === pose.position.y));
    });
  });
}

test("the stock page", async (t) => {
  const browser = await startChromium(t);
  await t.test("played through a link", (t) => checkPanels(t, browser));
  await t.test("shows loss as the stalls that it causes", (t) => checkLoss(t, browser));
  await t.test("with no flags, a restart and a reload keep the player's place", (t) =>
    checkDefaults(t, browser),
  );
});

/** Starts programs that share a home of their own, and have no flag but for addresses. */
function startersFor(t) {
  const env = { HOME: scratchFolder(t), XDG_STATE_HOME: undefined, XDG_DATA_HOME: undefined };
  const start = (program, ...flags) => new Program(t, program, flags, { env }).listening();
  return {
    startServer: (address = ANY_PORT) => start("freshet-server", "--listen", address),
    startGateway: (server, address = ANY_PORT) =>
      start("freshet-gateway", "--listen", address, "--server", server.address),
  };
}

async function checkDefaults(t, browser) {
  const { startServer, startGateway } = startersFor(t);
  const server = await startServer();
  const gateway = await startGateway(server);
  const page = await Page.join(t, browser, gateway, "Ann");
  const { tab } = page;
  const confirmed = () => tab.evaluate(() => freshet.view.avatar.confirmed);
  const start = (await confirmed()).position;
  await tab.mouse.click(280, 200);
  const { position } = await until("her to walk, and to arrive", async () => {
    const pose = await confirmed();
    return pose.position.x !== start.x && pose.speed === 0 && pose;
  });

  await gateway.stop();
  await server.stop();
  await startGateway(await startServer(server.address), gateway.address);
  await tab.reload();
  await page.shows("#status-state", /Online/);
  await page.seesAt("Ann", position);
}

async function checkLoss(t, browser) {
  const { server, gateway } = await startStack(t, "--view-radius", 10_000);
  startSteeringBots(t, server, 5);
  const link = await startLink(t, gateway, "--tcp", "--loss", 20, "--rtt", 100);
  const options = { prepare: connectThrough, argument: link.address };
  const page = await Page.join(t, browser, gateway, "Ann", options);
  await page.tab.click("#network summary");
  await page.shows("#net-stalls", /^[1-9]/);
  const rows = () => page.tab.locator("#net-traffic tbody tr").allTextContents();
  await until("the cost of motion", async () =>
    (await rows()).some((row) => /^character · motion\d/.test(row)),
  );
}

async function checkPanels(t, browser) {
  const { startServer, startGateway } = startersFor(t);
  const server = await startServer();
  const link = await startLink(t, await startGateway(server), "--tcp");
  const page = await Page.open(t, browser, link, { prepare: exposeFrame });
  const { tab } = page;
  const focused = () => tab.evaluate(() => document.activeElement.id);

  await t.test("says why a name is refused", async (t) => {
    await Headless.join(t, server, "Bob");
    const reasons = { ["x".repeat(33)]: /too long/, Bob: /is taken/ };
    for (const [name, reason] of Object.entries(reasons)) {
      await tab.fill("#join-name", name);
      await tab.click("#join-button");
      await page.shows("#join-error", reason);
    }
  });

  await t.test("offers a name to a player who was given one, and so is not saved", async () => {
    await tab.fill("#join-name", "");
    await tab.click("#join-button");
    await page.shows("#unsaved", /not saved/);
    await tab.click("#unsaved-rename");
    await page.shows("#join", /Your name/);
    await page.login("Ann");
    assert(await tab.isHidden("#unsaved"));
  });

  await t.test("leaves the keys with the game after a click on a button", async () => {
    for (const button of ["#chat-send", "#network summary", "#network summary"]) {
      await tab.click(button);
      const isOpen = () => tab.$eval("#network", ({ open }) => open);
      const wasOpen = await isOpen();
      await tab.keyboard.press("Space");
      assert.equal(await isOpen(), wasOpen);
      await tab.keyboard.press("Enter");
      assert.equal(await focused(), "chat-input");
      await tab.keyboard.press("Escape");
    }
  });

  await t.test("draws an entity until the picture has caught up with its leaving", async (t) => {
    await page.losesSightOf("Bob");
    // News that comes later than the picture's delay has nothing left to show, so this may repeat.
    let attempt = 0;
    await until("a frame with the one who left", async () => {
      const passer = await Headless.join(t, server, `passer ${attempt++}`);
      // On the spawn point, Ann's own figure would pass for theirs.
      passer.walkTo({ x: 110, y: 100 });
      await page.seesAt(passer.name, { x: 110, y: 100 });
      await until("the picture", () => tab.evaluate(() => freshet.visible.length === 2));
      await tab.evaluate(`void (globalThis.drawn = (${drawsNextToLeave})())`);
      await passer.leave();
      return tab.evaluate(() => drawn);
    });
  });

  await t.test("shows new lines of chat after the window has got shorter", async () => {
    const hiddenPixels = () =>
      tab.$eval("#chat-log", (log) => log.scrollHeight - log.scrollTop - log.clientHeight);
    await tab.evaluate(() => {
      for (const line of "1234567") freshet.send("say", line);
    });
    await page.hears("Ann", "7");
    await tab.setViewportSize({ width: 480, height: 240 });
    await page.say("8");
    await page.hears("Ann", "8");
    await until("the newest line to show", async () => (await hiddenPixels()) < 2);
  });

  await t.test(
    "shows a silent link, and afterwards the stall and the line that waited",
    async () => {
      await tab.click("#network summary");
      await whileFrozen(link, async () => {
        await page.say("patience");
        await page.shows("#status-state", /No answer/);
        await page.shows("#chat-log .unsent", /Not sent yet: patience/);
      });
      await page.hears("Ann", "patience");
      await page.shows("#status-state", /Online/);
      await page.shows("#net-stalls", /^[1-9]/);
      assert.equal(await tab.locator(".unsent").count(), 0);
    },
  );

  await t.test("keeps a line that a restart lost, and tells a saved player no more", async () => {
    await server.stop();
    await page.shows("#banner", /Reconnecting/);
    await page.say("anybody?");
    await startServer(server.address);
    await page.shows(NOTICE, /^Reconnected\.$/);
    await page.shows("#chat-log .unsent", /^Not sent: anybody\?$/);
    assert.equal(await tab.inputValue("#chat-input"), "anybody?");
  });
}
