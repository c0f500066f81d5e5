// Certificates and keys as editors save them.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { Program } from "./support/program.js";
import { startServer } from "./support/stack.js";
import { issue, makePair, visit } from "./support/trust.js";

function savedAs(encoding, path) {
  const copy = `${path}.${encoding}`;
  writeFileSync(copy, `\uFEFF${readFileSync(path, "utf8").replaceAll("\n", "\r\n")}`, encoding);
  return copy;
}

test("PEM works with a byte order mark and CRLF, and UTF-16 is refused by name", async (t) => {
  const folder = scratchFolder(t);
  const ca = makePair(folder, "ca");
  const leaf = issue(folder, "leaf", ca, "IP:127.0.0.1");
  const [cert, key] = [leaf.cert, leaf.key].map((path) => savedAs("utf8", path));
  const { address } = await startServer(t, "--cert", cert, "--key", key);
  assert.equal(await visit(t, address, ["--ca", savedAs("utf8", ca.cert)]).exit(), 0);

  const cause = /utf16le is not UTF-8 text: it is UTF-16/;
  const serve = (...flags) => new Program(t, "freshet-server", ["--listen", ":0", ...flags]);
  await serve("--cert", savedAs("utf16le", leaf.cert), "--key", key).failsWith(1, cause);
  await serve("--cert", cert, "--key", savedAs("utf16le", leaf.key)).failsWith(1, cause);
  await visit(t, address, ["--ca", savedAs("utf16le", ca.cert)]).failsWith(1, cause);
});

test("PEM works with carriage returns alone", async (t) => {
  const folder = scratchFolder(t);
  const ca = makePair(folder, "ca");
  const { cert, key } = issue(folder, "leaf", ca, "IP:127.0.0.1");
  for (const path of [cert, key, ca.cert])
    writeFileSync(path, readFileSync(path, "utf8").replaceAll("\n", "\r"));
  const { address } = await startServer(t, "--cert", cert, "--key", key, "--jwt-key", cert);
  assert.equal(await visit(t, address, ["--ca", ca.cert]).exit(), 0);
});
