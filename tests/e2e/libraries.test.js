// Both client libraries against a real server and gateway, at the limits of what they carry.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { Program } from "./support/program.js";
import { startGateway, startServer } from "./support/stack.js";
import { letPass, until } from "./support/wait.js";

const FRAME_MS = 8;

test("the libraries play a game whose schema takes a megabyte", async (t) => {
  const server = await new Program(t, "../tests/workshop", ["--listen", "127.0.0.1:0"]).listening();
  const player = new LibraryClient(t, await startGateway(t, server), "bob");
  const { client } = player;
  const avatar = () => client.view.avatar;
  await until("the avatar", avatar);
  assert.ok(player.receivedBytes > 1_000_000);

  await t.test("the largest command of either is the same, and arrives", async (t) => {
    const largest = "x".repeat(4083);
    const native = new Headless(t, server, "ann");
    for (const text of [`${largest}x`, largest]) native.write(`measure|"${text}"`);
    assert.match((await native.prints("error")).message, /over 4096/);
    assert.equal((await native.prints("message")).data, largest.length);
    await native.leave();

    assert.throws(() => client.send("measure", `${largest}x`), TypeError);
    client.send("measure", largest);
    await until("its length", () => player.heard().includes(largest.length));
  });

  await t.test("30 presses of one frame beside a changing aim are 30 presses", async () => {
    for (let frame = 0; frame < 90; frame++) {
      client.hold({ jump: frame % 3 === 1, aim: frame / 10 });
      await letPass(FRAME_MS);
    }
    client.hold({});
    await until("the presses", () => avatar().fields.presses === 30);
  });

  await t.test("a rejection comes once and after its event, across a resume", async () => {
    const answers = [];
    for (const type of ["message", "error"]) client.on(type, () => answers.push(type));
    client.send("buy");
    await until("the first rejection", () => answers.length === 2);

    const { socket } = player;
    // State comes in binary frames, at any moment.
    socket.onmessage = ({ data }) => String(data).startsWith('["error"') && socket.terminate();
    client.send("buy");
    await until("the second rejection", () => answers.length >= 4);
    client.send("measure", "last");
    await until("the last answer", () => player.heard().includes(4));
    assert.deepEqual(answers, ["message", "error", "message", "error", "message"]);
  });
});

test("both are back after a crash of the server", async (t) => {
  const server = await startServer(t);
  const gateway = await startGateway(t, server);
  const browser = await LibraryClient.join(t, gateway, "bob", { secret: "a".repeat(64) });
  const native = await Headless.join(t, server, "ann");
  assert.equal(browser.client.saved, true);

  let backAt;
  browser.client.on("welcome", () => (backAt = performance.now()));
  await server.crash();
  await new Program(t, "freshet-server", ["--listen", server.address]).listening();
  const restartedAt = performance.now();
  const { at } = await native.prints("reconnected");
  await until("the browser's welcome", () => backAt);
  t.diagnostic(`C took ${Math.round(at - restartedAt)} ms`);
  t.diagnostic(`JavaScript took ${Math.round(backAt - restartedAt)} ms`);
  await native.leave();
});
