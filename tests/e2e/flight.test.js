// A game with height, rotation and signed coordinates at 240 ticks a second, in every client.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { startNats, startZoneOf, untilJoined } from "./support/nats.js";
import { Page, startChromium } from "./support/page.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";

const rounded = (parts) => Object.values(parts).map((part) => Number(part.toFixed(2)) + 0);

test("three dimensions reach every kind of client", async (t) => {
  const server = await new Program(t, "../tests/flight", ["--listen", "127.0.0.1:0"]).listening();
  const gateway = await startGateway(t, server);
  const native = await Headless.join(t, server, "native");
  const library = await LibraryClient.join(t, gateway, "library");
  const classic = await Classic.join(t, gateway, "classic");
  const bare = await BareV1.join(t, gateway, "bare");
  const { client } = library;
  client.send("roll", Math.PI / 3);
  client.send("fly", { x: -99, y: 1.25, z: 99 });
  const corner = { x: -20, y: 1.25, z: 20 };

  await t.test("the library", async () => {
    const { avatar, worldOrigin, worldSize } = client.view;
    assert.deepEqual([...rounded(worldOrigin), ...rounded(worldSize)], [-20, -20, -10, 40, 40, 30]);
    await until("the arrival", () => avatar.confirmed.position.z === 20 && !avatar.confirmed.speed);
    assert.deepEqual(avatar.confirmed.position, corner);
    assert.deepEqual(rounded(avatar.confirmed.rotation), [0.5, 0, 0, 0.87]);

    native.write("drop|");
    const crate = await until("a crate", () => client.visible.find((e) => e.kind.name === "crate"));
    await until("the fall", () => crate.pose.position.z === -10);
    assert.deepEqual(crate.pose.position, { x: -3, y: -2, z: -10 });
  });

  await t.test("the headless client", async () => {
    const [{ width, height, depth, origin }] = native.all("world");
    assert.deepEqual([width, height, depth, origin], [40, 40, 30, [-20, -20, -10]]);
    await until("the arrival", () => native.characters().get("library").z === 20);
    const { x, y, dst, rotation } = native.characters().get("library");
    assert.deepEqual([x, y, dst], [-20, 1.25, [-20, 1.25, 20]]);
    assert.deepEqual(rounded(rotation), [0.5, 0, 0, 0.87]);
  });

  await t.test("the JSON dialects", async () => {
    await until("the arrival", () => classic.views.at(-1).library.Pos.Z === 20);
    assert.deepEqual(classic.views.at(-1).library.Pos, { X: -20, Y: 1.25, Z: 20 });
    assert.deepEqual(bare.all("world")[0].slice(1), [40, 40, 30, -20, -20, -10]);
    const motions = () => bare.all("sync").flatMap((items) => items[3].map((record) => record[1]));
    const fall = await until("the fall", () => motions().find((motion) => motion?.[0] === 3));
    assert.deepEqual([...fall.slice(2, 4), ...fall.slice(9)], [1088, 1152, 960, 640, 0, 0, -6400]);
  });

  await t.test("the stock page, which walks at its height and inspects it", async (t) => {
    const device = { viewport: { width: 720, height: 500 } };
    const page = await Page.join(t, await startChromium(t), gateway, "page", { device });
    await page.showsPlainGround();
    await page.tab.evaluate(() => {
      const send = freshet.send.bind(freshet);
      freshet.send = (...command) => {
        globalThis.firstCommand ??= command;
        return send(...command);
      };
    });
    // A pilot's radius is drawn as 20 pixels, so a metre is 40.
    await page.tab.mouse.click(360 + 2 * 40, 250 + 40);
    assert.deepEqual(await page.tab.evaluate(() => firstCommand), ["fly", [-1, -1, 5]]);
    await page.tab.click("#inspector summary");
    await page.tab.mouse.move(440, 60);
    await page.shows("#inspector dl", /position(?!-3, -2).*, 5velocity0, 0, 0.*rotation.*"page"/);
    await page.screenshot("flight");
  });
});

test("a pilot keeps its height on the way to a zone with other measures", async (t) => {
  const nats = await startNats(t);
  const start = (zone) => startZoneOf(t, "../tests/flight", nats, zone);
  const [sky, valley] = await Promise.all(["sky", "valley"].map(start));
  await untilJoined([sky, valley]);
  const native = await Headless.join(t, sky, "native");
  const library = await LibraryClient.join(t, await startGateway(t, sky), "library");
  const { client } = library;
  native.write("land|");
  client.send("land");
  const pilots = () => client.visible.filter(({ pose }) => pose.position.z === -70.25);
  await until("both to be drawn in the valley", () => pilots().length === 2);
  assert.equal(client.schema.tickRate, 10);
  for (const { pose } of pilots()) assert.deepEqual(pose.position, { x: -90.5, y: 2, z: -70.25 });

  client.send("fly", { x: -99.75, y: 0, z: -79 });
  const { x, y, z } = await until("the native client to see the flight end", () => {
    const pilot = native.characters().get("library");
    return pilot?.z === -79 && pilot;
  });
  assert.deepEqual([x, y, z], [-99.75, 0, -79]);
});
