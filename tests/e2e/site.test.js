// A game's own site, under --web.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { copyFile, mkdir, readdir, rename, rm, symlink, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { temporaryFolder } from "./support/files.js";
import { Page, startChromium } from "./support/page.js";
import { Program } from "./support/program.js";
import { BareV1 } from "./support/sockets.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";
import { dial, get } from "./support/web.js";

/** It is dialled only for a WebSocket. */
const NO_SERVER = { address: "127.0.0.1:9" };

async function write(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), contents);
  }
}

async function serve(t, files, ...flags) {
  const folder = await temporaryFolder(t);
  await write(folder, files);
  return startGateway(t, NO_SERVER, "--web", folder, ...flags);
}

test("names, queries, folders and types are as on any static server", async (t) => {
  const names = [
    "a+b.txt",
    "a b.txt",
    "a&b.txt",
    "a;b=c.txt",
    "100%.txt",
    "é.txt",
    "sub/index.html",
  ];
  names.push(".well-known/security.txt", ".well-known/.private", "a.MP4", "a.xml");
  const gateway = await serve(t, { ...Object.fromEntries(names.map((n) => [n, n])), empty: "" });
  const bodies = {
    "/a+b.txt": "a+b.txt",
    "/a%2Bb.txt": "a+b.txt",
    "/a%20b.txt": "a b.txt",
    "/a&b.txt?a=100%&b=%zz": "a&b.txt",
    "/a;b=c.txt": "a;b=c.txt",
    "/100%25.txt": "100%.txt",
    "/%C3%A9.txt": "é.txt",
    "/sub/": "sub/index.html",
    "/.well-known/security.txt": ".well-known/security.txt",
    "/empty": "",
  };
  for (const [path, body] of Object.entries(bodies)) {
    const response = await get(gateway, path);
    assert.deepEqual([response.status, response.body], [200, body], path);
  }
  for (const path of ["/.well-known/.private", "/a.xml%00.txt", "/a.xml/"]) {
    assert.equal((await get(gateway, path)).status, 404, path);
  }
  const { status, headers } = await get(gateway, "//sub?a=1");
  assert.deepEqual([status, headers.location], [301, "/sub/?a=1"]);
  assert.equal((await get(gateway, "/a.MP4")).headers["content-type"], "video/mp4");
  assert.equal((await get(gateway, "/a.xml")).headers["content-type"], "application/xml");
});

test("HEAD, a refusal of gzip and an offer of HTTP/2 are understood", async (t) => {
  const text = "text ".repeat(1000);
  const gateway = await serve(t, { "a.txt": text });
  const taking = (encodings) =>
    get(gateway, "/a.txt", { headers: { "accept-encoding": encodings } });
  assert.equal((await taking("gzip;q=0, br")).body, text);
  assert.equal(String(gunzipSync((await taking("gzip;q=0.5")).bytes)), text);

  const h2c = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "" };
  assert.equal((await get(gateway, "/a.txt", { headers: h2c })).body, text);

  const socket = await dial(t, gateway);
  socket.write("HEAD /a.txt HTTP/1.1\r\nhost: a\r\n\r\n");
  socket.write("HEAD /absent HTTP/1.1\r\nhost: a\r\nconnection: close\r\n\r\n");
  await until("both answers", () => socket.closed);
  const [found, absent, ...bodies] = socket.heard.split("\r\n\r\n");
  assert.match(found, /^HTTP\/1.1 200 .*content-length: 5000/is);
  assert.match(absent, /^HTTP\/1.1 404 /);
  assert.deepEqual(bodies, [""]);
});

test("text of up to 1 MiB goes out gzipped", async (t) => {
  const text = "1234567\n".repeat(2 ** 17);
  const gateway = await serve(t, { "fits.js": text, "large.js": `${text}8` });
  const headers = { "accept-encoding": "gzip" };
  assert.equal(String(gunzipSync((await get(gateway, "/fits.js", { headers })).bytes)), text);
  assert.equal((await get(gateway, "/large.js", { headers })).body, `${text}8`);
});

test("a range is served, but not of another version", async (t) => {
  const gateway = await serve(t, { "a.ogg": "0123456789" });
  const { etag } = (await get(gateway, "/a.ogg")).headers;
  const cases = [
    [{ range: "bytes=2-4" }, 206, "bytes 2-4/10", "234"],
    [{ range: "bytes=8-", "if-range": etag }, 206, "bytes 8-9/10", "89"],
    [{ range: "bytes=-3" }, 206, "bytes 7-9/10", "789"],
    [{ range: "bytes=8-", "if-range": '"older"' }, 200, undefined, "0123456789"],
    [{ range: "bytes=10-" }, 416, "bytes */10", "The file is shorter than that"],
  ];
  for (const [headers, ...expected] of cases) {
    const response = await get(gateway, "/a.ogg", { headers });
    assert.deepEqual([response.status, response.headers["content-range"], response.body], expected);
  }
});

