// Commands that answer in each dialect, and what a game's author can see of its types and bytes.

import assert from "node:assert/strict";
import { cpSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CallError } from "../../gateway/web/lib/index.js";
import { CHECKOUT, scratch, shell } from "../packaging/support/shell.js";
import { adminOf } from "./support/admin.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { BIN, Program } from "./support/program.js";
import { BareV1 } from "./support/sockets.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";

async function startTill(t, ...flags) {
  const args = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", ...flags];
  const server = await new Program(t, "../tests/till", args).listening();
  return { server, gateway: await startGateway(t, server) };
}

test("commands answer", async (t) => {
  const { server, gateway } = await startTill(t);

  await t.test("in JavaScript, after their state and across a resume", async (t) => {
    const ann = await LibraryClient.join(t, gateway, "ann");
    const { client } = ann;
    const buy = async (ware) => {
      const { saved, bag } = await client.call("buy", { ware });
      assert.deepEqual(client.view.avatar.fields.bag.slice(0, bag.length), bag);
      return saved;
    };
    const purchases = [1, 2, 3].map(buy);
    ann.socket.terminate();
    assert.deepEqual(await Promise.all(purchases), [true, true, true]);
    assert.deepEqual(client.view.avatar.fields.bag, [1, 2, 3]);
    await assert.rejects(buy(9), new CallError({ code: "rejected", text: "Sold out" }));
    assert.equal(await client.call("paint", "open"), null);
    assert.equal(client.view.avatar.fields.sign, "open");
    const tick = await client.call("tick");
    await until("the clock to pass that tick", () => client.tick >= tick);

    const waiting = client.call("wait");
    client.leave();
    await assert.rejects(waiting, { code: "left" });
  });

  await t.test("in the headless client, which waits for them", async (t) => {
    const bob = new Headless(t, server, "bob");
    for (const line of ['buy|{"ware":4}', 'buy|{"ware":9}', '|paint|"hi"']) bob.write(line);
    assert.equal(await bob.leave(), 0);
    const answers = bob.all("answer").map(({ line, op, data }) => [line, op, data]);
    assert.deepEqual(answers.sort(), [
      [1, "buy", { saved: true, bag: [4] }],
      [3, "paint", null],
    ]);
    const [{ line, code, message }] = bob.all("error");
    assert.deepEqual([line, code, message], [2, "rejected", "Sold out"]);
  });

  await t.test("in freshet.v1", async (t) => {
    const cy = await BareV1.open(t, gateway);
    cy.acknowledge();
    cy.login("cy");
    for (const frame of ['paint|"a"', '|paint|"b"', "||", "|login|", 'buy|{"ware":5}'])
      cy.send(frame);
    await until("two answers", () => cy.all("answer").length === 2);
    const [painted, bought] = cy.all("answer").map(([, ...items]) => items);
    assert.deepEqual([painted, bought[0], bought[1][1]], [[2, null], 5, [5]]);
    assert.deepEqual(
      cy
        .all("error")
        .map(([number]) => number)
        .sort(),
      [3, 4],
    );
  });
});

test("the server and the library agree on what the bytes were for", async (t) => {
  const { server, gateway } = await startTill(t, "--threads", 2);
  const admin = await adminOf(server);
  const [{ client }, bob] = [
    await LibraryClient.join(t, gateway, "ann"),
    await LibraryClient.join(t, gateway, "bob"),
  ];
  const received = (key, name) =>
    [client, bob.client]
      .flatMap(({ traffic }) => traffic)
      .reduce((sum, row) => sum + (row[key] === name ? row.bytes : 0), 0);
  for (const letter of "abcd") await client.call("paint", letter.repeat(199));
  const chimes = 'freshet_event_bytes_total{event="chime"}';
  await until("the last chime", async () => (await admin.metrics()).get(chimes) >= 4 * 2);
  await until("a chime to arrive", () => received("event", "chime") >= 2);

  // What is on its way, or was dropped by a busy gateway, has been counted only by the server.
  const counted = new Map(
    ["sign", "name", "motion", "header"].map((f) => [f, received("field", f)]),
  );
  const metrics = await admin.metrics();
  for (const [field, bytes] of counted) {
    const sent = metrics.get(`freshet_state_bytes_total{kind="buyer",field="${field}"}`);
    assert(bytes > 0 && sent >= Math.floor(bytes), `${field}: ${sent} sent, ${bytes} received`);
  }
  assert(counted.get("sign") >= 4 * 200);
  assert.equal(metrics.get('freshet_state_bytes_total{kind="cart",field="motion"}'), 0);
  assert.equal(metrics.get(chimes), 4 * 2);
  const news = metrics.get('freshet_event_bytes_total{event="\\"news\\""}') / (4 * 2);
  assert(news > 199 && news < 215, `${news} bytes for each`);
  assert(received("event", '"news"') > 4 * 199);
});

test("with the game's declarations, a misspelt name fails tsc", async (t) => {
  const cwd = scratch(t);
  const home = scratch(t);
  const env = { BIN, LIB: join(CHECKOUT, "gateway/web/lib"), XDG_STATE_HOME: home };
  symlinkSync(join(CHECKOUT, "node_modules/.bin/tsc"), join(cwd, "tsc"));
  cpSync(join(CHECKOUT, "tests/e2e/fixtures/till.mts"), join(cwd, "till.mts"));
  const compilerOptions = {
    ...{ strict: true, noEmit: true, allowJs: true, target: "es2022", module: "nodenext" },
    paths: { "freshet-client": [join(env.LIB, "index.js")] },
  };
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  await shell(
    `"$BIN/../tests/till" --print-schema >schema.json
     node "$LIB/bin/freshet-types.mjs" <schema.json >game.d.ts
     ./tsc >&2`,
    { cwd, env },
  );
  assert.deepEqual(readdirSync(home), []);
  await assert.rejects(
    shell('echo {} | node "$LIB/bin/freshet-types.mjs"', { env }),
    /not a schema/,
  );
});
