import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { Program } from "./support/program.js";
import { BareV1 } from "./support/sockets.js";
import { startGateway, startServer, startStack } from "./support/stack.js";
import { timed, until } from "./support/wait.js";

test("the conversation runs from schema to close, one frame for each message", async (t) => {
  const { gateway } = await startStack(t);
  const bob = await BareV1.open(t, gateway);
  bob.send('login|{"name":"bob"}');
  bob.send('say|"in ', { fin: false });
  bob.send('pieces"');
  await bob.hears("bob", "in pieces");
  const enter = await until("a record", () => bob.all("sync").flatMap((items) => items[3])[0]);
  const [, motion, fields, , kind, owned] = enter;
  assert.deepEqual([motion.slice(2, 4), fields, kind, owned], [[800, 800], [0, "bob"], 0, 1]);

  bob.send("leave|");
  assert.equal(await bob.closes(), 1000);
  const reliable = bob.frames.map(([type]) => type).filter((type) => type !== "sync");
  assert.deepEqual(reliable, ["schema", "welcome", "world", "event", "close"]);
  assert.equal(bob.frames.at(-1)[1], "left");
});

test("a close with 1000 leaves the game at once, and one with 1001 after --linger", async (t) => {
  const server = await startServer(t, "--grace", 600);
  const gateway = await startGateway(t, server, "--linger", 1.5);
  const ann = await Headless.join(t, server, "ann");
  for (const code of [1000, 1001]) {
    const bob = await BareV1.join(t, gateway, "bob");
    await ann.sees("bob");
    bob.say(`Bye with ${code}`);
    bob.socket.close(code);
    const stayedMs = await timed(() => ann.losesSightOf("bob"));
    assert.equal(stayedMs >= 1400, code === 1001, `${code} stayed for ${stayedMs} ms`);
    await ann.hears("bob", `Bye with ${code}`);
  }
});

test("after any other end the same player resumes, and misses nothing", async (t) => {
  const { server, gateway } = await startStack(t);
  const ann = await Headless.join(t, server, "ann");
  const bob = await LibraryClient.join(t, gateway, "bob");
  await ann.sees("bob");
  bob.socket.terminate();
  bob.client.send("say", "one");
  ann.say("two");
  await until("the resume", () => bob.interruptions.length > 0 && bob.client.state === "playing");
  bob.client.send("say", "three");

  for (const listener of [ann, bob]) {
    await listener.hears("bob", "three");
    const texts = listener.heard().map(({ text }) => text);
    assert.deepEqual(texts.sort(), ["one", "three", "two"]);
  }
  assert.deepEqual(ann.all("leave"), []);
});

test("a browser from before a server's crash does not garble one that comes after", async (t) => {
  const { server, gateway } = await startStack(t);
  const old = await LibraryClient.join(t, gateway, "old");
  old.client.hold({ x: 1, y: 0 });
  old.client.send("say", "hello");
  await until("the chat line", () => old.heard().length > 0);
  await server.crash();
  await new Program(t, "freshet-server", ["--listen", server.address]).listening();

  const fresh = await LibraryClient.join(t, gateway, "fresh");
  await fresh.sees("old");
  assert.deepEqual(fresh.interruptions, []);
  assert.equal(old.interruptions.length, 1);
});
