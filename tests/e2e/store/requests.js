// Requests from outside, and accounts that are offline or in another instance.

import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFolder } from "../support/folder.js";
import { LibraryClient } from "../support/library.js";
import { startGame, startNats, startZoneOf } from "../support/nats.js";
import { Program } from "../support/program.js";
import { startGateway } from "../support/stack.js";
import { until } from "../support/wait.js";

const SHOP = "../tests/shop";
const [OPERATOR, OUTSIDER] = ["the-operators-own-token", "the-shops-own-token"];
const TOKENS = ["--admin-token", OPERATOR, "--request-token", OUTSIDER];

const bearing = (token) => ({ Authorization: `Bearer ${token}` });

async function post(server, order, token = OUTSIDER) {
  const options = { body: JSON.stringify(order), headers: bearing(token) };
  const { status, text } = await server.admin.request("POST", "/request", options);
  return { status, ...JSON.parse(text) };
}

const grant = (server, key, args, account = "guest:ann") =>
  post(server, { name: "grant", key, account, args });

async function enter(t, server, name) {
  const secret = `the secret of ${name}`;
  const { client } = new LibraryClient(t, await startGateway(t, server), name, { secret });
  const player = { client, cards: undefined };
  client.on("message", ({ value }) => (player.cards = value));
  await until("the cards", () => player.cards);
  return player;
}

async function leave({ client }, server) {
  client.leave();
  await until("the player to leave", async () => {
    const { text } = await server.admin.request("GET", "/players", { headers: bearing(OPERATOR) });
    return !text.includes("guest:ann");
  });
}

export function testRequests() {
  test("a request has its own token, clear refusals, and one effect across a crash", async (t) => {
    const flags = ["--data", scratchFolder(t), ...TOKENS];
    let shop = await startGame(t, SHOP, ...flags);
    const ann = await enter(t, shop, "ann");
    assert.deepEqual(await grant(shop, "order", 7), { status: 200, answer: [7] });
    await until("the card", () => ann.cards.length === 1);

    for (const path of ["/players", "/health", "/kick", "/requests"]) {
      const { status } = await shop.admin.request("POST", path, { headers: bearing(OUTSIDER) });
      assert.equal(status, 401);
    }
    const refusals = [
      [401, /request token/, post(shop, {}, OPERATOR)],
      [400, /'key' is missing/, grant(shop, undefined, 7)],
      [400, /grant/, grant(shop, "a", "seven")],
      [400, /no request 'give'/, post(shop, { name: "give", key: null })],
      [404, /no such account/, grant(shop, "b", 7, "token:nobody")],
      [409, /another request/, grant(shop, "order", 8)],
      [422, /no such card/, grant(shop, "c", -1)],
    ];
    for (const [status, cause, reply] of refusals) {
      assert.equal((await reply).status, status);
      assert.match((await reply).error, cause);
    }

    await ann.client.call("hoard");
    assert.equal(ann.cards.length, 16000);
    await shop.crash();
    shop = await startGame(t, SHOP, ...flags);
    assert.deepEqual(await grant(shop, "order", 7), { status: 200, answer: [7] });
    const { answer } = await post(shop, { name: "top", key: null });
    assert.deepEqual(answer, [{ id: "guest:ann", score: 1 }]);
  });

  test("a request token needs an admin token beside it", async (t) => {
    const flags = ["--no-save", "--admin", "127.0.0.1:0", "--request-token", OUTSIDER];
    await new Program(t, SHOP, flags).failsWith(2, /needs an --admin-token/);
  });

  test("a webhook that reaches two instances four times at once grants once", async (t) => {
    const nats = await startNats(t);
    const start = (zone) => startZoneOf(t, SHOP, nats, zone, "--lease", 10, ...TOKENS);
    const a = await start("a");
    const b = await start("b");
    const deliver = async (servers, card, answer) => {
      const replies = await Promise.all(servers.map((one) => grant(one, `order-${card}`, card)));
      for (const reply of replies) assert.deepEqual(reply, { status: 200, answer });
    };
    const [ann, bob] = await Promise.all([enter(t, a, "ann"), enter(t, b, "bob")]);
    await deliver([a, b, a, b], 1, [1]);
    await deliver([b, b, b, b], 2, [1, 2]);
    await grant(a, "for bob", 3, "guest:bob");
    assert.deepEqual(await bob.client.call("give", "guest:ann"), [1, 2, 3]);
    await until("the cards", () => ann.cards.length === 3 && bob.cards.length === 0);

    await leave(ann, a);
    await deliver([a, b, a, b], 4, [1, 2, 3, 4]);
    await a.crash();
    await deliver([b], 1, [1]);
    await deliver([b], 4, [1, 2, 3, 4]);
    const { answer } = await post(b, { name: "top", key: null });
    assert.deepEqual(answer[0], { id: "guest:ann", score: 4 });
  });
}
