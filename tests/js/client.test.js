// The thin layer over the session: a real WebSocket and a real timer.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocket, WebSocketServer } from "ws";
import { Client } from "../../gateway/web/lib/index.js";
import { syncPacket } from "./packets.js";
import { enter, rest, SCHEMA } from "./rig.js";

const next = (client, type) => new Promise((resolve) => client.on(type, resolve));

/** Plays the gateway, and drops the first connection when it hears a chat line. */
async function startGateway(heard) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  let connections = 0;
  server.on("connection", (socket) => {
    const resumed = connections++ > 0;
    const send = (...message) => socket.send(JSON.stringify(message));
    assert.equal(socket.protocol, "freshet.v2");
    send("schema", SCHEMA);
    socket.on("message", (data, isBinary) => {
      if (isBinary) return;
      const [op] = String(data).split("|");
      heard.push(op);
      if (op === "leave") send("close", "left", "Goodbye");
      if (op === "say" && resumed) send("event", 9, "say", "hello");
      if (op === "say" && !resumed) socket.terminate();
      if (op !== "login") return;
      send("welcome", { name: "bob", resume: "token", resumed, commands: 0 });
      send("world", 1, 500, 500);
      socket.send(
        syncPacket(SCHEMA, [0, 1, 9, [enter(0, 1, rest(1, 2)), enter(1, 2, rest(3, 4))]]),
      );
    });
  });
  await once(server, "listening");
  return server;
}

test("a client plays, resumes and leaves over a socket", { timeout: 10_000 }, async (t) => {
  const heard = [];
  const server = await startGateway(heard);
  const client = new Client({
    url: `ws://127.0.0.1:${server.address().port}/`,
    name: "bob",
    WebSocket,
  });
  t.after(() => {
    client.leave();
    server.close();
  });

  const sizes = [];
  client.on("enter", () => sizes.push(client.entities.size));
  await next(client, "enter");
  assert.deepEqual(sizes, [2, 2], "listeners see whole packets");
  assert.deepEqual(client.entities.get(2).pose.position, { x: 3, y: 4 });

  assert.equal(client.send("say", "hello"), "ok");
  assert.deepEqual(await next(client, "message"), { op: "say", value: "hello", tick: 9 });
  client.leave();
  assert.deepEqual(await next(client, "closed"), { code: "left", text: "Goodbye" });
  assert.deepEqual(heard, ["login", "say", "login", "say", "leave"]);
});

/** Wraps every object that is read through it, as a reactive store does. */
function reactive(target) {
  return new Proxy(target, {
    get(_, key, receiver) {
      const value = Reflect.get(target, key, receiver);
      return value && typeof value === "object" && !(value instanceof Map)
        ? reactive(value)
        : value;
    },
  });
}

test("a client and its entities work through a Proxy", { timeout: 10_000 }, async (t) => {
  const server = await startGateway([]);
  const url = `ws://127.0.0.1:${server.address().port}/`;
  const client = reactive(new Client({ url, WebSocket }));
  t.after(() => server.close());
  assert.equal(client.login("bob", {}), "ok");
  const entity = reactive((await next(client, "enter")).entity);
  client.advance();
  assert.deepEqual([entity.pose.position.x, entity.confirmed.position.y], [1, 2]);
  assert.deepEqual([client.hold(reactive({ x: 1 })), client.name], ["ok", "bob"]);
  for (const name of Object.getOwnPropertyNames(Client.prototype)) {
    assert.notEqual(client[name], undefined, name);
  }
  client.leave();
  await next(client, "closed");
});
