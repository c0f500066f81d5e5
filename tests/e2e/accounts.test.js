// Names, tokens and bans, with real processes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { startAdminServer } from "./support/admin.js";
import { defer } from "./support/cleanup.js";
import { scratchFolder } from "./support/folder.js";
import { startNats } from "./support/nats.js";
import { Pilgrim, startShrines } from "./support/pilgrim.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway } from "./support/stack.js";
import { keySet, SigningKey } from "./support/tokens.js";
import { until } from "./support/wait.js";
import { dial } from "./support/web.js";

const ISSUER = "https://id.example/";
const TAKEN = "That name is taken. Try another name";
const OWN = "You are already playing under this name, in another tab or window";

async function start(t, ...flags) {
  const { server, admin } = await startAdminServer(t, ...flags);
  return { server, admin, gateway: await startGateway(t, server) };
}

/** The client gets `answer`: the name that it was welcomed by, or the text of its refusal. */
async function logIn(t, { gateway }, login, options) {
  const client = await BareV1.open(t, gateway, options);
  client.send(`login|${JSON.stringify(login)}`);
  client.answer = await until("an answer", () => {
    const refusal = client.all("refused")[0] ?? client.all("close")[0];
    return client.all("welcome")[0]?.[0].name ?? refusal?.[1];
  });
  return client;
}

/** Logs in and out again, and resolves with the answer. */
async function visit(t, stack, login, options) {
  const client = await logIn(t, stack, login, options);
  if (client.all("welcome").length) {
    client.send("leave|");
    await client.closes();
    await until("the player to go", async () =>
      (await stack.admin.get("/players")).every(({ name }) => name !== client.answer),
    );
  }
  return client.answer;
}

function writeKeys(t, text) {
  const path = join(scratchFolder(t), "keys");
  writeFileSync(path, text);
  return path;
}

async function refusal(admin, path, order) {
  const { status, text } = await admin.request("POST", path, { body: JSON.stringify(order) });
  return `${status} ${JSON.parse(text).error}`;
}

