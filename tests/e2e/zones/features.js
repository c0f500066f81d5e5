// What a cluster does while nothing fails.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { makeCertificate } from "../support/files.js";
import { scratchFolder } from "../support/folder.js";
import { Headless } from "../support/headless.js";
import { startNats, startZone } from "../support/nats.js";
import { Pilgrim, STARTING_GOLD, startShrine, startShrines } from "../support/pilgrim.js";
import { freePorts, Program } from "../support/program.js";
import { Classic } from "../support/sockets.js";
import { startGateway, startServer } from "../support/stack.js";
import { until } from "../support/wait.js";

function sign(key, claims) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const text = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
  return `${text}.${createHmac("sha256", key).update(text).digest("base64url")}`;
}

const zoneFlags = (url) => ["--listen", "127.0.0.1:0", "--nats", url, "--zone", "a"];

export function testFeatures() {
  test("a transfer moves the character, and any zone then leads to it", async (t) => {
    const [a, b] = await startShrines(t, await startNats(t), "a", "b");
    const ann = await Pilgrim.enter(t, a, "ann");
    await ann.step();
    assert.equal(await ann.go({ zone: "b", note: "by the gate", x: 70 }), "b");
    const arrived = { instance: "b", steps: 2, gold: STARTING_GOLD, rank: "", x: 70 };
    assert.deepEqual(ann.state, { ...arrived, origin: "a", note: "by the gate" });
    assert.equal(ann.all("welcome")[1][0].transferred, true);
    assert.deepEqual(await a.admin.get("/players"), []);

    const [[{ ticket }]] = ann.all("transfer");
    for (const shrine of [a, b])
      assert.equal(await (await Pilgrim.knock(t, shrine, "ann", { ticket })).answer(), "name");
    const { resume } = ann.all("welcome")[1][0];
    const resumed = await Pilgrim.knock(t, a, "ann", { resume });
    assert.equal((await resumed.receives("welcome"))[0].zone, "b");
    await resumed.leave();

    const thief = await Pilgrim.knock(t, a, "ann", { ticket, secret: "another secret" });
    assert.equal(await thief.answer(), "name");
    const back = await Pilgrim.enter(t, a, "ann");
    assert.deepEqual(back.state, { ...arrived, origin: "", note: "" });
    assert.equal(await back.go({ zone: "a" }), "a");
    assert.equal(back.state.x, 0, "a position belongs to its zone");
    const metrics = await b.admin.metrics();
    assert.equal(metrics.get("freshet_transfers_in_total"), 1);
    assert.equal(metrics.get("freshet_transfers_out_total"), 1);
  });

  test("unsaved guests and tokens travel too", async (t) => {
    const key = "k".repeat(32);
    const keyPath = join(scratchFolder(t), "key");
    writeFileSync(keyPath, key);
    const [a, b] = await startShrines(
      t,
      await startNats(t),
      ["a", "--jwt-key", keyPath],
      ["b", "--jwt-key", keyPath],
    );
    const strangers = await Promise.all([a, b].map((at) => Pilgrim.enter(t, at, undefined, {})));
    const names = strangers.map((stranger) => stranger.all("welcome")[0][0].name);
    assert.notEqual(names[0], names[1]);
    await strangers[0].step();
    assert.equal(await strangers[0].go({ zone: "b" }), "b");
    assert.equal(strangers[0].all("welcome")[1][0].name, names[0]);
    assert.equal(strangers[0].state.steps, 2);
    await strangers[0].leave();
    assert.equal((await Pilgrim.enter(t, a, names[0], {})).state.steps, 0);

    const exp = Math.round(Date.now() / 1000) + 600;
    const token = sign(key, { sub: "7", aud: "pilgrim", exp, rank: "abbot" });
    const abbot = await Pilgrim.enter(t, a, "cy", { token });
    assert.equal(await abbot.go({ zone: "b" }), "b");
    assert.equal(abbot.state.rank, "abbot");
    assert.equal(await (await Pilgrim.knock(t, a, "dee", { token })).answer(), "token");
  });

  test("players go to an instance with room, or to the one that the game names", async (t) => {
    const small = ["--max-clients", 1];
    const [a, b1] = await startShrines(
      t,
      await startNats(t),
      "a",
      ["b1", ...small],
      ["b2", ...small],
    );
    const [ann, bob] = await Promise.all(["ann", "bob"].map((name) => Pilgrim.enter(t, a, name)));
    assert.equal(await ann.go({ instance: "b1" }), "b1");
    assert.equal(await bob.go({ zone: "b", instance: "b1" }), "full");
    assert.equal(await bob.go({ zone: "nowhere" }), "down");
    assert.equal((await Pilgrim.enter(t, b1, "cy")).state.instance, "b2");
    assert.equal(await bob.go({ zone: "b" }), "full");
    assert.equal(await (await Pilgrim.knock(t, b1, "dee")).answer(), "full");
    assert.equal((await bob.look()).steps, 0);

    bob.order("ring", { instance: "b2", note: "not for ann" });
    bob.order("ring", { zone: "b", note: "for b" });
    bob.order("ring", { note: "for all" });
    await until("the bells", () => ann.events("bell").length >= 2 && bob.events("bell").length);
    assert.deepEqual(ann.events("bell").flat(), ["a", "for b", "a", "for all"]);
    assert.deepEqual(bob.events("bell").flat(), ["a", "for all"]);
  });

  test("a ban holds everywhere, and so does lifting it", async (t) => {
    const nats = await startNats(t);
    const [a, b] = await Promise.all(["a", "b"].map((name) => startShrine(t, nats, name)));
    const bob = await Pilgrim.enter(t, b, "bob");
    await a.admin.post("/ban", { name: "bob", reason: "Spam" });
    assert.deepEqual(await bob.receives("close"), ["banned", "Spam"]);
    const late = await startShrine(t, nats, "c");
    assert.equal(await (await Pilgrim.knock(t, late, "bob")).answer(), "banned");
    await late.admin.post("/unban", { name: "bob" });
    for (const { admin } of [a, b])
      await until("the ban to go", async () => (await admin.get("/bans")).length === 0);
    await Pilgrim.enter(t, a, "bob");
  });

  test("SIGTERM hands every player to another instance, where they stood", async (t) => {
    const [old, next] = await startShrines(t, await startNats(t), "a1", "a2", "b");
    const names = Array.from({ length: 40 }, (_, i) => `pilgrim-${i}`);
    const pilgrims = await Promise.all(names.map((name) => Pilgrim.enter(t, next, name)));
    await Promise.all(pilgrims.map((pilgrim, i) => pilgrim.go({ instance: "a1", x: i + 1 })));
    await old.stop();
    await until("all to arrive", () => pilgrims.every(({ state }) => state.instance === "a2"));
    for (const [i, { state, failure }] of pilgrims.entries())
      assert.deepEqual([state.steps, state.x, failure], [1, i + 1, undefined]);

    await next.stop();
    assert.equal((await pilgrims[0].receives("close"))[0], "stopping");
  });

  test("nanommo has portals, a shout and a whisper", async (t) => {
    const nats = await startNats(t);
    const [a, b] = await Promise.all(["a", "b"].map((zone) => startZone(t, nats, zone)));
    const [ann, bob] = await Promise.all([Headless.join(t, a, "ann"), Headless.join(t, b, "bob")]);
    const classic = await Classic.join(t, await startGateway(t, a), "cy");
    const portal = await until("a portal", () =>
      [...ann.entities.values()].find(({ fields }) => fields.zone === "b"),
    );
    ann.walkTo(portal);
    ann.say("/all hello");
    await Promise.all([ann, bob].map((player) => player.hears("ann (to all)", "hello")));
    bob.say("/w ann psst");
    await ann.hears("bob (whisper)", "psst");
    await bob.hears("(to ann)", "psst");
    bob.write('whisper|{"to":"nobody","text":"psst"}');
    await bob.hears("Whisper", "Nobody of that name heard it");
    for (let i = 0; i < 20; i++) bob.say("/w ann again");
    await until("a refusal", () => bob.events.some(({ message }) => /Two whispers/.test(message)));
    bob.write('travel|"nowhere"');
    await bob.hears("Portal", "That zone is not running");
    await bob.sees("ann");
    const seen = new Set(classic.views.flatMap((view) => Object.keys(view)));
    assert.deepEqual([...seen].sort(), ["ann", "cy"]);
  });

  test("--import brings a data folder in, and overwrites nothing", async (t) => {
    async function folderWithAnnAt(place) {
      const data = scratchFolder(t);
      const single = await startServer(t, "--data", data);
      const ann = await Headless.join(t, single, "ann");
      ann.walkTo(place);
      await ann.seesAt("ann", place);
      await ann.leave();
      await single.stop();
      return data;
    }
    const data = await folderWithAnnAt({ x: 110, y: 100 });

    const nats = await startNats(t);
    const run = (from) => new Program(t, "freshet-server", ["--nats", nats.url, "--import", from]);
    await run(scratchFolder(t)).failsWith(1, /holds no freshet\.db/);
    await run(data).failsWith(0, /imported 1 records, and skipped 0/);
    await run(data).failsWith(0, /imported 0 records, and skipped 1/);
    const rival = run(await folderWithAnnAt({ x: 100, y: 110 }));
    assert.equal(await rival.exit(), 1);
    assert.match(rival.stderr, /another record for '.*ann'.*\n.*nothing was written/);
    const back = await Headless.join(t, await startZone(t, nats, "a"), "ann");
    await back.seesAt("ann", { x: 110, y: 100 });
  });

  test("NATS can demand a password and TLS", async (t) => {
    const [own, other] = await Promise.all([makeCertificate(t, "nats"), makeCertificate(t, "x")]);
    const { cert, key } = own;
    const { port } = await startNats(
      t,
      `authorization { user: zone, password: sesame }
       tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${cert}", verify: true }`,
    );
    const run = (password, ca) =>
      new Program(t, "freshet-server", zoneFlags(`tls://zone:${password}@localhost:${port}`), {
        env: { FRESHET_NATS_CA: ca, FRESHET_NATS_CERT: cert, FRESHET_SERVER_NATS_KEY: key },
      });
    await run("wrong", cert).failsWith(1, /cannot join the cluster: NATS: .*Authoriz/i);
    await run("sesame", other.cert).failsWith(1, /NATS: SSL/);
    await Headless.join(t, await run("sesame", cert).listening(), "ann");
  });

  test("wrong flags and an absent NATS get one clear line", async (t) => {
    const run = (...args) => new Program(t, "freshet-server", args);
    const url = `nats://127.0.0.1:${(await freePorts(1))[0]}`;
    await run("--zone", "a").failsWith(2, /--zone needs --nats/);
    await run("--nats", url).failsWith(2, /--nats needs --zone/);
    await run("--nats", url, "--zone", "a b").failsWith(2, /--zone takes/);
    await run(...zoneFlags(url), "--public", "0.0.0.0:1").failsWith(2, /--public/);
    await run("--nats", url, "--import", ".").failsWith(1, /cannot import .*: NATS: /);
    await run(...zoneFlags(url.replace("nats", "wss"))).failsWith(1, /--nats takes/);
    const split = url.replace("//", "//zone:open,sesame@");
    await run(...zoneFlags(split)).failsWith(1, /^(?!.*open).*--nats takes up to 16 URLs/);
    const absent = join(scratchFolder(t), "absent");
    await run(...zoneFlags(url), "--nats-ca", absent).failsWith(1, /absent/);
    await run(...zoneFlags(url), "--nats-credentials", absent).failsWith(1, /absent/);
  });
}
