// Certificates, with real processes and the openssl command.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { Headless } from "./support/headless.js";
import { Program } from "./support/program.js";
import { startServer } from "./support/stack.js";
import { until } from "./support/wait.js";

const NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"];

function makeCertificate(folder, name, ...more) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const args = ["req", "-x509", ...NEW_KEY, "-subj", `/CN=${name}`, "-out", cert, "-keyout", key];
  execFileSync("openssl", [...args, ...more], { stdio: "ignore" });
  return { cert, key };
}

function issue(folder, name, authority, altName) {
  const signed = ["-CA", authority.cert, "-CAkey", authority.key];
  return makeCertificate(folder, name, ...signed, "-addext", `subjectAltName=${altName}`);
}

function visit(t, address, ...flags) {
  const client = new Program(t, "freshet-client", [address, "--headless", ...flags]);
  client.child.stdin.end();
  return client;
}

function fingerprints(server, count) {
  return until("the fingerprint", () => {
    const found = server.stderr.match(/sha256:[0-9a-f]{64}/g);
    return found?.length >= count && found;
  });
}

test("a server keeps the certificate that it made, readable only by itself", async (t) => {
  const env = { XDG_STATE_HOME: scratchFolder(t) };
  const start = () =>
    new Program(t, "freshet-server", ["--listen", "127.0.0.1:0"], { env }).listening();
  const [first, second] = await Promise.all([start(), start()]);
  const [fingerprint] = await fingerprints(first, 1);
  assert.deepEqual(await fingerprints(second, 1), [fingerprint]);
  await first.stop();

  const restarted = await start();
  assert.equal(await visit(t, restarted.address, "--fingerprint", fingerprint).exit(), 0);
  assert.equal(statSync(join(env.XDG_STATE_HOME, "freshet/server.pem")).mode & 0o777, 0o600);
  const other = `sha256:${"0".repeat(64)}`;
  await visit(t, restarted.address, "--fingerprint", other).failsWith(1, /not the expected one/);
});

test("a CA admits only its own certificates, for the name that was dialled", async (t) => {
  const folder = scratchFolder(t);
  const [ours, theirs] = [makeCertificate(folder, "ours"), makeCertificate(folder, "theirs")];
  const leaf = issue(folder, "leaf", ours, "DNS:localhost");
  const server = await startServer(t, "--cert", leaf.cert, "--key", leaf.key);
  const byName = server.address.replace("127.0.0.1", "localhost");

  assert.equal(await visit(t, byName, "--ca", ours.cert).exit(), 0);
  await visit(t, byName, "--ca", theirs.cert).failsWith(1, /not trusted: .*issuer/);
  await visit(t, server.address, "--ca", ours.cert).failsWith(1, /not trusted: IP address/);
  await visit(t, byName, "--ca", join(folder, "none")).failsWith(1, /cannot read PEM/);
});

test("SIGHUP takes a renewed certificate, keeps the old for a bad one, and drops nobody", async (t) => {
  const folder = scratchFolder(t);
  const [live, renewed] = [makeCertificate(folder, "live"), makeCertificate(folder, "renewed")];
  const server = await startServer(t, "--cert", live.cert, "--key", live.key);
  const bob = await Headless.join(t, server, "bob");
  const [before] = await fingerprints(server, 1);

  copyFileSync(renewed.cert, live.cert);
  server.child.kill("SIGHUP");
  await until("the refusal", () => /keeping the old .* matches/.test(server.stderr));
  assert.equal(await visit(t, server.address, "--fingerprint", before).exit(), 0);

  copyFileSync(renewed.key, live.key);
  server.child.kill("SIGHUP");
  const [, after] = await fingerprints(server, 2);
  assert.notEqual(after, before);
  assert.equal(await visit(t, server.address, "--fingerprint", after).exit(), 0);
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