test("however a site is deployed, a reload shows it", async (t) => {
  const parent = await temporaryFolder(t);
  const live = join(parent, "live");
  const page = (release) => `release ${release} `.repeat(100);
  // Every release has the same size and date, as those of a reproducible build may.
  async function build(release, folder = join(parent, `v${release}`)) {
    await write(folder, { "index.html": page(release) });
    await utimes(join(folder, "index.html"), 1, 1);
    return folder;
  }
  await symlink(await build(0), live);
  const gateway = await startGateway(t, NO_SERVER, "--web", live);
  const deploys = [
    async () => {},
    async () => {
      await symlink(await build(1), `${live}.new`);
      await rename(`${live}.new`, live);
      await rm(join(parent, "v0"), { recursive: true });
    },
    async () => {
      await rm(live);
      await rename(await build(2), live);
    },
    () => build(3, live),
  ];
  const headers = { "accept-encoding": "gzip" };
  for (const [release, deploy] of deploys.entries()) {
    await deploy();
    const response = await get(gateway, "/", { headers });
    assert.equal(String(gunzipSync(response.bytes)), page(release));
    headers["if-none-match"] = response.headers.etag;
    assert.equal((await get(gateway, "/", { headers })).status, 304);
  }
});

test("keys, saves and secrets in the folder are never served, under any name", async (t) => {
  const folder = await temporaryFolder(t);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  const served = {
    "parser.js": 'const start = "-----BEGIN PRIVATE KEY-----";\n',
    "a.txt": "a",
    "login.js": "const settings = { FRESHET_TOKEN: null };\n",
    "map.csv": "0,2,1,0\n".repeat(8),
  };
  await write(folder, {
    ...served,
    "tokens.txt": "a shared key that is long enough to sign tokens with",
    "admin.txt": "a-token-of-some-length",
    "notes.txt": `\ufeff${pem.replaceAll("\n", " \r\n")}`,
    "set.json": JSON.stringify({ keys: [privateKey.export({ format: "jwk" })] }),
    "start.sh": "export FRESHET_GATEWAY_SECRET=0123456789abcdef\n",
    "compose.yml": "environment:\n  FRESHET_GATEWAY_SECRET: 0123456789abcdef\n",
    "pod.yml": '- name: "FRESHET_SERVER_ADMIN_TOKEN"\r\n  value: 0123456789abcdef\r\n',
    "account.json": JSON.stringify({ private_key: pem }),
    "pkcs8.der": privateKey.export({ type: "pkcs8", format: "der" }),
    "sec1.der": privateKey.export({ type: "sec1", format: "der" }),
  });
  await writeFile(join(folder, "unused.txt"), `${"0f".repeat(32)}\r\n`, { mode: 0o600 });
  const env = { XDG_STATE_HOME: join(folder, "state") };
  const start = (name, ...flags) =>
    new Program(t, name, ["--listen", ":0", ...flags], { env }).listening();
  const server = await start(
    "freshet-server",
    "--data",
    folder,
    "--jwt-key",
    join(folder, "tokens.txt"),
  );
  const gateway = await start(
    "freshet-gateway",
    "--server",
    server.address,
    "--web",
    folder,
    "--admin",
    ":0",
    "--admin-token-file",
    join(folder, "admin.txt"),
  );
  await BareV1.join(t, gateway, "bob");
  await copyFile(join(folder, "freshet.db"), join(folder, "backup.bin"));
  await symlink("tokens.txt", join(folder, "link.txt"));

  const names = await readdir(folder, { recursive: true });
  assert(names.includes("server.pem") && names.includes("state/freshet/gateway.secret"));
  for (const name of names) {
    assert.equal((await get(gateway, `/${name}`)).status, name in served ? 200 : 404, name);
  }
});

test("a build's inline scripts, blobs and WebAssembly run, and its sounds can be sought", async (t) => {
  const samples = 400_000;
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  for (const [at, value] of [
    [4, samples + 36],
    [16, 16],
    [20, 0x10001],
    [24, 8000],
    [28, 8000],
    [32, 0x80001],
    [40, samples],
  ]) {
    header.writeUInt32LE(value, at);
  }
  const gateway = await serve(t, {
    "a.wav": Buffer.concat([header, Buffer.alloc(samples, 128)]),
    "a.wasm": Buffer.from("\0asm\x01\0\0\0"),
    "index.html": `<link rel="icon" href="data:,"><style>p { color: red }</style><script>
      globalThis.ran = (async () => {
        const data = document.createElement("canvas").toDataURL();
        for (const src of [data, URL.createObjectURL(await (await fetch(data)).blob())]) {
          await Object.assign(new Image(), { src }).decode();
        }
        await WebAssembly.instantiateStreaming(fetch(new Function("return 'a.wasm'")()));
        const sound = new Audio("a.wav");
        await new Promise((resolve) => (sound.onloadedmetadata = resolve));
        sound.currentTime = 40;
        await new Promise((resolve) => (sound.onseeked = resolve));
        return sound.currentTime;
      })();
    </script>`,
  });
  const { tab } = await Page.open(t, await startChromium(t), gateway);
  assert.equal(await tab.evaluate(() => globalThis.ran), 40);
});

test("a flag sets the policy, and without it no other site may embed the page", async (t) => {
  const policyWith = async (...flags) =>
    (await get(await serve(t, {}, ...flags), "/")).headers["content-security-policy"];
  const embedded = "frame-ancestors https://portal.example";
  assert.match(await policyWith(), /frame-ancestors 'self'/);
  assert.equal(await policyWith("--content-security-policy", embedded), embedded);
  assert.equal(await policyWith("--content-security-policy", "none"), undefined);
  const wrong = new Program(t, "freshet-gateway", ["--content-security-policy", "a\nb"]);
  await wrong.failsWith(2, /--content-security-policy/);
});
