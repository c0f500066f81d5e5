// Certificates, with real processes and the openssl command.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { Headless } from "./support/headless.js";
import { Program } from "./support/program.js";
import { startServer } from "./support/stack.js";
import { fingerprints, issue, makePair, visit } from "./support/trust.js";
import { until } from "./support/wait.js";

test("a server keeps the certificate that it made, readable only by itself", async (t) => {
  const env = { XDG_STATE_HOME: scratchFolder(t) };
  const start = () =>
    new Program(t, "freshet-server", ["--listen", ":0", "--no-save"], { env }).listening();
  const [first, second] = await Promise.all([start(), start()]);
  const [fingerprint] = await fingerprints(first, 1);
  assert.deepEqual(await fingerprints(second, 1), [fingerprint]);
  await first.stop();

  const restarted = await start();
  assert.equal(await visit(t, restarted.address, ["--fingerprint", fingerprint]).exit(), 0);
  assert.equal(statSync(join(env.XDG_STATE_HOME, "freshet/server.pem")).mode & 0o777, 0o600);
  const other = `sha256:${"0".repeat(64)}`;
  await visit(t, restarted.address, ["--fingerprint", other]).failsWith(1, /not the expected one/);
});

test("a CA admits only its own certificates, for the name that was dialled", async (t) => {
  const folder = scratchFolder(t);
  const [ours, theirs] = [makePair(folder, "ours"), makePair(folder, "theirs")];
  const leaf = issue(folder, "leaf", ours, "DNS:localhost");
  const server = await startServer(t, "--cert", leaf.cert, "--key", leaf.key);
  const byName = server.address.replace("127.0.0.1", "localhost");

  assert.equal(await visit(t, byName, ["--ca", ours.cert]).exit(), 0);
  await visit(t, byName, ["--ca", theirs.cert]).failsWith(1, /not trusted: .*issuer/);
  await visit(t, server.address, ["--ca", ours.cert]).failsWith(1, /not trusted: IP address/);
  await visit(t, byName, ["--ca", join(folder, "none")]).failsWith(1, /cannot read PEM/);
});

test("SIGHUP takes a renewed certificate, keeps the old for a bad one, and drops nobody", async (t) => {
  const folder = scratchFolder(t);
  const [live, renewed] = [makePair(folder, "live"), makePair(folder, "renewed")];
  const server = await startServer(t, "--cert", live.cert, "--key", live.key);
  const bob = await Headless.join(t, server, "bob");
  const [before] = await fingerprints(server, 1);

  copyFileSync(renewed.cert, live.cert);
  server.child.kill("SIGHUP");
  await until("the refusal", () => /keeping the old .* does not belong/.test(server.stderr));
  assert.equal(await visit(t, server.address, ["--fingerprint", before]).exit(), 0);

  copyFileSync(renewed.key, live.key);
  server.child.kill("SIGHUP");
  const [, after] = await fingerprints(server, 2);
  assert.notEqual(after, before);
  assert.equal(await visit(t, server.address, ["--fingerprint", after]).exit(), 0);
  bob.say("still here");
  await bob.prints("message");
  assert.deepEqual(bob.all("reconnecting"), []);
  await bob.leave();
});

test("a certificate that cannot be used stops the server with its name", async (t) => {
  const path = join(scratchFolder(t), "broken.pem");
  const start = () => new Program(t, "freshet-server", ["--listen", "127.0.0.1:0", "--cert", path]);
  await start().failsWith(1, /cannot read .*broken\.pem/);
  writeFileSync(path, "not a certificate");
  await start().failsWith(1, /broken\.pem holds no usable PEM certificate/);
});

test("a key that TLS 1.3 cannot sign with stops the server", async (t) => {
  const { cert, key } = makePair(scratchFolder(t), "coin", { curve: "secp256k1" });
  const server = new Program(t, "freshet-server", ["--listen", ":0", "--cert", cert, "--key", key]);
  await server.failsWith(1, /coin\.crt is no certificate for TLS 1\.3/);
});

test("an intermediate is trusted as a CA, and SIGHUP takes no chain that is cut short", async (t) => {
  const folder = scratchFolder(t);
  const root = makePair(folder, "root");
  const intermediate = issue(folder, "intermediate", root, "DNS:ca.test");
  const { cert, key } = issue(folder, "leaf", intermediate, "DNS:localhost");
  const leaf = readFileSync(cert, "utf8");
  const chain = leaf + readFileSync(intermediate.cert, "utf8");
  writeFileSync(cert, chain);
  const server = await startServer(t, "--cert", cert, "--key", key);
  const byName = server.address.replace("127.0.0.1", "localhost");
  assert.equal(await visit(t, byName, ["--ca", intermediate.cert]).exit(), 0);

  const cuts = [0, 3, 14, 28, 200].map((bytes) => chain.slice(0, leaf.length + bytes));
  const halves = [...cuts, chain.slice(0, -10), leaf.padEnd(chain.length, "\0")];
  for (const [i, half] of halves.entries()) {
    writeFileSync(cert, half);
    server.child.kill("SIGHUP");
    await until(`refusal ${i}`, () => server.stderr.match(/keeping the old .* cut short/g)?.[i]);
  }
  assert.equal(await visit(t, byName, ["--ca", root.cert]).exit(), 0);

  writeFileSync(cert, `\ufeff${chain.replaceAll("\n", "\r\n")}\r\n`);
  server.child.kill("SIGHUP");
  await fingerprints(server, 2);
  assert.equal(await visit(t, byName, ["--ca", root.cert]).exit(), 0);
});
