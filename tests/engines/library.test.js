// The standalone library for Linux. See ./dev engines.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startServer } from "../e2e/support/stack.js";
import { issue, makePair } from "../e2e/support/trust.js";
import { publicFunctions } from "../packaging/support/docs.js";
import { CHECKOUT, read, run, scratch } from "../packaging/support/shell.js";

const LIBRARY = join(CHECKOUT, "build/standalone/lib/libfreshet-client.so");
const HEADERS = ["protocol/include/freshet/value.h", "native-client/include/freshet/client.h"];
const DEPENDENCY = /^(enet|SSL|EVP|X509|OPENSSL|CRYPTO|json|msgpack|utf8proc)_\w+$/;

const symbols = async (...flags) =>
  (await run("nm", [...flags, "--just-symbols", LIBRARY])).trim().split("\n");

test("it exports just its headers, and needs only the C library", async () => {
  const declared = HEADERS.flatMap((header) => publicFunctions(read(CHECKOUT, header)));
  assert.deepEqual((await symbols("--dynamic", "--defined-only")).sort(), declared.sort());
  const dynamic = await run("readelf", ["--dynamic", LIBRARY]);
  for (const needed of dynamic.match(/(?<=Shared library: \[).*(?=\])/g)) {
    assert.match(needed, /^(libc|libm|ld-linux.*)\.so\.\d$/);
  }
});

test("it plays inside a program whose own ENet, OpenSSL and the rest would abort", async (t) => {
  const folder = scratch(t);
  const names = new Set((await symbols("--defined-only")).filter((name) => DEPENDENCY.test(name)));
  assert(names.has("enet_host_create") && names.has("SSL_new"));
  const aliases = join(folder, "aliases.ld");
  writeFileSync(aliases, [...names].map((name) => `${name} = engines_own;\n`).join(""));
  const includes = ["protocol", "native-client"].map((part) => `-I${CHECKOUT}/${part}/include`);
  const [source, rival] = [join(CHECKOUT, "tests/engines/rival.c"), join(folder, "rival")];
  await run("cc", [source, aliases, ...includes, "-rdynamic", "-o", rival]);
  assert.match(await run("nm", ["--dynamic", rival]), / T enet_host_create\n/);

  const authority = makePair(folder, "ca");
  const { cert, key } = issue(folder, "server", authority, "IP:127.0.0.1");
  const { address } = await startServer(t, "--cert", cert, "--key", key);
  const play = (env, ...ca) => run(rival, [LIBRARY, address, ...ca], { env });
  assert.equal(await play({}), "say\n");
  assert.match(await play({ SSL_CERT_FILE: undefined }, "system"), /is not trusted/);
  assert.equal(await play({ SSL_CERT_FILE: authority.cert }, "system"), "say\n");

  const configuration = join(folder, "openssl.cnf");
  const sections = "[init]\nproviders = all\n[all]\nnull = only\n[only]\nactivate = 1\n";
  writeFileSync(configuration, `openssl_conf = init\n${sections}`);
  assert.equal(await play({ OPENSSL_CONF: configuration }), "say\n");
});
