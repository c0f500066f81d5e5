import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFile, copyFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { connect } from "node:tls";
import { makeCertificate } from "./support/files.js";
import { LibraryClient } from "./support/library.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway, startServer } from "./support/stack.js";
import { until } from "./support/wait.js";
import { dial, get, metric, portOf, refusals } from "./support/web.js";

async function startSecure(t, { cert, key, pem }, ...flags) {
  const tls = ["--cert", cert, "--key", key, "--admin", ":0"];
  return Object.assign(await startGateway(t, await startServer(t), ...tls, ...flags), { ca: pem });
}

/** The name on the certificate that a new connection is shown. */
async function presentedName(gateway, options) {
  const socket = connect({ host: "127.0.0.1", port: portOf(gateway), ca: gateway.ca, ...options });
  await once(socket, "secureConnect");
  const { CN } = socket.getPeerCertificate().subject;
  socket.destroy();
  return CN;
}

test("https and wss work with a certificate chain, from TLS 1.2 on", async (t) => {
  const root = await makeCertificate(t, "root");
  const middle = await makeCertificate(t, "middle", root);
  const leaf = await makeCertificate(t, "leaf", middle);
  await appendFile(leaf.cert, middle.pem);
  const gateway = await startSecure(t, { ...leaf, pem: root.pem });

  assert.match((await get(gateway, "/")).body, /<canvas/);
  const classic = await Classic.join(t, gateway, "classic");
  const bob = await BareV1.join(t, gateway, "bob");
  await classic.sees("bob");
  bob.send('say|"a whole TLS record"'.padEnd(16_000));
  await bob.hears("bob", "a whole TLS record");

  assert.equal(
    await presentedName(gateway, { maxVersion: "TLSv1.2", servername: "localhost" }),
    "leaf",
  );
  const old = { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0" };
  await assert.rejects(presentedName(gateway, old), /alert protocol version/);
  assert((await metric(gateway, "certificate_remaining_seconds")) > 86_400);
});

test("SIGHUP brings in a renewed pair, keeps the old one over a bad one, and drops nobody", async (t) => {
  const [live, renewed] = [await makeCertificate(t, "old"), await makeCertificate(t, "renewed")];
  const gateway = await startSecure(t, { ...live, pem: live.pem + renewed.pem });
  const bob = await LibraryClient.join(t, gateway, "bob");
  const steps = [
    [() => writeFile(live.cert, "half a file"), /keeping the old.*certificate .*fullchain/, "old"],
    [() => copyFile(renewed.cert, live.cert), /keeping the old.*does not belong/, "old"],
    [() => rm(live.key), /keeping the old.*privkey.pem: No such file/, "old"],
    [() => copyFile(renewed.key, live.key), /reloaded the certificate/, "renewed"],
  ];
  for (const [index, [change, logged, name]] of steps.entries()) {
    await change();
    gateway.child.kill("SIGHUP");
    await until(`the log to say ${logged}`, () => logged.test(gateway.stderr));
    assert.equal(await presentedName(gateway), name);
    bob.client.send("say", `step ${index}`);
    await bob.hears("bob", `step ${index}`);
  }
  assert.deepEqual(bob.interruptions, []);
});

test("SIGHUP keeps the old chain over one that is half written", async (t) => {
  const root = await makeCertificate(t, "root");
  const middle = await makeCertificate(t, "middle", root);
  const leaf = await makeCertificate(t, "leaf", middle);
  await appendFile(leaf.cert, middle.pem);
  const gateway = await startSecure(t, { ...leaf, pem: root.pem });
  for (const [index, length] of [0, 7, 200].entries()) {
    await writeFile(leaf.cert, leaf.pem + middle.pem.slice(0, length));
    gateway.child.kill("SIGHUP");
    await until("the log", () => gateway.stderr.match(/keeping the old.*cut short/g)?.[index]);
    assert.equal(await presentedName(gateway), "leaf");
  }
});

test("a certificate that no browser can use stops the start", async (t) => {
  const { cert, key } = await makeCertificate(t, "a");
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:secp256k1 -nodes -subj /CN=a";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "pipe" });
  const gateway = new Program(t, "freshet-gateway", [
    "--listen",
    ":0",
    "--cert",
    cert,
    "--key",
    key,
  ]);
  await gateway.failsWith(1, /no certificate for TLS/);
});

test("a large file arrives whole, and a tab's last close frame is not lost", async (t) => {
  const pair = await makeCertificate(t, "a");
  const bytes = randomBytes(5_000_000);
  await writeFile(join(pair.folder, "large.bin"), bytes);
  const gateway = await startSecure(t, pair, "--web", pair.folder, "--linger", 0);
  assert((await get(gateway, "/large.bin", { agent: false })).bytes.equals(bytes));
  const quitter = connect({ host: "127.0.0.1", port: portOf(gateway), ca: gateway.ca });
  quitter.write("GET /large.bin HTTP/1.1\r\nhost: a\r\n\r\n");
  await once(quitter, "data");
  quitter.destroy();

  const witness = await Classic.join(t, gateway, "witness");
  const bob = await BareV1.join(t, gateway, "bob");
  await witness.sees("bob");
  bob.socket.close(1001);
  bob.socket._socket.end();
  await witness.losesSightOf("bob");
  await until("the count to follow", async () => (await metric(gateway, "sockets")) === 1);
  await gateway.stop();
  assert.equal(await witness.closes(), 1001);
});

test("a pair that cannot be used stops the start", async (t) => {
  const [one, other] = [await makeCertificate(t, "one"), await makeCertificate(t, "other")];
  const run = (...flags) => new Program(t, "freshet-gateway", ["--listen", ":0", ...flags]);
  await run("--cert", one.cert).failsWith(2, /--cert and --key/);
  await run("--cert", one.cert, "--key", other.key).failsWith(1, /does not belong/);
  await run("--cert", "absent.pem", "--key", one.key).failsWith(1, /absent.pem: No such file/);
});

test("a handshake that stalls, or is none, is cut off and leaves nothing behind", async (t) => {
  const gateway = await startSecure(t, await makeCertificate(t, "a"), "--request-timeout", 0.3);
  const openings = ["", "\x16\x03\x01\x02\x00\x01", "GET / HTTP/1.1\r\n\r\n"];
  const sockets = await Promise.all(openings.map(() => dial(t, gateway)));
  for (const [index, socket] of sockets.entries()) socket.write(openings[index]);
  await until("all to be closed", () => sockets.every(({ closed }) => closed), 4000);
  await until("the count to follow", async () => (await metric(gateway, "sockets")) === 0);
  assert.equal(await refusals(gateway, "slow_request"), 2);
});
