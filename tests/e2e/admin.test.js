import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { startAdminServer } from "./support/admin.js";
import { defer } from "./support/cleanup.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { Program } from "./support/program.js";
import { Classic } from "./support/sockets.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";

test("an operator lists, kicks, bans and unbans", async (t) => {
  const { server, admin } = await startAdminServer(t);
  const [ann, bob] = await Promise.all(
    ["ann", "bób"].map((name) => Headless.join(t, server, name)),
  );
  const players = await admin.get("/players");
  assert.deepEqual(players.map(({ name, address, state }) => [name, address, state]).sort(), [
    ["ann", "127.0.0.1", "playing"],
    ["bób", "127.0.0.1", "playing"],
  ]);

  const decomposed = "bób".normalize("NFD");
  assert.deepEqual(await admin.post("/kick", { name: decomposed, reason: "Idle" }), { kicked: 1 });
  await bob.program.failsWith(1, /Idle/);

  const ban = { name: "ann", reason: "Spam", seconds: 3600 };
  assert.deepEqual(await admin.post("/ban", ban), { kicked: 1 });
  await ann.program.failsWith(1, /Spam/);
  await new Headless(t, server, "ann").program.failsWith(1, /Spam/);
  const [listed] = await admin.get("/bans");
  assert.ok(listed.seconds > 3500 && listed.seconds <= 3600);
  assert.deepEqual({ ...listed, seconds: 3600 }, ban);

  await admin.post("/unban", { name: "ann" });
  const again = await Headless.join(t, server, "ann");
  assert.deepEqual(await admin.post("/ban", { address: "127.0.0.1" }), { kicked: 1 });
  await again.program.failsWith(1, /banned/);
  assert.deepEqual(await admin.get("/bans"), [
    { address: "127.0.0.1", reason: "You are banned", seconds: null },
  ]);
  assert.match(server.stderr, /admin: kicked bób: Idle/);
});

test("a ban given just before SIGTERM is there after the restart", async (t) => {
  const data = mkdtempSync(join(tmpdir(), "freshet-admin-"));
  defer(t, () => rmSync(data, { recursive: true }));
  const first = await startAdminServer(t, "--data", data);
  await first.admin.post("/ban", { account: "token:7", reason: "Fraud" });
  await first.server.stop();
  const { admin } = await startAdminServer(t, "--data", data);
  assert.deepEqual(await admin.get("/bans"), [
    { account: "token:7", reason: "Fraud", seconds: null },
  ]);
});

test("a wrong order changes nothing, and says what is wrong", async (t) => {
  const { admin } = await startAdminServer(t);
  const cases = [
    ["/ban", '{"name":"bob","second":60}', 400, /unknown key 'second'.*"seconds"/],
    ["/ban", '{"name":"bob","seconds":"1h"}', 400, /'seconds' takes a number/],
    ["/ban", '{"name":"bob","seconds":0}', 400, /'seconds' takes a number/],
    ["/ban", '{"name":"bob","address":"127.0.0.2"}', 400, /one of/],
    ["/ban", '{"address":"127.0.0.0/8"}', 400, /not a valid address/],
    ["/ban", "name=bob", 400, /invalid JSON/],
    ["/ban", Buffer.from('{"name":"b\xf3b"}', "latin1"), 400, /invalid JSON/],
    ["/unban", '{"name":"bob"}', 404, /not banned/],
    ["/kick", '\ufeff{"name":"bob"}\r\n', 404, /no player is named 'bob'/],
    ["/kick", "", 400, /expected a JSON object/],
    ["/announce", "{}", 400, /'text' is missing/],
    ["/announce", JSON.stringify({ text: "x".repeat(501) }), 400, /500 bytes/],
    ["/announce", " ".repeat(5000), 413, /4096/],
    ["/health", "", 405, /GET \/health/],
    ["/%ff", "", 404, /POST \/kick/],
  ];
  for (const [path, body, status, cause] of cases) {
    const reply = await admin.request("POST", path, { body });
    assert.equal(reply.status, status, reply.text);
    assert.match(JSON.parse(reply.text).error, cause);
  }
  assert.deepEqual(await admin.get("/bans"), []);
});

