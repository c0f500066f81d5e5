// examples/whist in real browsers. Its own test.c has the rules, in virtual time.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { scratchFolder } from "./support/folder.js";
import { startNats, startZoneOf, untilJoined } from "./support/nats.js";
import { Page, startChromium } from "./support/page.js";
import { Program } from "./support/program.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";

const WHIST = "../examples/whist";
const NAMES = ["ann", "<img src=x onerror=alert(1)>", "Zoë", "dan"];
const SLOW_MS = 60_000; // For loading a page on a busy machine.
const PHONE = { viewport: { width: 360, height: 640 } };

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Runs in the page, and logs what is on show at each change. That is far cheaper than polling. */
function reportChanges() {
  const texts = (selector) =>
    [...document.querySelectorAll(selector)]
      .filter((element) => element.checkVisibility())
      .map((element) => element.textContent);
  const report = () => ({
    startedAt: performance.timeOrigin,
    parts: texts("h2").join(),
    record: texts("#me b").join(),
    ranks: texts("#ranks tr").sort().join(),
    names: texts("#felt .name").sort(),
    partner: texts(".north .name").join(),
    hand: texts("#hand .card"),
    canPlay: texts("#hand :enabled").length > 0,
    clock: texts("#clock").join(),
  });
  const everything = { subtree: true, childList: true, attributes: true };
  new MutationObserver(() => console.debug(JSON.stringify(report()))).observe(document, everything);
}

const click = ({ tab }, selector) =>
  tab.evaluate((wanted) => document.querySelector(wanted).click(), selector);

async function enter(t, browser, gateway, name) {
  const page = await Page.open(t, browser, gateway, { device: PHONE, prepare: reportChanges });
  page.name = name;
  page.tab.on("console", (message) => {
    if (message.type() === "debug") page.seen = JSON.parse(message.text());
  });
  await page.tab.evaluate((typed) => (document.querySelector("#name").value = typed), name);
  await click(page, "#login button");
  await until(`${name} to be in the lobby`, () => page.seen?.parts.includes("Rated"), SLOW_MS);
  return page;
}

async function reload(page) {
  const before = page.seen;
  await page.tab.reload({ timeout: SLOW_MS });
  const isBack = ({ hand, startedAt }) =>
    startedAt !== before.startedAt && `${hand}` === `${before.hand}`;
  await until("the same hand in the new page", () => isBack(page.seen), SLOW_MS);
}

/** False once the match is over. */
async function playCard(pages) {
  const next = () => pages.find(({ seen }) => seen.canPlay);
  await until("a turn, or the end", () => next() || /[▲▼]/.test(pages[0].seen.record));
  const page = next();
  if (!page) return false;
  const { length } = page.seen.hand;
  await click(page, "#hand :enabled");
  return until("the card to leave the hand", () => page.seen.hand.length < length);
}

test("a match is played to its end through a reload and a rolling deploy", async (t) => {
  const nats = await startNats(t);
  const start = () => startZoneOf(t, WHIST, nats, "club", "--turn-seconds", 600, "--grace", 120);
  const old = await start();
  const web = inCheckout("examples/whist/web");
  const gateway = await startGateway(t, old, "--web", web, "--linger", 120);
  const browser = await startChromium(t);

  const pages = [];
  for (const name of NAMES) pages.push(await enter(t, browser, gateway, name));
  const [ann] = pages;
  for (const page of pages) await click(page, "#find button");
  const cards = () => new Set(pages.flatMap(({ seen }) => seen.hand));
  await until("the deal", () => cards().size === 28 && ann.seen.names.length === 4);
  await until("the countdown", () => /^[1-6]\d\d s$/.test(ann.seen.clock));
  const { names, partner, parts } = ann.seen;
  assert.deepEqual([names, parts], [[...NAMES].sort(), ""]);
  for (let i = 0; i < 6; i++) assert(await playCard(pages));
  await ann.screenshot("whist-table");

  const fresh = await start();
  await untilJoined([old, fresh]);
  old.child.kill("SIGTERM");
  await old.says(/waiting up to 900 s for 1 held world/);
  for (let i = 0; i < 3; i++) assert(await playCard(pages));
  await reload(pages[1]);
  let played = 9;
  while (await playCard(pages)) played++;
  assert(played >= 16 && played % 4 === 0, `it ended after ${played} cards`);

  assert.equal(await old.exit(), 0);
  await until("all four to be in the new instance", async () => {
    return (await fresh.admin.metrics()).get("freshet_players") === 4;
  });
  const wins = (name) => ann.seen.record.includes("▲") === (name === ann.name || name === partner);
  const ranks = NAMES.map((name) => (wins(name) ? `1${name}1016` : `3${name}984`)).sort();
  for (const page of pages) {
    const record = wins(page.name) ? "1016 ▲16" : "984 ▼16";
    await until("the result", () => page.seen.record === record && page.seen.ranks === `${ranks}`);
  }
  await click(ann, "#host");
  await until("the new instance to open a table", () => ann.seen.parts.includes("Waiting"));
  await ann.screenshot("whist-lobby");
});

test("the page fits the declarations that are made from the schema", async (t) => {
  const root = scratchFolder(t);
  const folder = join(root, "examples/whist");
  for (const part of ["web", "tsconfig.json"])
    cpSync(inCheckout(`examples/whist/${part}`), join(folder, part), { recursive: true });
  symlinkSync(inCheckout("gateway"), join(root, "gateway"));

  const printer = new Program(t, WHIST, ["--print-schema"]);
  assert.equal(await printer.exit(), 0);
  const generator = inCheckout("gateway/web/lib/bin/freshet-types.mjs");
  const declarations = execFileSync(process.execPath, [generator], { input: printer.stdout });
  writeFileSync(join(folder, "web/game.d.ts"), declarations);

  // These two must be the only errors, which also shows that the types are in force.
  const mistakes = 'client.call("paly", 1);\nclient.view.avatar?.fields.hnad;\n';
  appendFileSync(join(folder, "web/client.js"), mistakes);
  const tsc = spawnSync(inCheckout("node_modules/.bin/tsc"), { cwd: folder, encoding: "utf8" });
  const errors = tsc.stdout.match(/^.*error TS.*$/gm) ?? [];
  assert.equal(errors.length, 2, tsc.stdout + tsc.stderr);
  assert.match(errors[0], /paly/);
  assert.match(errors[1], /hnad/);
});
