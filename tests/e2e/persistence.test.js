// Real servers on real data folders. FRESHET_LONG=1 kills one a hundred times.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { defer } from "./support/cleanup.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway, startStack } from "./support/stack.js";
import { letPass, until } from "./support/wait.js";

const MARKET = "../tests/market";
const TRADERS = ["ann", "bob", "cy", "dee"];
const TOTAL_GOLD = 1000 * TRADERS.length;
const KILLS = process.env.FRESHET_LONG ? 100 : 4;

function newFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-"));
  defer(t, () => rmSync(folder, { recursive: true }));
  return folder;
}

const run = (t, program, data) =>
  new Program(t, program, ["--listen", "127.0.0.1:0", "--data", data]);

async function startMarket(t, data) {
  const server = await run(t, MARKET, data).listening();
  return { server, gateway: await startGateway(t, server) };
}

async function logIn(t, gateway, name, proof = { secret: `${name}'s secret` }) {
  const client = await BareV1.open(t, gateway);
  client.name = name;
  client.send(`login|${JSON.stringify({ name, ...proof })}`);
  return client;
}

async function enter(t, gateway, name, proof) {
  const client = await logIn(t, gateway, name, proof);
  await until(`${name} to be welcomed`, () => {
    assert.deepEqual([...client.all("refused"), ...client.all("close")], []);
    return client.all("welcome").length;
  });
  return client;
}

const enterAll = (t, gateway) => Promise.all(TRADERS.map((name) => enter(t, gateway, name)));

const events = (client, op) =>
  client
    .all("event")
    .filter(([, name]) => name === op)
    .map(([, , value]) => value);

/** Every trader is online. Returns how many trades there have been. */
async function audit([auditor]) {
  auditor.send("audit|");
  const [total, trades] = await until("the books", () => events(auditor, "books")[0]);
  assert.equal(total, TOTAL_GOLD);
  return trades;
}

async function tradeDurably([trader]) {
  for (let i = 0; i < 3; i++) trader.send("trade|");
  await until("a durable trade", () => events(trader, "durable").length);
}

function limitFileSize(program, limit) {
  execFileSync("prlimit", ["--pid", String(program.child.pid), `--fsize=${limit}:`]);
}

/** Trades without pause, while one trader keeps leaving and coming straight back. */
async function tradeFor(t, gateway, traders, durationMs) {
  const timer = setInterval(() => {
    for (const trader of traders) if (Math.random() < 0.4) trader.send("trade|");
  }, 3);
  defer(t, () => clearInterval(timer));
  for (const end = performance.now() + durationMs; performance.now() < end; ) {
    traders[1].send("leave|");
    await traders[1].closes();
    traders[1] = await enter(t, gateway, TRADERS[1]);
  }
  await letPass(Math.random() * 20);
  return () => clearInterval(timer);
}

