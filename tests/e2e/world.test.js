import assert from "node:assert/strict";
import { test } from "node:test";
import { startAdminServer } from "./support/admin.js";
import { Headless } from "./support/headless.js";
import { Page, startChromium } from "./support/page.js";
import { Classic } from "./support/sockets.js";
import { startGateway, startStack } from "./support/stack.js";
import { until } from "./support/wait.js";

const DESKTOP = { viewport: { width: 1280, height: 720 } };
const PHONE = {
  viewport: { width: 390, height: 780 },
  deviceScaleFactor: 2,
  isMobile: true,
  hasTouch: true,
};

/** Where `name` ends up after the walk that `act` starts, as a native client is told. */
async function outcomeOf(act, witness, name) {
  const before = witness.characters().get(name);
  await act();
  return until(`${name} to come to rest somewhere else`, () => {
    const { x, y, dst } = witness.characters().get(name);
    return x === dst[0] && y === dst[1] && (x !== before.x || y !== before.y) && { x, y };
  });
}

test("a native client, a page and a classic client share one world", async (t) => {
  const { server, admin } = await startAdminServer(t, "--spawn", "2000,2000");
  const gateway = await startGateway(t, server, "--linger", 0.5);
  const browser = await startChromium(t);
  const native = await Headless.join(t, server, "Nat");
  const classic = await Classic.join(t, gateway, "Clara");
  const page = await Page.open(t, browser, gateway, { device: DESKTOP });
  const everybody = [native, classic, page];
  const allSee = (name, place) => Promise.all(everybody.map((one) => one.seesAt(name, place)));

  await t.test("the page shows the world before its login", async () => {
    await page.sees("Nat");
    await page.screenshot("login");
    await page.login("Paige");
    await allSee("Paige", { x: 2000, y: 2000 });
    await page.shows("#player-count", /^3 players$/);
  });

  await t.test("each sees the others walk", async () => {
    native.walkTo({ x: 1900, y: 2040 });
    classic.walkTo({ x: 2060, y: 1920 });
    const place = await outcomeOf(() => page.tab.mouse.click(740, 410), native, "Paige");
    assert(place.x > 2000 && place.y > 2000, "a click to the lower right leads there");
    await allSee("Nat", { x: 1900, y: 2040 });
    await allSee("Clara", { x: 2060, y: 1920 });
    await allSee("Paige", place);
  });

  await t.test("a held key steers", async () => {
    const start = native.characters().get("Paige");
    const steerLeft = async () => {
      await page.tab.keyboard.down("a");
      await until("her to move", () => classic.characters().get("Paige").x < start.x - 30);
      await page.tab.keyboard.up("a");
    };
    const place = await outcomeOf(steerLeft, native, "Paige");
    assert.equal(place.y, start.y);
    await allSee("Paige", place);
  });

  await t.test("chat reaches the dialects that have it", async () => {
    for (const speaker of everybody) {
      await speaker.say(`Hello from ${speaker.name}`);
      await native.hears(speaker.name, `Hello from ${speaker.name}`);
      await page.hears(speaker.name, `Hello from ${speaker.name}`);
    }
    await page.screenshot("desktop");
    assert.deepEqual(classic.errors, []);
  });

  await t.test("the page shows an announcement, as text", async () => {
    await admin.post("/announce", { text: "<b>Back soon</b>" });
    await page.shows("#chat-log .notice", /<b>Back soon<\/b>/);
  });

  await t.test("each sees the others leave", async () => {
    const leavers = [
      await Headless.join(t, server, "Ned"),
      await Classic.join(t, gateway, "Cliff"),
    ];
    for (const { name } of leavers) await Promise.all(everybody.map((one) => one.sees(name)));
    assert.equal(await leavers[0].leave(), 0);
    leavers[1].socket.close();
    for (const { name } of leavers)
      await Promise.all(everybody.map((one) => one.losesSightOf(name)));

    await page.tab.close();
    await native.losesSightOf("Paige");
    await classic.losesSightOf("Paige");
  });
});

test("on a phone, a tap walks and markup stays text", async (t) => {
  const name = `<img src=x id="evil">'\\`;
  const line = `</bdi><b id="evil">"&amp;\\ привет 🌊</b>`;
  const { server, gateway } = await startStack(t, "--spawn", "2000,2000");
  const page = await Page.join(t, await startChromium(t), gateway, "ж".repeat(32), {
    device: PHONE,
  });
  const native = await Headless.join(t, server, name);
  const classic = await Classic.join(t, gateway, "Clara");

  await native.sees(page.name);
  const place = await outcomeOf(() => page.tab.touchscreen.tap(260, 450), native, page.name);
  await classic.seesAt(page.name, place);

  native.say(line);
  await page.say(line);
  await page.hears(name, line);
  await native.hears(page.name, line);
  await page.screenshot("phone");
  assert.equal(await page.tab.locator("#evil").count(), 0);
  assert.equal(classic.view[name].Name, name);
});
