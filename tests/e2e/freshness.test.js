import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { agesMs, classicAgeMs, startClock, summarize } from "./support/lag.js";
import { connectThrough, Page, startChromium } from "./support/page.js";
import { Classic } from "./support/sockets.js";
import { startLink, startStack, startSteeringBots } from "./support/stack.js";
import { letPass, until } from "./support/wait.js";

const BOTS = 100;
const BEHIND_MS_MAX = 2000;
const SAMPLE_EVERY_MS = 100;

/** Each spans several of the slowest client's views, so that their rhythm averages out. */
const EARLY_MS = [7000, 13_000];
const LATE_MS = [54_000, 60_000];

/** Noise is allowed for. A queue that grew by a hundredth of the time would exceed this. */
const DRIFT_MS_MAX = 400;

async function measure(probes, startedAt, [fromMs, toMs]) {
  const samples = probes.map(() => []);
  await letPass(Math.max(startedAt + fromMs - performance.now(), 0));
  do {
    for (const [i, { probe }] of probes.entries()) samples[i].push(...(await probe()));
    await letPass(SAMPLE_EVERY_MS);
  } while (performance.now() < startedAt + toMs);
  return samples.map(summarize);
}

test("among 100 steering bots, clients on slow links stay fresh for a minute", async (t) => {
  const { server, gateway } = await startStack(t, "--view-radius", 10_000);
  const trickle = await startLink(t, server, "--rate", 16, "--rtt", 100);
  const slowTcp = await startLink(t, gateway, "--tcp", "--rate", 64, "--rtt", 100);
  const browser = await startChromium(t);
  startSteeringBots(t, server, BOTS);
  const reference = await Headless.join(t, server, "reference");
  await until("the bots", () => reference.botTicks().length === BOTS);

  const redirect = { prepare: connectThrough, argument: slowTcp.address };
  const page = await Page.join(t, browser, gateway, "page", redirect);
  const startedAt = performance.now();
  startClock(reference);
  const native = new Headless(t, trickle, "native");
  const classic = await Classic.open(t, slowTcp);
  classic.login("classic");

  const ofEveryBot = (client) => async () => {
    const ticks = await client.botTicks();
    assert.equal(ticks.length, BOTS, `${client.name} lacks some bots`);
    return agesMs(reference, ticks);
  };
  const probes = [
    { label: "native at 16 kbit/s", probe: ofEveryBot(native), limitMs: BEHIND_MS_MAX },
    { label: "page at 64 kbit/s", probe: ofEveryBot(page), limitMs: BEHIND_MS_MAX },
    { label: "classic at 64 kbit/s", probe: () => [classicAgeMs(reference, classic)] },
  ];
  const early = await measure(probes, startedAt, EARLY_MS);
  const late = await measure(probes, startedAt, LATE_MS);
  await page.screenshot("crowd");

  for (const [i, { label, limitMs = Infinity }] of probes.entries()) {
    await t.test(label, (t) => {
      const describe = ({ meanMs, p99Ms }) => `mean ${meanMs} ms, p99 ${p99Ms} ms`;
      t.diagnostic(`behind after 10 s: ${describe(early[i])}; after 60 s: ${describe(late[i])}`);
      assert(Math.max(early[i].p99Ms, late[i].p99Ms) < limitMs);
      assert(late[i].meanMs - early[i].meanMs < DRIFT_MS_MAX);
    });
  }
});
