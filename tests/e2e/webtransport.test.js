// Real browsers on WebTransport. gateway/handover_test.c and js/carrier.test.js have the fine points
// of moving between carriers.

import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { defer } from "./support/cleanup.js";
import { makeCertificate } from "./support/files.js";
import { openInFirefox } from "./support/firefox.js";
import { listenOnBoth, startFirewall, udpPortOf } from "./support/firewall.js";
import { scratchFolder } from "./support/folder.js";
import { LibraryClient } from "./support/library.js";
import { Page, startChromium } from "./support/page.js";
import { Program } from "./support/program.js";
import { startChatter, startGateway, startServer, startStack } from "./support/stack.js";
import { until } from "./support/wait.js";
import { metric, pageUrl, portOf, refusals, socketUrl } from "./support/web.js";

/** A busy machine may cost a handshake or two, and the library waits longer after each. */
const MOVE_MS_MAX = 90_000;
const ADMIN = ["--admin", "127.0.0.1:0"];

/** A page that draws nothing. */
function blankSite(t) {
  const folder = scratchFolder(t);
  writeFileSync(join(folder, "index.html"), '<link rel="icon" href="data:,">');
  return ["--web", folder];
}

async function openInChromium(browser, url, options) {
  const tab = await (await browser.newContext(options)).newPage();
  await tab.goto(url);
  return tab;
}

/** Runs in the page. It says one number after another, and notes all that it is told. */
async function play(url) {
  const { Client } = await import("/lib/index.js");
  const client = new Client({ url, name: "Ann" });
  globalThis.game = { client, said: 0, heard: [], troubles: [] };
  client.on("message", ({ value }) => game.heard.push(value.text));
  for (const type of ["reconnecting", "reset", "error", "closed"]) {
    client.on(type, (event) => game.troubles.push({ type, ...event }));
  }
  game.talker = setInterval(() => {
    if (client.send("say", `${game.said} é`.padEnd(300)) === "ok") game.said++;
  }, 50);
}

const isOn = (tab, transport) =>
  until(
    `the page to be on ${transport}`,
    async () => (await tab.evaluate(() => game.client.stats.transport)) === transport,
    MOVE_MS_MAX,
  );

/** Commands, events and state all flow. */
async function goesOn(t, tab, gateway, name) {
  const said = await tab.evaluate(() => game.said);
  await until("more lines", () => tab.evaluate((count) => game.heard.length > count + 8, said));
  await LibraryClient.join(t, gateway, name);
  const sees = (wanted) => [...game.client.entities.values()].some((e) => e.fields.name === wanted);
  await until(`the page to see ${name}`, () => tab.evaluate(sees, name));
}

/** `cut` says in which directions UDP still passes for a while. */
async function playThroughCut(t, open, cut) {
  const server = await startChatter(t, "--view-radius", 10_000);
  const gateway = await startGateway(t, server, ...blankSite(t), ...ADMIN);
  const firewall = await startFirewall(t, gateway);
  const tab = await open(pageUrl(gateway));
  await tab.evaluate(play, socketUrl(firewall));
  await isOn(tab, "webtransport");
  await goesOn(t, tab, gateway, "Bob");

  firewall.passes = cut;
  await isOn(tab, "websocket");
  await until("UDP to be missed", () => firewall.droppedDatagrams);
  await goesOn(t, tab, gateway, "Cyd");

  firewall.passes = { up: true, down: true };
  await isOn(tab, "webtransport");
  await goesOn(t, tab, gateway, "Dee");

  const said = await tab.evaluate(() => clearInterval(game.talker) ?? game.said);
  await until("every line", () => tab.evaluate(() => game.heard.length >= game.said));
  const { heard, troubles } = await tab.evaluate(() => ({ ...game, client: null }));
  assert.deepEqual(troubles, []);
  assert.deepEqual(
    heard,
    Array.from({ length: said }, (_, i) => `${i} é`.padEnd(300)),
  );
  assert((await metric(gateway, "webtransport_moves_total")) >= 2);
  assert((await metric(gateway, "webtransport_fallbacks_total")) >= 1);
  assert.equal(await metric(gateway, "browsers_total"), 4);

  await tab.evaluate(() => game.client.leave());
  await until("the leave", () => tab.evaluate(() => game.troubles[0]?.code === "left"));
  await until("QUIC to close", async () => (await metric(gateway, "quic_connections")) === 0);
}

/** Asks as a program does, with no origin. Null if the gateway answers a later frame first. */
async function getOffer(t, gateway) {
  const socket = new WebSocket(socketUrl(gateway), "freshet.v2", { ca: gateway.ca });
  defer(t, () => socket.terminate());
  const frames = [];
  socket.on("message", (bytes) => frames.push(bytes));
  await once(socket, "open");
  socket.send(Buffer.from("\xc1a", "latin1"));
  socket.send("watch|");
  await until("the world", () => frames.some((bytes) => bytes.includes('["world"')));
  const offer = frames.find((bytes) => bytes[0] === 0xc1);
  return offer ? JSON.parse(offer.subarray(2)) : null;
}

/** Runs in the page. */
function isAccepted({ port, path, sha256 }) {
  const value = Uint8Array.from(sha256.match(/../g), (pair) => Number.parseInt(pair, 16));
  const options = { serverCertificateHashes: [{ algorithm: "sha-256", value }] };
  const transport = new WebTransport(`https://127.0.0.1:${port}${path}`, options);
  transport.closed.catch(() => {});
  return transport.ready.then(
    () => true,
    () => false,
  );
}

/** Runs in the page. For QUIC, Chromium believes only public authorities, so a hash stands in. */
function trustOnly(fingerprint) {
  const value = Uint8Array.from(fingerprint.split(":"), (pair) => Number.parseInt(pair, 16));
  globalThis.WebTransport = class extends WebTransport {
    constructor(url) {
      super(url, { serverCertificateHashes: [{ algorithm: "sha-256", value }] });
    }
  };
}

