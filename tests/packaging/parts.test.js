// Each part is built and installed alone, by the commands in docs/install.md, and then they play.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { LibraryClient } from "../e2e/support/library.js";
import { Program } from "../e2e/support/program.js";
import { codeBlocks } from "./support/docs.js";
import { serve, serveGateway } from "./support/play.js";
import { CHECKOUT, run, scratch, shell, without } from "./support/shell.js";

// Libraries by their names in pkg-config, each with the start of its headers' paths.
const NOBODYS = { libnats: "nats/", sdl2: "SDL2/", criterion: "criterion/" };
const SERVERS = { sqlite3: "sqlite3", jose: "jose/", "icu-uc": "unicode/" };
const GATEWAYS = { libwebsockets: "libwebsockets", libuv: "uv.h" };
const OPTIONAL = { libngtcp2: "ngtcp2/", libnghttp3: "nghttp3/" };
const ADMINS = { libmicrohttpd: "microhttpd" };

const [CLIENT, GATEWAY, SERVER] = codeBlocks("install.md", "sh")
  .find((block) => block.includes("FRESHET_NATS"))
  .match(/^cmake .*/gm);

/** The parts share a build folder, so that what they have in common is compiled once. */
async function install(t, cwd, configure, hidden) {
  const prefix = scratch(t);
  const env = await without(t, Object.keys(hidden));
  const headers = await shell(
    `rm -rf build/CMakeCache.txt build/share
     ${configure} -S "$SOURCE" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_LIBDIR=lib >&2
     nice cmake --build build >&2
     cmake --install build --prefix "$PREFIX" >&2
     ninja -C build -t deps $(ninja -C build -t commands | grep -o '[^ ]*\\.c\\.o' | sort -u) | sort -u`,
    { cwd, env: { ...env, SOURCE: CHECKOUT, PREFIX: prefix } },
  );
  // The compiler finds a library's headers even where pkg-config does not.
  assert.match(headers, /include\/enet\//);
  for (const path of Object.values(hidden)) assert(!headers.includes(`include/${path}`), path);
  return {
    path: (...names) => join(prefix, ...names),
    list: (folder) => readdirSync(join(prefix, folder)),
  };
}

test("each part builds and installs without the others' dependencies", async (t) => {
  const cwd = scratch(t);
  const client = await install(t, cwd, CLIENT, { ...NOBODYS, ...SERVERS, ...GATEWAYS, ...ADMINS });
  const gateway = await install(t, cwd, GATEWAY, { ...NOBODYS, ...SERVERS, ...OPTIONAL });
  const server = await install(t, cwd, SERVER, { ...NOBODYS, ...GATEWAYS });

  await t.test("and installs only itself", () => {
    assert.deepEqual(client.list("bin"), ["freshet-client"]);
    assert.deepEqual(client.list("include/freshet"), ["client.h", "schema.h", "value.h"]);
    assert.deepEqual(client.list("lib/pkgconfig"), ["freshet-client.pc"]);
    assert.deepEqual(gateway.list("bin"), ["freshet-gateway"]);
    assert.deepEqual(gateway.list("lib"), ["systemd"]);
    assert.deepEqual(server.list("bin"), ["freshet-arena", "freshet-server", "freshet-summit"]);
    assert.deepEqual(server.list("lib/pkgconfig"), ["freshet-server.pc"]);
  });

  await t.test("they play together", async (t) => {
    const game = await serve(t, server.path("bin/freshet-server"));
    const web = await serveGateway(t, gateway.path("bin/freshet-gateway"), game);
    assert.equal((await fetch(`http://${web.address}/`)).status, 200);
    const browser = await LibraryClient.join(t, web, "browser");
    await run("luajit", ["walk.lua", game.address], {
      cwd: client.path("share/doc/freshet/examples/luajit"),
      env: { LD_LIBRARY_PATH: client.path("lib"), FRESHET_INCLUDE: client.path("include") },
    });
    await browser.hears("lua", "hello");
  });

  await t.test("a server without NATS says so", async (t) => {
    const refused = new Program(t, server.path("bin/freshet-server"), ["--nats", "127.0.0.1:0"]);
    await refused.failsWith(2, /--nats: this server was built without NATS.*FRESHET_NATS/);
  });
});
