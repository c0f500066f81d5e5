// Who the gateway lets in, and how much of it each may use.

import assert from "node:assert/strict";
import { Agent } from "node:http";
import { describe, test } from "node:test";
import { startNginx } from "./support/nginx.js";
import { Page, SMALL_WINDOW, startChromium } from "./support/page.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway, startServer } from "./support/stack.js";
import { until } from "./support/wait.js";
import { adminOf, dial, get, HAS_IPV6, metric, portOf, refusals } from "./support/web.js";

const ONE_EACH = ["--connections-per-address", 1, "--limit-loopback"];

const start = async (t, ...flags) =>
  startGateway(t, await startServer(t), "--admin", ":0", ...flags);

/** From a loopback address, with an X-Forwarded-For header if `claims` is given. */
const from = (localAddress, claims) => ({
  localAddress,
  headers: claims ? { "x-forwarded-for": claims } : {},
});

async function assertTooMany(t, gateway, options) {
  const client = await BareV1.open(t, gateway, options);
  client.login("one too many");
  assert.deepEqual(await client.receives("close"), ["limit", "Too many players from your address"]);
  assert.deepEqual([client.all("welcome"), await client.closes()], [[], 1008]);
}

describe("the gateway's limits", { concurrency: 3 }, () => {
  test("it listens on IPv6", { skip: !HAS_IPV6 }, async (t) => {
    const gateway = await start(t, "--listen", "[::1]:0", ...ONE_EACH);
    assert.match(gateway.address, /^\[::1\]:\d+$/);
    assert.equal((await get(gateway, "/")).status, 200);
    await BareV1.join(t, gateway, "bob", { origin: `http://${gateway.address}` });
    await assertTooMany(t, gateway);
    await until("the log", () => gateway.stderr.includes("refused ::1:"));
  });

  test("a page from another site is refused, unless it is listed", async (t) => {
    const gateway = await start(t, "--allow-origin", "https://a.example, https://b.example:8443");
    const headers = { host: "game.example" };
    for (const origin of [
      undefined,
      "https://game.example",
      "http://localhost:5173",
      "https://b.example:8443",
    ]) {
      await (await BareV1.open(t, gateway, { origin, headers })).receives("schema");
    }
    for (const origin of ["https://other.example", "null", `https://${"a".repeat(5000)}`]) {
      await assert.rejects(Classic.open(t, gateway, { origin, headers }), /403/);
    }
    assert.equal(await refusals(gateway, "origin"), 3);
    assert.match(gateway.stderr, /https:\/\/other.example.*--allow-origin/);
  });

  test("an address that is at its limit affects no other, and gets its place back", async (t) => {
    const gateway = await start(t, ...ONE_EACH);
    const first = await BareV1.join(t, gateway, "first", from("127.0.0.2"));
    await assertTooMany(t, gateway, from("127.0.0.2"));
    await BareV1.join(t, gateway, "neighbour", from("127.0.0.3"));
    first.socket.terminate();
    await until("the place", async () => (await metric(gateway, "browsers")) === 1);
    await BareV1.join(t, gateway, "second", from("127.0.0.2"));
  });

  test("loopback has no limit unless a flag says so", async (t) => {
    const gateway = await start(t, "--connections-per-address", 1);
    for (const name of ["one", "two"]) await BareV1.join(t, gateway, name);
  });

  test("X-Forwarded-For counts only from a trusted proxy, and only its last stranger", async (t) => {
    const gateway = await start(t, ...ONE_EACH, "--trusted-proxy", "127.0.1.0/24");
    await BareV1.join(t, gateway, "direct", from("127.0.0.2", "192.0.2.1"));
    await assertTooMany(t, gateway, from("127.0.0.2", "192.0.2.2"));
    await BareV1.join(t, gateway, "proxied", from("127.0.1.1", "192.0.2.1"));
    await BareV1.join(t, gateway, "neighbour", from("127.0.1.1", "192.0.2.1, 192.0.2.2"));
    await assertTooMany(t, gateway, from("127.0.1.1", "192.0.2.9, 192.0.2.1, 127.0.1.2"));
    await assertTooMany(t, gateway, from("127.0.1.1", "192.0.2.2:51234"));
    await assertTooMany(t, gateway, from("127.0.1.1", ["192.0.2.9", "192.0.2.1"]));
  });

  test("idle sockets count against their address too", async (t) => {
    const gateway = await start(t, ...ONE_EACH);
    for (let i = 0; i < 71; i++) await dial(t, gateway, "127.0.0.2");
    const extra = await dial(t, gateway, "127.0.0.2");
    await until("a refusal", () => /^HTTP\/1.1 429 .*Too many connections/s.test(extra.heard));
    assert.equal((await get(gateway, "/", from("127.0.0.3"))).status, 200);
  });

  test("a request that trickles is cut off, first or later, and a quiet player is not", async (t) => {
    const gateway = await start(t, "--request-timeout", 0.5);
    const bob = await BareV1.join(t, gateway, "bob");
    const [silent, first, later] = await Promise.all([1, 2, 3].map(() => dial(t, gateway)));
    later.write("HEAD / HTTP/1.1\r\nhost: a\r\n\r\n");
    await until("an answer", () => later.heard);
    for (const socket of [first, later]) socket.write("GET / HTTP/1.1\r\nx-slow: ");
    await until("both to be closed", () => {
      for (const socket of [first, later]) socket.write("a");
      return first.closed && later.closed;
    });
    assert.match(silent.heard, /^HTTP\/1.1 408 /);
    bob.say("still here");
    await bob.hears("bob", "still here");
  });

  test("a body that trickles is cut off too, whatever the method", async (t) => {
    const gateway = await start(t, "--request-timeout", 0.5);
    const sockets = [];
    for (const method of ["GET", "POST"]) {
      for (const framing of [
        "content-length: 99999\r\n\r\n",
        "transfer-encoding: chunked\r\n\r\nfffff\r\n",
      ]) {
        sockets.push(await dial(t, gateway));
        sockets.at(-1).write(`${method} / HTTP/1.1\r\nhost: a\r\n${framing}`);
      }
    }
    await until("all to be closed", () => {
      for (const socket of sockets) socket.write("a");
      return sockets.every(({ closed }) => closed);
    });
    await until("the count to follow", async () => (await metric(gateway, "sockets")) === 0);
  });

  test("a connection that has fetched a file can still become a WebSocket", async (t) => {
    const gateway = await start(t);
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    await get(gateway, "/", { agent });
    const socket = await until("a free socket", () => Object.values(agent.freeSockets)[0]?.[0]);
    const bob = await BareV1.join(t, gateway, "bob", { agent });
    assert.equal(socket.bytesRead > bob.receivedBytes && !socket.destroyed, true);
    assert.equal(await metric(gateway, "sockets"), 1);
  });

  test("a WebSocket handshake that fails leaves nothing behind", async (t) => {
    const gateway = await start(t);
    const key = "sec-websocket-key: dGhlIHNhbXBsZSBub25jZQ==\r\nsec-websocket-version: 13\r\n";
    const wrong = [
      "",
      `${key}sec-websocket-protocol: other\r\n`,
      `sec-websocket-key: ${"a".repeat(9000)}\r\n`,
    ];
    for (const headers of wrong) {
      const socket = await dial(t, gateway);
      socket.write(
        `GET / HTTP/1.1\r\nhost: a\r\nconnection: upgrade\r\nupgrade: websocket\r\n${headers}\r\n`,
      );
      await until("the close", () => socket.closed);
      assert.doesNotMatch(socket.heard, / 101 /);
    }
    await until("the count to follow", async () => (await metric(gateway, "sockets")) === 0);
    await BareV1.join(t, gateway, "bob", { headers: { cookie: "a".repeat(15_000) } });
  });

  test("a huge frame or a flood of them closes only its sender, with the reason", async (t) => {
    const gateway = await start(t, "--max-frame-rate", 50);
    const [flooder, calm] = [await Classic.open(t, gateway), await BareV1.join(t, gateway, "calm")];
    for (let i = 0; i < 1000; i++) flooder.send("fly|");
    assert.equal(await flooder.closes(), 1008);
    assert.deepEqual(flooder.errors, ["Too many frames a second"]);
    const hoarder = await BareV1.open(t, gateway);
    hoarder.send("a".repeat(1_100_000), { fin: false });
    assert.deepEqual(await hoarder.receives("close"), ["limit", "A frame was far too large"]);
    assert.equal(await hoarder.closes(), 1009);
    calm.say("unharmed");
    await calm.hears("calm", "unharmed");
  });

  test("the admin port has a health check and metrics, behind its token", async (t) => {
    const token = "a-token-of-some-length";
    const admin = adminOf(await start(t, "--admin-token", token));
    const headers = { authorization: `Bearer ${token}` };
    assert.equal((await get(admin, "/metrics")).status, 401);
    assert.match((await get(admin, "/metrics", { headers })).body, /^freshet_gateway_browsers 0$/m);
    assert.equal(JSON.parse((await get(admin, "/health", { headers })).body).status, "ok");
  });

  test("a wrong rule is wrong usage", async (t) => {
    const wrong = {
      "--listen": "[::1",
      "--allow-origin": "https://a.example/",
      "--trusted-proxy": "10.0.0.0/33",
    };
    for (const [flag, value] of Object.entries(wrong)) {
      await new Program(t, "freshet-gateway", [flag, value]).failsWith(2, new RegExp(flag));
    }
  });
});

test("behind the shipped nginx site, the page plays and limits go by the real address", async (t) => {
  const gateway = await start(t, ...ONE_EACH, "--trusted-proxy", "127.0.0.1");
  const nginx = await startNginx(t, gateway);
  const { status, headers } = await get(nginx.plain, "/a?b");
  assert.deepEqual([status, headers.location], [301, "https://127.0.0.1/a?b"]);

  const device = { ...SMALL_WINDOW, ignoreHTTPSErrors: true };
  const page = await Page.join(t, await startChromium(t), nginx, "page", { device });
  const host = `game.example.com:${portOf(nginx)}`;
  const own = { origin: `https://${host}`, headers: { host }, servername: "localhost" };
  const bob = await BareV1.join(t, nginx, "bob", { ...from("127.0.0.2"), ...own });
  await assertTooMany(t, nginx, from("127.0.0.2", "192.0.2.1"));
  await BareV1.join(t, nginx, "neighbour", from("127.0.0.3", "127.0.0.2"));
  await assert.rejects(BareV1.open(t, nginx, { origin: "https://other.example" }), /403/);
  await page.say("through nginx");
  await bob.hears("page", "through nginx");
});
