// Who a browser's player is to the server: its secret, its token and its address.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { memoryStore } from "../js/rig.js";
import { temporaryFolder } from "./support/files.js";
import { LibraryClient } from "./support/library.js";
import { startStack } from "./support/stack.js";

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