describe("a data folder", { concurrency: 4 }, () => {
  test("kill -9 during trades loses no durable one, and no gold", async (t) => {
    const data = newFolder(t);
    let durable = 0;
    for (let kills = 0; ; kills++) {
      const { server, gateway } = await startMarket(t, data);
      const traders = await enterAll(t, gateway);
      const trades = await audit(traders);
      assert(trades >= durable, `trade ${durable} was durable, and only ${trades} are left`);
      if (kills === KILLS) return t.diagnostic(`${trades} trades through ${kills} kills`);
      await tradeDurably(traders);
      const stopTrading = await tradeFor(t, gateway, traders, Math.random() * 400);
      await server.crash();
      stopTrading();
      await letPass(20); // For what the server had already sent.
      durable = Math.max(...events(traders[0], "durable"));
      await gateway.crash();
    }
  });

  for (const [how, end] of Object.entries({
    "a clean stop": (server) => server.stop(),
    "kill -9 within 5 s": (server) => letPass(4000).then(() => server.crash()),
  })) {
    test(`a character and its name outlast ${how}`, async (t) => {
      const data = join(newFolder(t), "made", "for it");
      const before = await startStack(t, "--data", data);
      const watcher = await Classic.open(t, before.gateway);
      (await enter(t, before.gateway, "bob")).walkTo({ x: 130, y: 140 });
      await until("bob to arrive", () => watcher.characters().get("bob")?.y === 140);
      await end(before.server);

      const { gateway } = await startStack(t, "--data", data);
      const classic = await Classic.open(t, gateway);
      classic.login("bob");
      assert.match(await until("a refusal", () => classic.errors[0]), /Try another name/);
      await enter(t, gateway, "bob");
      await classic.sees("bob");
      assert.deepEqual(classic.characters().get("bob"), { x: 130, y: 140 });
    });
  }

  test("a classic client's commands wait while its name is looked up", async (t) => {
    const { gateway } = await startStack(t, "--data", newFolder(t));
    const classic = await Classic.open(t, gateway);
    classic.login("bob");
    classic.walkTo({ x: 110, y: 100 });
    await until("bob to arrive", () => classic.characters().get("bob")?.x === 110);
  });

  test("a second server, another game, a newer and a damaged file are each told", async (t) => {
    const data = newFolder(t);
    const file = join(data, "freshet.db");
    const first = await run(t, MARKET, data).listening();
    await run(t, MARKET, data).failsWith(1, /data folder .*: another server is using it/);
    await first.stop();

    const refuses = async (program, cause) => {
      const before = readFileSync(file);
      await run(t, program, data).failsWith(1, cause);
      assert.deepEqual(readFileSync(file), before);
    };
    await refuses("freshet-server", /belongs to the game 'market'/);
    execFileSync("sqlite3", [file, "PRAGMA user_version = 1000"]);
    await refuses(MARKET, /a newer release wrote it/);
    writeFileSync(file, readFileSync(file).fill("junk", 0, 100));
    await refuses(MARKET, /damaged/);
  });

  test("on a full disk play goes on, and is saved when there is room", async (t) => {
    const data = newFolder(t);
    const { server, gateway } = await startMarket(t, data);
    const traders = await enterAll(t, gateway);
    limitFileSize(server, 0);
    traders[0].send("trade|");
    await until("the complaint", () => server.stderr.includes("cannot save"));
    assert.equal(await audit(traders), 1);
    await letPass(1200);
    assert.deepEqual(events(traders[0], "durable"), []);
    limitFileSize(server, "unlimited");
    await until("the trade to be durable", () => events(traders[0], "durable").length);
    assert.equal(server.stderr.match(/cannot save/g).length, 1);

    limitFileSize(server, 0);
    traders[0].send("trade|");
    await until("a new complaint", () => server.stderr.match(/cannot save/g).length === 2);
    server.child.kill("SIGTERM");
    await until("the warning", () => server.stderr.includes("second SIGINT or SIGTERM"));
    server.child.kill("SIGTERM");
    assert.equal(await server.exit(), 1);
    assert.match(server.stderr, /changes since the last save are lost/);
    assert.equal(await audit(await enterAll(t, (await startMarket(t, data)).gateway)), 1);
  });

  test("the documented backup, made twice during trades, gives two whole data folders", async (t) => {
    const [data, backup] = [newFolder(t), newFolder(t)];
    const { gateway } = await startMarket(t, data);
    const traders = await enterAll(t, gateway);
    await tradeDurably(traders);
    const stopTrading = await tradeFor(t, gateway, traders, 100);
    const page = readFileSync(new URL("../../docs/persistence.md", import.meta.url), "utf8");
    const env = { ...process.env, DATA: data, BACKUP: backup };
    for (let i = 0; i < 2; i++)
      execFileSync("sh", ["-ec", page.match(/## Backup.*?```sh\n(.*?)```/s)[1]], { env });
    stopTrading();
    const copies = readdirSync(backup).map((name) => join(backup, name));
    assert.equal(copies.length, 2);
    for (const copy of copies)
      assert((await audit(await enterAll(t, (await startMarket(t, copy)).gateway))) > 0);
  });

  test("tokens are checked against the real date", async (t) => {
    const key = "k".repeat(32);
    const keyFile = join(newFolder(t), "key");
    writeFileSync(keyFile, `${key}\n`);
    const part = (object) => Buffer.from(JSON.stringify(object)).toString("base64url");
    const lasting = (seconds) => {
      const claims = { sub: "u7", aud: "nanommo", exp: Date.now() / 1000 + seconds };
      const body = `${part({ alg: "HS256", typ: "JWT" })}.${part(claims)}`;
      return { token: `${body}.${createHmac("sha256", key).update(body).digest("base64url")}` };
    };
    await new Program(t, "freshet-server", ["--require-token"]).failsWith(2, /need --jwt-key/);
    const { gateway } = await startStack(t, "--jwt-key", keyFile, "--require-token");
    const late = await logIn(t, gateway, "bob", lasting(-1));
    assert.deepEqual(await late.receives("refused"), ["token", "The token has expired"]);
    await enter(t, gateway, "bob", lasting(60));
  });
});
