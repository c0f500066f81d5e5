// What ./dev cluster starts, played as a newcomer would, and the benchmark of transfers.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { scratchFolder } from "./support/folder.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { Page, startChromium } from "./support/page.js";
import { BIN, findProgram, freePorts, Program } from "./support/program.js";
import { Classic } from "./support/sockets.js";
import { until } from "./support/wait.js";
import { dial } from "./support/web.js";

const SCRIPTS = fileURLToPath(new URL("../../scripts", import.meta.url));
const WINDOW = { viewport: { width: 1100, height: 600 } };
const SPAWN = { x: 2000, y: 2000 };

/** In a process group of its own, as a terminal would start it. It takes three ports in a row. */
async function startDevCluster(t) {
  const script = 'set -eu; source "$0/packages.sh"; source "$0/run.sh"; run_cluster "$@"';
  for (let attempts = 1; ; attempts++) {
    const [port] = await freePorts(1);
    const args = ["bash", "-c", script, SCRIPTS, BIN, scratchFolder(t), "--spawn", "2000,2000"];
    const dev = new Program(t, findProgram("setsid"), args, { env: { FRESHET_PORT: port } });
    await until("the cluster", () => dev.stdout.includes("Ctrl-C") || dev.status !== undefined);
    if (dev.status === undefined) return Object.assign(dev, { port, address: `127.0.0.1:${port}` });
    await dev.exit();
    assert(attempts < 5 && /in use/.test(dev.stderr), dev.stderr);
  }
}

describe("transfers", { concurrency: true }, () => {
  test("every kind of client walks through a portal of ./dev cluster", async (t) => {
    const dev = await startDevCluster(t);
    const native = await Headless.join(t, dev, "Nat");
    const classic = await Classic.join(t, dev, "Clara");
    const page = await Page.open(t, await startChromium(t), dev, { device: WINDOW });
    await page.login("Paige");
    await page.shows("#zone", /^west$/);
    const portal = await until("the portal", () =>
      native.all("enter").find(({ kind, fields }) => kind === "portal" && fields.zone === "east"),
    );
    await page.screenshot("portal");

    await t.test("they meet again in the other zone, with no new WebSocket", async () => {
      let sockets = 0;
      page.tab.on("websocket", () => sockets++);
      const zoom = 1.25;
      await page.tab.mouse.click(
        550 + zoom * (portal.x - SPAWN.x),
        300 + zoom * (portal.y - SPAWN.y),
      );
      native.walkTo(portal);
      classic.walkTo(portal);
      assert.equal((await native.prints("arrived")).zone, "east");
      await page.shows("#zone", /^east$/);
      for (const player of [native, classic, page]) {
        for (const name of ["Nat", "Clara", "Paige"]) await player.seesAt(name, SPAWN);
      }
      await page.say("Made it");
      await native.hears("Paige", "Made it");
      await page.screenshot("arrived");
      assert.equal(sockets, 0);
      assert.deepEqual(
        [native.all("reconnecting"), native.all("reset"), classic.errors],
        [[], [], []],
      );
    });

    await t.test("a reloaded page and a new login find their characters there", async () => {
      await page.tab.reload();
      await page.shows("#zone", /^east$/);
      assert.equal(await native.leave(), 0);
      await page.losesSightOf("Nat");
      const returned = await Headless.join(t, dev, "Nat");
      assert.deepEqual([returned.events[0].event, returned.events[0].zone], ["welcome", "east"]);
      await returned.leave();
    });

    await t.test(
      "commands sent all through a transfer are each applied once, in order",
      async () => {
        const library = await LibraryClient.join(t, dev, "Libby");
        const headless = await Headless.join(t, dev, "Hal");
        const senders = [
          [library, (op, value) => assert.equal(library.client.send(op, value), "ok")],
          [headless, (op, value) => headless.write(`${op}|${JSON.stringify(value)}`)],
        ];
        const lines = Array.from({ length: 40 }, (_, i) => String(i));
        for (const [player, send] of senders) {
          const own = () => player.heard().filter(({ from }) => from === player.name);
          const unsent = [...lines];
          await until(`${player.name} to hear every line`, () => {
            if (unsent.length === 30) send("travel", "east");
            if (unsent.length) send("say", unsent.shift());
            return own().at(-1)?.text === lines.at(-1);
          });
          const texts = own().map(({ text }) => text);
          assert.deepEqual(texts, lines);
          await page.sees(player.name);
        }
        await headless.leave();
      },
    );

    await t.test("Ctrl-C stops all of it", async () => {
      process.kill(-dev.child.pid, "SIGINT");
      assert.equal(await dev.exit(), 0);
      assert.doesNotMatch(dev.stderr, /error/);
      for (const port of [dev.port, dev.port + 2]) {
        await assert.rejects(dial(t, { address: `127.0.0.1:${port}` }), /ECONNREFUSED/);
      }
    });
  });

  test("the benchmark sees a pause of several round trips, natively and in a browser", async (t) => {
    const flags = ["--link", "slow", "--travellers", 2, "--rush", 4, "--seconds", 1, "--json"];
    const bench = new Program(t, "freshet-bench", ["transfer", ...flags]);
    assert.equal(await bench.exit(), 0, bench.stderr);
    const [native, browser, rush] = JSON.parse(bench.stdout);
    assert.deepEqual([native.client, browser.client, rush.link], ["native", "browser", null]);
    assert(native.pause_ms.p50 >= 400 && browser.pause_ms.p50 >= 100, bench.stdout);
    assert(native.trip_ms.p50 >= native.pause_ms.p50 + 100, bench.stdout);
    assert(rush.transfers > 4 && rush.zones_cpu_ms > 0, bench.stdout);
  });

  test("the benchmark names a nats-server that is not there", async (t) => {
    const bench = new Program(t, "freshet-bench", ["transfer", "--nats-server", "/nowhere/nats"]);
    await bench.failsWith(1, /cannot run \/nowhere\/nats/);
  });
});
