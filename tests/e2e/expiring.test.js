import assert from "node:assert/strict";
import { test } from "node:test";
import { Admin } from "./support/admin.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";

test("events that expire reach every kind of client, and none counts them", async (t) => {
  const flags = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"];
  const server = await new Program(t, "../tests/sparks", flags).listening();
  const gateway = await startGateway(t, server);
  const native = await Headless.join(t, server, "native");
  const page = await LibraryClient.join(t, gateway, "page");
  const classic = await Classic.join(t, gateway, "classic");
  const bare = await BareV1.join(t, gateway, "bare");
  const messages = [];
  page.client.on("message", (message) => messages.push(message));
  const sparksIn = (all) => all.filter(({ op }) => op === "spark");
  native.write("strike|3");
  await until("all four", () => native.all("message").length === 4 && messages.length === 4);
  const { tick } = messages.find(({ op }) => op === "struck");

  await t.test("the headless client and the library give them with their tick", () => {
    assert.deepEqual(
      sparksIn(native.all("message")).map(({ data, tick }) => [data, tick]),
      [0, 1, 2].map((number) => [{ number, heat: btoa("hot") }, tick]),
    );
    const heat = new TextEncoder().encode("hot");
    assert.deepEqual(
      sparksIn(messages),
      [0, 1, 2].map((number) => ({ op: "spark", value: { number, heat }, tick })),
    );
    assert.equal(page.client.schema.events[1].expiresMs, 30000);
  });

  await t.test("freshet.v1 has them in a sync, and never as an event message", async () => {
    const sync = await until("a sync with events", () =>
      bare.all("sync").find((items) => items[7]),
    );
    assert.deepEqual(sync[7][0], [sync[2] - tick, 1, [0, btoa("hot")]]);
    await bare.receives("event");
    assert.deepEqual(bare.all("event"), [[tick, "struck", 3]]);
  });

  await t.test("the metrics count them", async () => {
    const [, port] = server.stderr.match(/admin on http:\/\/127\.0\.0\.1:(\d+)/);
    const read = async (name) =>
      (await new Admin(Number(port)).metrics()).get(`freshet_expiring_events_${name}_total`);
    await until("three for each of four", async () => (await read("sent")) === 12);
    assert.equal(await read("dropped"), 0);
  });

  await t.test("a page resumes after them, and a classic client plays on", async () => {
    const welcomes = [];
    page.client.on("welcome", ({ resumed }) => welcomes.push(resumed));
    page.socket.terminate();
    await until("a welcome", () => welcomes.length);
    assert.deepEqual(welcomes, [true]);
    assert.equal(await native.leave(), 0);
    await classic.losesSightOf("native");
    assert.equal(messages.length, 4);
    assert.deepEqual(classic.errors, []);
  });
});
