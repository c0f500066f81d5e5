// What every port of the native client has to do: play with a browser, and outlast a cut link.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { defer } from "./cleanup.js";
import { Page, startChromium } from "./page.js";
import { startStack } from "./stack.js";
import { until } from "./wait.js";

/** A UDP relay that loses everything while `isCut` is set, and keeps what its client has sent. */
export async function startCable(t, server) {
  const [near, far] = [createSocket("udp4"), createSocket("udp4")];
  const [host, port] = server.address.split(":");
  const cable = { isCut: false, carried: [] };
  let client;
  near.on("message", (bytes, sender) => {
    client = sender;
    cable.carried.push(bytes);
    if (!cable.isCut) far.send(bytes, Number(port), host);
  });
  far.on("message", (bytes) => cable.isCut || near.send(bytes, client.port, client.address));
  for (const socket of [near, far]) {
    await once(socket.bind(0, "127.0.0.1"), "listening");
    defer(t, () => socket.close());
  }
  cable.address = `127.0.0.1:${near.address().port}`;
  return cable;
}

/** `Kind` is Headless or a subclass, and `env` is its environment. */
export async function playWithBrowser(t, Kind, env) {
  const name = "Zoë 山田";
  const { server, gateway } = await startStack(t, "--spawn", "2000,2000");
  const cable = await startCable(t, server);
  const page = await Page.join(t, await startChromium(t), gateway, "Paige");
  const native = await Kind.join(t, cable, name, env);

  await t.test("each sees the other walk, and hears it", async () => {
    native.walkTo({ x: 1950, y: 2030 });
    await page.seesAt(name, { x: 1950, y: 2030 });
    await page.tab.evaluate(() => freshet.send("set-dst", { X: 2040, Y: 1980 }));
    await native.seesAt("Paige", { x: 2040, y: 1980 });
    native.say("Grüße 🌊");
    await page.hears(name, "Grüße 🌊");
    await page.say("こんにちは");
    await native.hears("Paige", "こんにちは");
  });

  await t.test("it resumes after a cut link, and nothing is lost or repeated", async () => {
    const { id } = native.characters().get(name);
    cable.isCut = true;
    native.say("into the gap");
    await page.say("while you were away");
    await until("it to notice", () => native.all("reconnecting")[0], 40_000);
    cable.isCut = false;
    await native.prints("reconnected");
    native.walkTo({ x: 2000, y: 2060 });
    native.say("back");
    for (const player of [page, native]) {
      await player.seesAt(name, { x: 2000, y: 2060 });
      await player.hears(name, "back");
      const texts = (await player.heard()).map(({ text }) => text);
      assert.deepEqual(texts.slice(2), ["while you were away", "into the gap", "back"]);
    }
    assert.equal(native.characters().get(name).id, id);
    assert.deepEqual(native.all("reset"), []);
  });

  assert.equal(await native.leave(), 0, native.program.stderr);
  await page.losesSightOf(name);
}