test("without a token, only programs on loopback get in; with one, only its bearer", async (t) => {
  const token = "a-token-of-enough-length";
  const open = (await startAdminServer(t)).admin;
  const locked = (await startAdminServer(t, "--admin-token", token)).admin;
  const cases = [
    [open, { host: "localhost:9100" }, 200],
    [open, { "sec-fetch-site": "none" }, 200],
    [open, { host: "127.0.0.1.example.com" }, 403],
    [open, { origin: "http://localhost" }, 403],
    [open, { "sec-fetch-site": "cross-site" }, 403],
    [locked, {}, 401],
    [locked, { authorization: `Bearer ${token.slice(0, -1)}` }, 401],
    [locked, { authorization: `Bearer ${token}${token}` }, 401],
    [locked, { authorization: `Bearer ${token}`, host: "example.com" }, 200],
  ];
  for (const [admin, headers, status] of cases) {
    const reply = await admin.request("GET", "/health", { headers });
    assert.equal(reply.status, status, JSON.stringify(headers));
  }

  const start = (...flags) => new Program(t, "freshet-server", ["--listen", ":0", ...flags]);
  await start("--admin", "0.0.0.0:0").failsWith(2, /needs --admin-token/);
  await start("--admin", ":0", "--admin-token", "short").failsWith(2, /16 characters/);
  await start("--admin", open.address).failsWith(1, /admin port.*in use/);
});

test("metrics follow the game, and a stalled request holds up nothing", async (t) => {
  const { server, admin } = await startAdminServer(t);
  const stalled = connect(admin.port, "127.0.0.1").on("error", () => {});
  defer(t, () => stalled.destroy());
  stalled.write("POST /kick HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{");

  const ann = await Headless.join(t, server, "ann");
  await new Headless(t, server, "ann").program.failsWith(1, /name/);
  ann.say("hello");
  await ann.prints("message");
  server.child.kill("SIGSTOP");
  setTimeout(() => server.child.kill("SIGCONT"), 100);

  let metrics;
  await until("a sample of ann's link", async () => {
    metrics = await admin.metrics();
    return metrics.get("freshet_client_rtt_seconds_count");
  });
  for (const name of ["players", "entities", "worlds", "commands_total"])
    assert.equal(metrics.get(`freshet_${name}`), 1, name);
  assert.equal(metrics.get('freshet_refusals_total{code="name"}'), 1);
  for (const name of ["ticks_missed", "sent_bytes", "received_datagrams"])
    assert.ok(metrics.get(`freshet_${name}_total`) > 0, name);
  assert.ok(metrics.get('freshet_tick_seconds_bucket{le="1"}') > 0);

  const manual = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
  const { text } = await admin.request("GET", "/metrics");
  for (const [, name] of text.matchAll(/^# TYPE (\w+)/gm))
    assert.ok(manual.includes(`\`${name}\``), `${name} is not in docs/operations.md`);
});

test("an announcement and then SIGTERM reach native and browser players", async (t) => {
  const { server, admin } = await startAdminServer(t);
  const gateway = await startGateway(t, server);
  const ann = await Headless.join(t, server, "ann");
  const bob = await LibraryClient.join(t, gateway, "bob");
  const classic = await Classic.join(t, gateway, "cy");
  const heard = [];
  for (const type of ["announcement", "closed"])
    bob.client.on(type, ({ text }) => heard.push(text));

  const text = "Back in a minute ⏳";
  assert.deepEqual(await admin.post("/announce", { text }), { players: 3 });
  assert.equal((await ann.prints("announcement")).message, text);

  await server.stop();
  await ann.program.failsWith(1, /stopping/);
  await until("bob to be told", () => heard.length === 2);
  assert.deepEqual(heard, [text, "The server is stopping"]);
  await classic.closes();
  assert.deepEqual(classic.errors, ["The server is stopping"]);
});
