// Who a browser's player is to the server: its secret, its token and its address.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { memoryStore } from "../js/rig.js";
import { startAdminServer } from "./support/admin.js";
import { temporaryFolder } from "./support/files.js";
import { LibraryClient } from "./support/library.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway, startServer, startStack } from "./support/stack.js";
import { until } from "./support/wait.js";

const SECRET = ["--gateway-secret", "a-secret-of-some-length"];

const next = ({ client }, type) => new Promise((resolve) => client.on(type, resolve));

function sign(key, claims) {
  const parts = [{ alg: "HS256", typ: "JWT" }, claims];
  const signed = parts
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${createHmac("sha256", key).update(signed).digest("base64url")}`;
}

test("a name belongs to the storage that first used it", { timeout: 20_000 }, async (t) => {
  const { gateway } = await startStack(t, "--data", await temporaryFolder(t));
  const storage = memoryStore();
  const bob = await LibraryClient.join(t, gateway, "bob", { storage });
  bob.client.leave();
  await next(bob, "closed");
  for (const other of [memoryStore(), null]) {
    const stranger = new LibraryClient(t, gateway, "bob", { storage: other });
    assert.equal((await next(stranger, "refused")).code, "name");
  }
  await LibraryClient.join(t, gateway, "bob", { storage });
});

test("a token function is asked again for each login", { timeout: 20_000 }, async (t) => {
  const key = "k".repeat(32);
  const keyPath = join(await temporaryFolder(t), "key");
  await writeFile(keyPath, key);
  const { gateway } = await startStack(t, "--jwt-key", keyPath, "--require-token");
  const expiries = [1, Math.floor(Date.now() / 1000) + 600];
  const token = async () =>
    sign(key, { sub: "7", aud: "nanommo", name: "Ada", exp: expiries.shift() });
  const ada = new LibraryClient(t, gateway, null, { token });
  assert.equal((await next(ada, "refused")).code, "token");
  ada.client.login();
  assert.equal((await next(ada, "welcome")).name, "Ada");
});

test("of two browsers, only the one whose address is banned is shut out", async (t) => {
  const { server, admin } = await startAdminServer(t, ...SECRET);
  const gateway = await startGateway(t, server, ...SECRET, "--trusted-proxy", "127.0.0.1");
  const forwardedFor = (address) => ({ headers: { "x-forwarded-for": address } });
  const direct = await Classic.join(t, gateway, "direct", { localAddress: "127.0.0.2" });
  const proxied = await BareV1.join(t, gateway, "proxied", forwardedFor("2001:db8::1"));
  const framed = { localAddress: "127.0.0.3", ...forwardedFor("127.0.0.2") };
  const bystander = await BareV1.join(t, gateway, "bystander", framed);

  assert.deepEqual(await admin.post("/ban", { address: "127.0.0.2" }), { kicked: 1 });
  await direct.closes();
  assert.deepEqual(direct.errors, ["You are banned"]);
  assert.deepEqual(await admin.post("/ban", { address: "2001:db8::1" }), { kicked: 1 });
  assert.equal((await proxied.receives("close"))[0], "banned");

  const disguised = await BareV1.open(t, gateway, {
    localAddress: "127.0.0.2",
    ...forwardedFor("192.0.2.1"),
  });
  disguised.login("disguised");
  assert.equal((await disguised.receives("close"))[0], "banned");
  bystander.say("unharmed");
  await bystander.hears("bystander", "unharmed");
});

test("the server's limit for an address goes by the browser's, not the gateway's", async (t) => {
  const server = await startServer(
    t,
    ...SECRET,
    "--connections-per-address",
    1,
    "--limit-loopback",
  );
  const gateway = await startGateway(t, server, ...SECRET);
  await BareV1.join(t, gateway, "first", { localAddress: "127.0.0.2" });
  await Classic.join(t, gateway, "neighbour", { localAddress: "127.0.0.3" });
  const second = await BareV1.open(t, gateway, { localAddress: "127.0.0.2" });
  assert.equal((await second.receives("close"))[0], "limit");
});

test("with no flag the two share a secret, so a ban hits one browser", async (t) => {
  const { server, admin } = await startAdminServer(t);
  const gateway = await startGateway(t, server);
  const banned = await BareV1.join(t, gateway, "banned", { localAddress: "127.0.0.2" });
  const bystander = await BareV1.join(t, gateway, "bystander", { localAddress: "127.0.0.3" });
  assert.deepEqual(await admin.post("/ban", { address: "127.0.0.2" }), { kicked: 1 });
  assert.equal((await banned.receives("close"))[0], "banned");
  bystander.say("unharmed");
  await bystander.hears("bystander", "unharmed");
});

test("a wrong gateway secret is named in the log, and so is a missing one", async (t) => {
  const { server, admin } = await startAdminServer(t, ...SECRET);
  const wrong = await startGateway(t, server, "--gateway-secret", "another-long-secret");
  assert.equal((await (await BareV1.open(t, wrong)).receives("close"))[0], "untrusted");
  await until("the cause", () => /warning: .*gateway's secret/.test(wrong.stderr));

  // Its browsers play, but being on loopback does not make the server believe their addresses.
  const missing = await startGateway(t, server);
  await BareV1.join(t, missing, "bob", { localAddress: "127.0.0.2" });
  assert.deepEqual(await admin.post("/ban", { address: "127.0.0.2" }), { kicked: 0 });
  assert.match(server.stderr, /warning: .*without the --gateway-secret/);
});