/** Runs in the page, whose frames would cost more than all else here. */
function drawSeldom() {
  const request = requestAnimationFrame;
  globalThis.requestAnimationFrame = (callback) => setTimeout(() => request(callback), 1000);
}

test("Chromium", async (t) => {
  const browser = await startChromium(t);

  await t.test("plays on while UDP is cut and restored", (t) =>
    playThroughCut(t, (url) => openInChromium(browser, url), { up: false, down: false }),
  );

  await t.test("names the carrier in the stock page, and shows loss", async (t) => {
    const { gateway } = await startStack(t);
    const firewall = await startFirewall(t, gateway);
    const page = await Page.join(t, browser, firewall, "Ann", { prepare: drawSeldom });
    const shows = (selector, pattern) =>
      until(selector, async () => pattern.test(await page.tab.textContent(selector)), MOVE_MS_MAX);
    await page.tab.click("#network summary");
    await shows("#net-carrier", /WebTransport/);
    let count = 0;
    Object.defineProperty(firewall.passes, "down", { get: () => count++ % 3 > 0 });
    await page.tab.evaluate(() =>
      setInterval(() => freshet.send("set-dst", [Math.round(Math.random() * 500), 0]), 50),
    );
    await shows("#net-loss", /^[1-9]/);
    await page.screenshot("webtransport");
    await page.tab.close();
  });

  await t.test("is refused without a ticket, and with another origin's", async (t) => {
    const gateway = await startGateway(t, await startServer(t), ...blankSite(t), ...ADMIN);
    const tab = await openInChromium(browser, pageUrl(gateway));
    const offer = { ...(await getOffer(t, gateway)), port: portOf(gateway) };
    const guess = offer.path.replace(/.$/, (digit) => (digit === "0" ? "1" : "0"));
    assert.equal(await tab.evaluate(isAccepted, { ...offer, path: guess }), false);
    assert.equal(await refusals(gateway, "origin"), 0);
    await until("the origin to be refused", async () => {
      assert.equal(await tab.evaluate(isAccepted, offer), false);
      return refusals(gateway, "origin");
    });
  });

  await t.test("gets the certificate of https, as last reloaded", async (t) => {
    const [first, renewed] = [await makeCertificate(t, "one"), await makeCertificate(t, "two")];
    const flags = ["--cert", first.cert, "--key", first.key, ...blankSite(t)];
    const gateway = await startGateway(t, await startChatter(t), ...flags);
    copyFileSync(renewed.cert, first.cert);
    copyFileSync(renewed.key, first.key);
    gateway.child.kill("SIGHUP");
    await gateway.says(/reloaded the certificate/);
    gateway.ca = renewed.pem;
    assert.equal((await getOffer(t, gateway)).sha256, undefined);
    const tab = await openInChromium(browser, pageUrl(gateway), { ignoreHTTPSErrors: true });
    await tab.evaluate(trustOnly, new X509Certificate(renewed.pem).fingerprint256);
    await tab.evaluate(play, socketUrl(gateway));
    await isOn(tab, "webtransport");
  });
});

test("Firefox plays on while UDP is cut one way and restored", (t) =>
  playThroughCut(t, (url) => openInFirefox(t, url), { up: false, down: true }));

test("a gateway leaves its server's UDP port free, and does without one that is taken", async (t) => {
  const { tcp, udp } = await listenOnBoth(t);
  const address = `127.0.0.1:${tcp.address().port}`;
  await once(tcp.close(), "close");
  const server = await startServer(t);
  const listen = ["--listen", address];

  const named = [...listen, "--server", server.address, "--webtransport", address];
  await new Program(t, "freshet-gateway", named).failsWith(1, /cannot listen on UDP/);

  const besideStranger = await startGateway(t, server, ...listen);
  assert.equal((await getOffer(t, besideStranger)).port, udpPortOf(besideStranger));
  await besideStranger.stop();

  await once(udp.close(), "close");
  const beforeServer = await startGateway(t, { address }, ...listen);
  await startServer(t, ...listen);
  assert.equal((await getOffer(t, beforeServer)).port, udpPortOf(beforeServer));
  assert.equal(await getOffer(t, await startFirewall(t, beforeServer)), null);
});

test("the UDP port answers nothing that is not QUIC, and an unproven address with little", async (t) => {
  const gateway = await startGateway(t, await startServer(t), ...ADMIN);
  assert.equal((await getOffer(t, gateway)).port, undefined);
  const socket = createSocket("udp4");
  defer(t, () => void socket.close());
  const answers = [];
  socket.on("message", (bytes) => answers.push(bytes));
  // A first packet of version 1, with an id of 8 bytes and none for us, and this token.
  const initial = (token) => {
    const header = [0xc0, 0, 0, 0, 1, 8, ...Buffer.alloc(8, 7), 0, token.length, ...token];
    return Buffer.concat([Buffer.from([...header, 0x44, 0x00]), Buffer.alloc(1200)]);
  };
  const junk = [[], [0x40], Buffer.alloc(1200, 0x40), initial([]).subarray(0, 1100)];
  for (const bytes of [...junk, initial([]), initial(Buffer.alloc(60, 0xb6))]) {
    socket.send(Buffer.from(bytes), portOf(gateway), "127.0.0.1");
  }
  await until("two answers", () => answers.length >= 2);
  assert.equal(await metric(gateway, "quic_connections"), 0);
  const isSmallRetry = (bytes) => bytes[0] >> 4 === 0xf && bytes.length < 150;
  assert.deepEqual(answers.map(isSmallRetry), [true, true]);
});
