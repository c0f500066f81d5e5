import assert from "node:assert/strict";
import { test } from "node:test";
import { readPacket } from "../../gateway/web/lib/wire/packets.js";
import { makeCertificate } from "./support/files.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { startGateway, startServer, startStack, startSteeringBots } from "./support/stack.js";
import { until } from "./support/wait.js";

test("the library takes state as the server's own packets, and the rest as JSON", async (t) => {
  const { server, gateway } = await startStack(t);
  const bob = new LibraryClient(t, gateway, "bob");
  const [texts, packetTypes] = [[], new Set()];
  bob.socket.on("message", (data, isBinary) => {
    if (isBinary) packetTypes.add(new Uint8Array(data)[1]);
    else texts.push(JSON.parse(data)[0]);
  });
  const ann = await Headless.join(t, server, "ann");
  await bob.sees("ann");
  ann.say("hello");
  await bob.hears("ann", "hello");
  assert.equal(bob.socket.protocol, "freshet.v2");
  assert.deepEqual(texts, ["schema", "welcome", "world", "event"]);
  packetTypes.delete(22);
  assert.deepEqual([...packetTypes], [16]);

  // The server repeats a record until the browser's own ack has reached it.
  const entity = [...bob.client.entities.values()].find(({ fields }) => fields.name === "ann");
  const ticksSinceRecord = () => (bob.newestTick - entity.confirmedTick) | 0;
  bob.socket.on("message", (data, isBinary) => {
    if (isBinary) bob.newestTick = readPacket(new Uint8Array(data), bob.client.schema).tick;
  });
  await until("a second with nothing to repeat", () => ticksSinceRecord() >= 60);
});

test("browsers on two of the gateway's sockets play together over wss", async (t) => {
  const server = await startServer(t);
  const { cert, key, pem } = await makeCertificate(t, "a");
  const gateway = await startGateway(
    t,
    server,
    "--max-clients",
    5000,
    "--cert",
    cert,
    "--key",
    key,
  );
  gateway.ca = pem;
  const ann = await LibraryClient.join(t, gateway, "ann");
  const bob = await LibraryClient.join(t, gateway, "bob");
  startSteeringBots(t, server, 60);
  // Text goes through the tunnel's socket pair and state past it, and neither may cut the other.
  for (let line = 0; line < 3; line++) {
    await until("the bots to be seen", () => bob.botTicks().length > 10 * line);
    ann.client.send("say", `line ${line}`);
    await bob.hears("ann", `line ${line}`);
  }
  const sizes = [];
  bob.socket.on("message", (data) => sizes.push(data.byteLength));
  await until("a frame with the long form of length", () => sizes.some((size) => size > 126));
  assert.deepEqual([ann.interruptions, bob.interruptions], [[], []]);
});
