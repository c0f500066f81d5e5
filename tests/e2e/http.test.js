import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFile, mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { defer } from "./support/cleanup.js";
import { BIN, Program } from "./support/program.js";
import { startGateway, startServer, startStack } from "./support/stack.js";

/** Sends the path as it is, which `fetch` would tidy first. */
async function get({ address }, path, options) {
  const sent = request(`http://${address}`, { path, ...options }).end();
  const [response] = await once(sent, "response");
  const body = String(await buffer(response));
  return { status: response.statusCode, headers: response.headers, body };
}

async function temporaryFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "freshet-"));
  defer(t, () => rm(folder, { recursive: true }));
  return folder;
}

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
