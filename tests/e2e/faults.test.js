import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { agesMs, classicAgeMs, startClock, summarize } from "./support/lag.js";
import { LibraryClient } from "./support/library.js";
import { Page, startChromium } from "./support/page.js";
import { BareV1, Classic } from "./support/sockets.js";
import {
  absentServer,
  startGateway,
  startLink,
  startServer,
  startStack,
  startSteeringBots,
} from "./support/stack.js";
import { letPass, timed, until } from "./support/wait.js";

const BOTS = 50;
const STALL_MS = 6000;
const FRESH_MS = 1000;
const CATCH_UP_MS_MAX = 5000;

/** The short form still outlasts every 10 s timeout. */
const BACKGROUND_MS = process.env.FRESHET_LONG === "1" ? 300_000 : 12_000;

async function startCrowd(t, bots) {
  const stack = await startStack(t, "--view-radius", 10_000);
  startSteeringBots(t, stack.server, bots);
  const reference = await Headless.join(t, stack.server, "reference");
  await until("the bots", () => reference.botTicks().length === bots);
  return { ...stack, reference };
}

function catchesUp(client, reference) {
  return until(`${client.name} to show the present`, async () =>
    agesMs(reference, await client.botTicks()).every((ageMs) => ageMs < FRESH_MS),
  );
}

test("slow and stopped readers cost little, slow nobody, and resume in the present", async (t) => {
  const { gateway, reference } = await startCrowd(t, BOTS);
  const twoKbPerS = await startLink(t, gateway, "--tcp", "--rate", 16);
  const [healthy, stopped, stoppedClassic, slow] = await Promise.all([
    LibraryClient.join(t, gateway, "healthy"),
    LibraryClient.join(t, gateway, "stopped"),
    Classic.join(t, gateway, "stopped classic"),
    LibraryClient.join(t, twoKbPerS, "slow"),
    Classic.open(t, twoKbPerS),
  ]);
  startClock(reference);
  await until("the crowd", () => [healthy, stopped].every((one) => one.botTicks().length === BOTS));

  const sleepers = [stopped, stoppedClassic];
  for (const { socket } of sleepers) socket.pause();
  const before = { kib: gateway.residentKib, views: stoppedClassic.views.length };
  const healthyAgesMs = [];
  for (const end = performance.now() + STALL_MS; performance.now() < end; await letPass(100)) {
    healthyAgesMs.push(...agesMs(reference, healthy.botTicks()));
  }
  const growthKib = gateway.residentKib - before.kib;

  for (const { socket } of sleepers) socket.resume();
  const catchUpMs = await timed(async () => {
    await until("the present", () => classicAgeMs(reference, stoppedClassic) < FRESH_MS);
    await catchesUp(stopped, reference);
  });
  const { meanMs } = summarize(healthyAgesMs);
  t.diagnostic(
    `gateway grew ${growthKib} KiB; a healthy client was ${meanMs} ms behind; caught up in ${catchUpMs} ms`,
  );
  assert(growthKib < 8192);
  assert(meanMs < 300);
  assert(catchUpMs < CATCH_UP_MS_MAX);
  const clocks = stoppedClassic.views.slice(before.views).map((view) => view.reference.Pos.X);
  assert(clocks[2] - clocks[0] > 400, "two views at most were waiting");

  // The server starts faster than this link, so the queue of the first seconds has to drain.
  await until("the slow reader to be fresh", () => {
    const ticks = slow.botTicks();
    return ticks.length === BOTS && summarize(agesMs(reference, ticks)).meanMs < 2000;
  });
  for (const { interruptions } of [healthy, stopped, slow]) assert.deepEqual(interruptions, []);
});

test("a browser that leaves megabytes of messages unread is told so, and let go", async (t) => {
  const server = await startServer(t, "--grace", 0);
  const gateway = await startGateway(t, server, "--max-frame-rate", 1_000_000);
  const witness = await Headless.join(t, server, "witness");
  const bob = await BareV1.join(t, gateway, "bob");
  await witness.sees("bob");
  bob.socket.pause();
  await until("bob to be let go", () => {
    for (let i = 0; i < 1000; i++) bob.send("ack|draws an error");
    return !witness.characters().has("bob");
  });
  bob.socket.resume();
  assert.equal((await bob.receives("close"))[0], "limit");
});

