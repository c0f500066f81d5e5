// A NATS that is late, full, unsafe or unwilling.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { defer } from "../support/cleanup.js";
import { prepareNats, startNats, startNatsCluster, untilJoined } from "../support/nats.js";
import { Pilgrim, startShrine, startShrines } from "../support/pilgrim.js";
import { Program } from "../support/program.js";
import { until } from "../support/wait.js";

const runZone = (t, url) =>
  new Program(t, "../tests/pilgrim", ["--listen", "127.0.0.1:0", "--nats", url, "--zone", "a"]);

const weigh = (pilgrim) => pilgrim.ask("weigh", undefined, "counted");

const withLogin = (nats, login) => ({ url: nats.url.replace("//", `//${login}@`) });

/** Relays to `nats`. `edit` sees what goes each way as text, and gives what is to be sent on. */
async function startRelay(t, nats, edit) {
  const relay = createServer((client) => {
    const server = connect(nats.port, "127.0.0.1");
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      from.setNoDelay().setEncoding("latin1");
      from.on("data", (text) => to.write(edit(text), "latin1"));
      from.on("error", () => {}).on("close", () => to.destroy());
    }
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  defer(t, () => relay.close());
  return { url: `nats://127.0.0.1:${relay.address().port}` };
}

export function testNats() {
  test("a zone waits for a NATS that comes up after it, until a signal", async (t) => {
    const nats = await prepareNats(t);
    const [patient, stopped] = [runZone(t, nats.url), runZone(t, nats.url)];
    for (const zone of [patient, stopped])
      await until("the wait", () => zone.stderr.includes("waiting for NATS"));
    stopped.child.kill("SIGTERM");
    assert.equal(await stopped.exit(), 1);
    await nats.start();
    await patient.listening();
  });

  test("tls:// sends nothing to a server without TLS", async (t) => {
    let traffic = "";
    const relay = await startRelay(t, await startNats(t), (text) => {
      traffic += text;
      return text;
    });
    const url = withLogin(relay, "zone:sesame").url;
    for (const urls of [url.replace("nats", "tls"), `${url}, ${url.replace("nats", "TLS")}`])
      await runZone(t, urls).failsWith(1, /TLS is asked for/);
    assert.match(traffic, /^INFO/);
    assert.doesNotMatch(traffic, /sesame/);
  });

  test("zones dial again after NATS has refused their password for a while", async (t) => {
    const password = (text) => `authorization { user: zone, password: ${text} }`;
    const nats = await startNats(t, password("sesame"));
    const [a, b] = await startShrines(
      t,
      withLogin(nats, "zone:sesame"),
      ["a", "--lease", 3],
      ["b", "--lease", 3],
    );
    const ann = await Pilgrim.enter(t, a, "ann");
    nats.configure(password("other"));
    await until("refusals", () => nats.program.stderr.match(/authentication error/g)?.length >= 10);
    const step = ann.step();
    nats.configure(password("sesame"));
    assert.equal(await step, 1);
    await untilJoined([a, b]);
    await until("a transfer", async () => (await ann.go({ zone: "b" })) === "b");
  });

  // Debian 12 has only 2.9, so a relay gives its refusals the codes that later servers use.
  for (const code of [10158, 10164]) {
    test(`the error ${code} means contention, and no two probes share an id`, async (t) => {
      const ids = [];
      const relay = await startRelay(t, await startNats(t), (text) => {
        for (const [, id] of text.matchAll(/\.probe .*\r\n(?:.+\r\n)*?Nats-Msg-Id: ?(\d+)/g))
          ids.push(id);
        return text.replaceAll('"err_code":10071', `"err_code":${code}`);
      });
      await (await Pilgrim.enter(t, await startShrine(t, relay, "a"), "ann")).step();
      assert(ids.length > 1 && new Set(ids).size === ids.length, ids.join());
    });
  }

  test("a key that outgrows the account's quota keeps its old value until there is room", async (t) => {
    const quota = (size) =>
      `accounts { game { jetstream { max_file: ${size} }, users: [{ user: zone, password: x }] } }`;
    const nats = await startNats(t, quota("1MB"));
    const start = async () => {
      const shrine = await startShrine(t, withLogin(nats, "zone:x"), "a");
      return [shrine, await Pilgrim.enter(t, shrine, "ann")];
    };
    const outgrow = async (shrine, ann) => {
      ann.order("enshrine", 600_000);
      await until("the complaint", () => /cannot save: .*account is full/.test(shrine.stderr));
    };
    const [first, before] = await start();
    assert(await before.ask("enshrine", 100_000, "offered"));
    await outgrow(first, before);
    assert.deepEqual(before.events("offered"), [true]);
    await first.crash();

    const [second, after] = await start();
    assert.equal(await weigh(after), 100_000);
    await outgrow(second, after);
    nats.configure(quota("4MB"));
    await until("the commit", () => after.events("offered")[0]);
    assert.equal(await weigh(after), 600_000);
  });

  test("an account that has no memory for streams gets its locks on disk", async (t) => {
    const account = "jetstream { max_mem: 0 }, users: [{ user: zone, password: x }]";
    const nats = await startNatsCluster(t, 3, `accounts { game { ${account} } }`);
    await startShrine(t, withLogin(nats.nodes[0], "zone:x"), "a");
    const reports = nats.nodes.map(async ({ monitorPort }) =>
      (await fetch(`http://127.0.0.1:${monitorPort}/jsz?streams=true`)).text(),
    );
    assert((await Promise.all(reports)).join().includes("-turnstile"), "no node has the stream");
  });

  test("the journal does not fill a small store", async (t) => {
    const nats = await startNats(t, "jetstream { max_file_store: 4MB }");
    const shrine = await startShrine(t, nats, "a");
    const ann = await Pilgrim.enter(t, shrine, "ann");
    await ann.step();
    for (let i = 0; i < 40; i++) assert(await ann.ask("enshrine", 200_000 + i, "offered"));
    assert.equal(await weigh(ann), 200_039);
    assert.doesNotMatch(shrine.stderr, /cannot save/);
  });
}
