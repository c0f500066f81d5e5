import assert from "node:assert/strict";
import { copyFile, mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { temporaryFolder } from "./support/files.js";
import { BIN, Program } from "./support/program.js";
import { startGateway, startServer, startStack } from "./support/stack.js";
import { get } from "./support/web.js";

/** A game's own folder, with files next to it that must stay private. */
async function startWithOwnFolder(t) {
  const parent = await temporaryFolder(t);
  const folder = join(parent, "web");
  await mkdir(folder);
  await writeFile(join(folder, "index.html"), "own page");
  await writeFile(join(folder, ".hidden"), "private");
  await writeFile(join(parent, "web-private.txt"), "private");
  await symlink(join(parent, "web-private.txt"), join(folder, "link.txt"));
  return { folder, gateway: await startGateway(t, await startServer(t), "--web", folder) };
}

test("the stock page comes with its types and a strict policy", async (t) => {
  const { gateway } = await startStack(t);
  const types = {
    "/?from=a-link": "text/html; charset=utf-8",
    "/lib/index.js": "text/javascript; charset=utf-8",
    "/page/style.css": "text/css; charset=utf-8",
    "/page/icon.svg": "image/svg+xml",
  };
  for (const [path, type] of Object.entries(types)) {
    const { status, headers } = await get(gateway, path);
    assert.deepEqual([status, headers["content-type"]], [200, type]);
    assert.equal(headers["x-content-type-options"], "nosniff");
    assert.equal(headers["cache-control"], "no-cache");
    assert.match(headers["content-security-policy"], /^default-src 'self';/);
  }
  assert.equal((await get(gateway, "/", { method: "HEAD" })).status, 200);
  assert.equal((await get(gateway, "/", { method: "POST" })).status, 405);
});

test("a game's folder goes before the stock one, and an edit shows at once", async (t) => {
  const { folder, gateway } = await startWithOwnFolder(t);
  assert.equal((await get(gateway, "/lib/index.js")).status, 200);
  const { body, headers } = await get(gateway, "/");
  assert.equal(body, "own page");

  const revalidate = () => get(gateway, "/", { headers: { "if-none-match": headers.etag } });
  assert.equal((await revalidate()).status, 304);
  const large = "edited ".repeat(300_000);
  await writeFile(join(folder, "index.html"), large);
  assert((await revalidate()).body === large);
});

test("text goes compressed to those who take it, and never stale", async (t) => {
  const { folder, gateway } = await startWithOwnFolder(t);
  const headers = { "accept-encoding": "gzip, br" };
  const numbers = Array.from({ length: 12_000 }, Math.random).join();
  for (const text of ["short ".repeat(100), numbers]) {
    await writeFile(join(folder, "index.html"), text);
    const response = await get(gateway, "/", { headers });
    assert.equal(response.headers["content-encoding"], "gzip");
    assert.equal(response.headers.vary, "accept-encoding");
    assert(String(gunzipSync(response.bytes)) === text);
  }
  assert((await get(gateway, "/")).body === numbers);
});

test("no path leads out of the folders", async (t) => {
  const { gateway } = await startWithOwnFolder(t);
  const paths = [
    "/../web-private.txt",
    "/%2e%2e/web-private.txt",
    "/lib/..%2f..%2fweb-private.txt",
    "/../CMakeLists.txt",
    "/link.txt",
    "/.hidden",
    "/lib",
    "/lib/",
    `/${"a".repeat(5000)}`,
  ];
  for (const path of paths) {
    const { status } = await get(gateway, path);
    assert(status === 403 || status === 404, `${path.slice(0, 40)} gave ${status}`);
  }
});

test("the stock folder is looked for beside the program", async (t) => {
  const copy = join(await temporaryFolder(t), "freshet-gateway");
  await copyFile(join(BIN, "freshet-gateway"), copy);
  const gateway = new Program(t, copy, ["--listen", "127.0.0.1:0"]);
  await gateway.failsWith(1, /share\/freshet\/web: No such file/);
});