/** Runs in the page, and does what Chromium does to a tab that has long been hidden. */
function throttleWhenHidden() {
  const { setInterval, requestAnimationFrame } = globalThis;
  globalThis.setInterval = (callback, ms) => {
    let ranAt = 0;
    return setInterval(() => {
      if (globalThis.inBackground && performance.now() - ranAt < 60_000) return;
      ranAt = performance.now();
      callback();
    }, ms);
  };
  globalThis.requestAnimationFrame = function request(callback) {
    requestAnimationFrame((now) => (globalThis.inBackground ? request(callback) : callback(now)));
  };
}

/** Each of these returns the function that brings the tab back. */
const WAYS_TO_HIDE = {
  async throttled({ tab }) {
    const setHidden = (hidden) =>
      tab.evaluate((value) => (globalThis.inBackground = value), hidden);
    await setHidden(true);
    return () => setHidden(false);
  },

  // Chromium will not freeze a page that Playwright drives. The debugger stops it just as fully.
  async frozen({ tab }) {
    const devtools = await tab.context().newCDPSession(tab);
    await devtools.send("Debugger.enable");
    let isPaused = false;
    devtools.once("Debugger.paused", () => (isPaused = true));
    // Debugger.pause only asks for a stop at the next statement, which now and then never comes.
    const statement = devtools.send("Runtime.evaluate", { expression: "debugger" });
    await until("the page to stop", () => isPaused);
    return () => Promise.all([devtools.send("Debugger.resume"), statement]);
  },
};

test(`tabs live through ${BACKGROUND_MS / 1000} s in the background`, async (t) => {
  const { gateway, reference } = await startCrowd(t, 10);
  const browser = await startChromium(t);
  const tabs = [];
  for (const [name, hide] of Object.entries(WAYS_TO_HIDE)) {
    const page = await Page.join(t, browser, gateway, name, { prepare: throttleWhenHidden });
    await page.tab.evaluate(() => {
      globalThis.interruptions = [];
      freshet.on("reconnecting", (reason) => interruptions.push(reason));
    });
    tabs.push({ page, show: await hide(page) });
  }
  // A hidden page of the classic dialect sends nothing, and its browser answers the pings.
  await tabs[0].page.tab.evaluate(() => {
    globalThis.classic = new WebSocket(`ws://${location.host}/`);
    classic.onopen = () => classic.send('login|"classic"');
  });
  await reference.sees("classic");

  const place = { x: 500, y: 400 };
  reference.say("while you were away");
  reference.walkTo(place);
  await letPass(BACKGROUND_MS);

  for (const { page, show } of tabs) {
    await show();
    const catchUpMs = await timed(async () => {
      await catchesUp(page, reference);
      await page.seesAt("reference", place);
    });
    t.diagnostic(`the ${page.name} tab showed the present after ${catchUpMs} ms`);
    assert(catchUpMs < CATCH_UP_MS_MAX);
    await page.hears("reference", "while you were away");
    assert.deepEqual(await page.tab.evaluate(() => interruptions), []);
  }
  assert.deepEqual(reference.all("leave"), []);
});

test("the page says when the server is gone, and comes back by itself", async (t) => {
  const absent = await absentServer(t);
  const restartServer = () => startServer(t, "--listen", absent.address);
  const gateway = await startGateway(t, absent);
  const page = await Page.open(t, await startChromium(t), gateway);
  let server;

  async function playsAgain() {
    await until("the banner to go", () => page.tab.isHidden("#banner"));
    await page.shows("#status-state", /Online/);
    const witness = await Headless.join(t, server, "witness");
    await page.say("back");
    await witness.hears("bob", "back");
    await witness.leave();
  }

  await t.test("down at first", async () => {
    await page.shows("#banner", /Reconnecting.*does not answer/);
    await page.screenshot("server-down");
    server = await restartServer();
    await page.login("bob");
    await playsAgain();
  });

  await t.test("stopped and started", async () => {
    await server.stop();
    await page.shows("#banner", /Reconnecting.*stopping/);
    server = await restartServer();
    await playsAgain();
  });

  await t.test("killed and started", async () => {
    await server.crash();
    server = await restartServer();
    await page.shows("#banner", /Reconnecting/);
    await playsAgain();
  });

  await t.test("the gateway killed and started", async () => {
    await gateway.crash();
    await page.shows("#banner", /Reconnecting/);
    await startGateway(t, server, "--listen", gateway.address);
    await playsAgain();
  });
});