describe("accounts", { concurrency: 4 }, () => {
  test("the admin port cuts off a body that trickles", async (t) => {
    const { admin } = await startAdminServer(t);
    const socket = await dial(t, admin);
    socket.write("POST /kick HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4000\r\n\r\n{");
    const trickle = setInterval(() => socket.write(" "), 200);
    defer(t, () => clearInterval(trickle));
    await until("the cut", () => socket.closed);
  });

  test("an owner whose browser has gone silent takes over from another device", async (t) => {
    const stack = await start(t);
    const login = { name: "ann", secret: "hers" };
    const first = await logIn(t, stack, login);
    assert.equal(await visit(t, stack, login), OWN);
    first.socket.pause();
    await until(
      "ann to be away",
      async () => (await stack.admin.get("/players"))[0].state === "away",
    );
    assert.equal((await logIn(t, stack, login)).answer, "ann");
  });

  test("each refusal of a name says why, but the classic dialect keeps its text", async (t) => {
    const stack = await start(t);
    await logIn(t, stack, { name: "Ann", secret: "hers" });
    assert.equal(await visit(t, stack, { name: "Ann", secret: "his" }), TAKEN);
    assert.match(await visit(t, stack, { name: "\u0410nn", secret: "his" }), /taken, as 'Ann'/);
    assert.match(await visit(t, stack, { name: "n".repeat(33) }), /too long: 32 characters/);
    assert.match(await visit(t, stack, { name: "\u200b" }), /needs a visible character/);
    const classic = await Classic.open(t, stack.gateway);
    classic.login("ann");
    assert.equal(
      await until("a refusal", () => classic.errors[0]),
      "Cannot login. Try another name",
    );
  });

  test("an operator frees a name while the server runs", async (t) => {
    const stack = await start(t);
    const { admin } = stack;
    assert.match(await refusal(admin, "/free-name", { name: "ann" }), /^404 nobody/);
    await logIn(t, stack, { name: "ann", secret: "lost" });
    assert.match(await refusal(admin, "/free-name", { name: "ann" }), /^409 .*kick/);
    await admin.post("/kick", { name: "ann" });
    assert.equal(await visit(t, stack, { name: "ann", secret: "new" }), TAKEN);
    assert.deepEqual(await admin.post("/free-name", { name: "ann" }), { freed: 1, remaining: 0 });
    assert.equal((await logIn(t, stack, { name: "ann", secret: "new" })).answer, "ann");
    assert.match((await admin.get("/players"))[0].account, /^guest:ann#/);
  });

  test("an unused claim expires with --claim-days", async (t) => {
    const stack = await start(t, "--claim-days", 0.00001);
    assert.equal(await visit(t, stack, { name: "ann", secret: "lost" }), "ann");
    const login = { name: "ann", secret: "new" };
    await until("the claim to expire", async () => (await visit(t, stack, login)) === "ann");
  });

  test("a ban by address kicks one browser, and spares the gateway", async (t) => {
    const stack = await start(t);
    const { admin } = stack;
    const eve = await logIn(t, stack, "eve", { localAddress: "127.0.0.2" });
    await logIn(t, stack, "ann", { localAddress: "127.0.0.3" });
    assert.match(await refusal(admin, "/ban", { address: "127.0.0.1" }), /^400 .*gateway's own/);
    assert.match(await refusal(admin, "/ban", { account: "bob" }), /^400 .*guest:NAME/);
    assert.deepEqual(await admin.post("/ban", { address: "127.0.0.2" }), { kicked: 1 });
    assert.equal((await eve.receives("close"))[0], "banned");
    assert.equal(await visit(t, stack, "eve2", { localAddress: "127.0.0.2" }), "You are banned");
    assert.equal((await admin.get("/players"))[0].name, "ann");
    assert.deepEqual(await admin.post("/ban", { address: "127.0.0.1", force: true }), {
      kicked: 0,
    });
  });

  test("a gateway that the server does not trust is not banned by mistake either", async (t) => {
    const stack = await start(t, "--gateway-secret", "one that the gateway lacks");
    await logIn(t, stack, "ann", { localAddress: "127.0.0.3" });
    const [{ address }] = await stack.admin.get("/players");
    assert.match(await refusal(stack.admin, "/ban", { address }), /^400 .*gateway's own/);
  });

  test("a provider's tokens are verified by kid, across a rotation", async (t) => {
    const [old, kept, next] = [
      ["RS256", "a"],
      ["ES256", "b"],
      ["PS256", "c"],
    ].map((plan) => new SigningKey(...plan));
    const path = writeKeys(t, keySet(old, kept));
    const stack = await start(
      t,
      "--jwt-key",
      path,
      "--jwt-issuer",
      ISSUER,
      "--jwt-audience",
      "api",
    );
    const claims = { sub: "u7", aud: ["api", "profile"], iss: ISSUER };
    const show = (key, more, header) =>
      visit(t, stack, { name: "ann", token: key.token({ ...claims, ...more }, header) });
    const reload = (text, logged) => {
      writeFileSync(path, text);
      stack.server.child.kill("SIGHUP");
      return until("the reload", () => logged.test(stack.server.stderr));
    };

    for (const key of [old, kept]) assert.equal(await show(key), "ann");
    assert.match(await show(next), /kid/);
    assert.match(await show(old, { iss: "https://other.example/" }), /another issuer/);
    assert.match(await show(old, {}, { crit: ["x"], x: 1 }), /crit/);
    assert.match(await show(old, {}, { kid: "b" }), /not signed with ES256/);

    await reload(keySet(kept, next).slice(0, 300), /keeping the old keys.*cut short/);
    assert.equal(await show(old), "ann");
    await reload(keySet(kept, next), /reloaded the keys/);
    for (const key of [kept, next]) assert.equal(await show(key), "ann");
    assert.match(await show(old), /kid/);
  });

  test("a token claims its name, and takes nobody's", async (t) => {
    const key = new SigningKey("ES256", "a");
    const stack = await start(t, "--jwt-key", writeKeys(t, keySet(key)));
    const token = (sub, name) => key.token({ sub, name, aud: "nanommo" });
    assert.equal(await visit(t, stack, { token: token("u1", "Ann") }), "Ann");
    assert.equal(await visit(t, stack, { name: "Bob", token: token("u2") }), "Bob");
    for (const name of ["Ann", "Bob"]) {
      assert.equal(await visit(t, stack, name), TAKEN);
      assert.equal(await visit(t, stack, { name, secret: "a guest's" }), TAKEN);
      assert.equal(await visit(t, stack, { name, token: token("u3") }), TAKEN);
    }
    assert.equal(await visit(t, stack, { name: "Annie", token: token("u3", "Ann") }), "Annie");
    assert.match(await visit(t, stack, { token: token("u3", "Ann") }), /^Player-/);
    assert.equal(await visit(t, stack, { token: token("u1", "Ann") }), "Ann");
  });

  test("a certificate serves as a key, as Windows saves it, and a misfit is refused", async (t) => {
    const key = new SigningKey("ES384");
    const privateKey = writeKeys(t, key.privateKey.export({ type: "pkcs8", format: "pem" }));
    const pem = execFileSync("openssl", ["req", "-x509", "-key", privateKey, "-subj", "/CN=id"]);
    const path = writeKeys(t, `\ufeff${String(pem).replaceAll("\n", "\r\n")}`);
    const token = key.token({ sub: "u7", aud: "nanommo" });
    assert.equal(await visit(t, await start(t, "--jwt-key", path), { name: "ann", token }), "ann");
    const misfit = ["--listen", "127.0.0.1:0", "--jwt-key", path, "--jwt-algorithm", "ES256"];
    await new Program(t, "freshet-server", misfit).failsWith(1, /P-384 key does not verify ES256/);
  });

  test("a name is one across a cluster, and an account outlasts a transfer", async (t) => {
    const [a, b] = await startShrines(t, await startNats(t), "a", "b");
    const ann = await Pilgrim.enter(t, a, "Ann", { secret: "hers" });
    const bob = await Pilgrim.enter(t, a, "Bob", {});
    assert.equal(await visit(t, b, { name: "ann", secret: "hers" }), OWN);
    for (const name of ["Ann", "ann", "Bob", "B\u043eb"])
      assert.match(await visit(t, b, { name, secret: "his" }), /taken/, name);
    assert.match(await refusal(b.admin, "/free-name", { name: "Ann" }), /^409/);

    const accounts = async ({ admin }) =>
      (await admin.get("/players")).map(({ account }) => account).sort();
    const before = await accounts(a);
    for (const pilgrim of [ann, bob]) assert.equal(await pilgrim.go({ zone: "b" }), "b");
    assert.deepEqual(await accounts(b), before);
    assert.match(await visit(t, a, "bob"), /taken/);

    await Promise.all([ann.leave(), bob.leave()]);
    await until("both to be gone", async () => !(await accounts(b)).length);
    assert.equal(await visit(t, a, { name: "bob", secret: "his" }), "bob");
    await until("Ann to be freed", async () =>
      /^200/.test(await refusal(a.admin, "/free-name", { name: "Ann" })),
    );
    assert.equal(await visit(t, b, { name: "ann", secret: "his" }), "ann");
  });
});
