import assert from "node:assert/strict";
import { test } from "node:test";
import { distanceBetween, pointAlong } from "../../server/games/arena/web/arena/geometry.js";
import { indexOf } from "../../server/games/arena/web/arena/map.js";
import { ARENA_WEB, startArena } from "./support/arena.js";
import { Headless } from "./support/headless.js";
import { connectThrough, Page, startChromium } from "./support/page.js";
import { Program } from "./support/program.js";
import { Runner } from "./support/runner.js";
import { startGateway, startLink } from "./support/stack.js";
import { until } from "./support/wait.js";

/**
 * A busy machine may draw no frame as the runner passes, and TCP may hold a shot back for longer
 * than the server rewinds. With no rewind, every shot would pass 35 units or more behind it.
 */
const PASSES_MAX = 6;

/** Runs in the page: aims and fires the rail in each frame that draws the enemy near `point`. */
function shootAtPassers(point) {
  requestAnimationFrame(function frame() {
    const enemy = arena.game.enemies()[0];
    if (enemy?.fields.health < 100) return;
    requestAnimationFrame(frame);
    const at = enemy?.pose.position;
    if (!at || Math.hypot(at.x - point.x, at.y - point.y) > 20) return;
    const { x, y } = arena.toScreen(at);
    const canvas = document.getElementById("world");
    canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: x, clientY: y }));
    dispatchEvent(new KeyboardEvent("keydown", { code: "Space" }));
  });
}

/** Runs in the page: notes how far the avatar has gone in the frame after the next key. */
function watchNextKey() {
  const place = () => freshet.view.avatar.pose.position;
  const onKey = () => {
    const before = place();
    requestAnimationFrame(() => {
      globalThis.firstStep = { x: place().x - before.x, y: place().y - before.y };
    });
  };
  addEventListener("keydown", onKey, { once: true, capture: true });
}

/** The nearest point of a street that is in plain sight of `from`, and the street's direction. */
function streetInSight(map, from) {
  const isStreet = (coordinate) => [1, 2].includes(indexOf(coordinate) % 6);
  for (const length of [48, 96, 144, 192]) {
    for (const [quarter, key] of ["d", "s", "a", "w"].entries()) {
      const radians = (quarter * Math.PI) / 2;
      const point = pointAlong(from, radians, length);
      if (map.clearDistance(from, radians, length + 4) <= length) continue;
      if (isStreet(quarter % 2 ? point.y : point.x)) return { point, radians, key };
    }
  }
  assert.fail("no street is in sight");
}

test("arena is played in a browser through the mobile link", async (t) => {
  const server = await startArena(t);
  const gateway = await startGateway(t, server, "--web", ARENA_WEB);
  const mobile = await startLink(t, gateway, "--tcp", "--link", "mobile");
  const browser = await startChromium(t);
  const runner = await Runner.join(t, gateway, `<img src=x id="evil">`, { match: "duel" });
  const redirect = { prepare: connectThrough, argument: mobile.address };
  const page = await Page.open(t, browser, gateway, redirect);
  await page.tab.fill("#join-argument-match", "Duel");
  await page.login("Ada");
  const home = await page.sees("Ada");
  const street = streetInSight(runner.map, home);

  await t.test("the code, the scoreboard and the chat show, as text", async () => {
    runner.client.send("say", "<b id='evil'>hi</b>");
    await page.hears(runner.client.name, "<b id='evil'>hi</b>");
    await page.shows("#scores", /duel.*<img src=x id="evil">.*Ada/);
    assert.match(page.tab.url(), /#duel$/);
    assert.equal(await page.tab.locator("#evil").count(), 0);
  });

  await t.test("a shot at a runner, where it is drawn, hits", async (t) => {
    const ends = [1, -1].map((way) =>
      pointAlong(street.point, street.radians + Math.PI / 2, 190 * way),
    );
    await runner.runTo(ends[0]);
    await page.tab.evaluate(shootAtPassers, street.point);
    const isHurt = () => runner.client.view.avatar.fields.health < 100;
    let passes = 0;
    while (!isHurt() && passes < PASSES_MAX) await runner.runTo(ends[++passes % 2]);
    t.diagnostic(`after ${passes} of ${PASSES_MAX} passes`);
    assert(isHurt());
  });

  await t.test("a key moves the avatar in the next frame, and the server agrees", async () => {
    await page.tab.evaluate(watchNextKey);
    await page.tab.keyboard.down(street.key);
    const { x, y } = await until("a frame", () => page.tab.evaluate(() => globalThis.firstStep));
    assert(x * Math.cos(street.radians) + y * Math.sin(street.radians) > 0, `it went ${x},${y}`);
    await until("her to run", () => distanceBetween(runner.placeOf("Ada") ?? home, home) > 20);
    await page.tab.keyboard.up(street.key);
    await until("both to rest at one place", () =>
      page.tab.evaluate(() => {
        const { pose, confirmed } = freshet.view.avatar;
        const { x, y } = confirmed.position;
        return !confirmed.speed && Math.hypot(pose.position.x - x, pose.position.y - y) < 0.2;
      }),
    );
  });

  await t.test("after a reload she has the map again", async () => {
    await page.tab.reload();
    await until("the map", () =>
      page.tab.evaluate(() => !!arena.game.map && freshet.name === "Ada"),
    );
    await page.screenshot("arena-reloaded");
  });

  await t.test("the stock page plays it from its schema", async (t) => {
    await page.tab.close();
    const stock = await Page.join(t, browser, await startGateway(t, server), "Stock");
    const confirmed = () => stock.tab.evaluate(() => freshet.view.avatar.confirmed.position);
    const start = await confirmed();
    for (const key of ["d", "s"]) await stock.tab.keyboard.down(key);
    await until("it to move", async () => distanceBetween(await confirmed(), start) > 5);
    await stock.say("hello");
    await stock.hears("Stock", "hello");
  });
});

test("the headless client and the bots play arena from its schema", async (t) => {
  const server = await startArena(t, ["--match-size", 4]);
  const client = await Headless.join(t, server, "Nat");
  assert.equal((await client.prints("blob")).name, "map");
  client.write("rail|1.5");
  await until("its beam", () => client.all("message").some(({ op }) => op === "beam"));

  const bots = new Program(t, "freshet-bench", ["bots", "--server", server.address, "--count", 9]);
  await until("the bots to join", () => bots.stderr.includes("9 bots are playing"));
  await until("a full scoreboard", () =>
    client.all("update").some(({ fields }) => fields.rows?.length === 4),
  );
  assert.equal(await client.leave(), 0);
  assert.doesNotMatch(server.stderr, /error/);
});

test("freshet-bench run measures arena", async (t) => {
  const args = "run --game arena --workload crowd --link mobile --players 11 --seconds 8 --json";
  const bench = new Program(t, "freshet-bench", args.split(" "));
  assert.equal(await bench.exit(), 0, bench.stderr);
  const [{ senders }] = JSON.parse(bench.stdout).trials;
  assert(senders.freshet.update_delay_ms.count > 0);
  assert(senders.freshet.update_delay_ms.p50 < 200);
});
