// The secret, the token, and the bookmark that a page leaves for the next.

import assert from "node:assert/strict";
import { test } from "node:test";
import { credentialsFor } from "../../gateway/web/lib/identity.js";
import { memoryStore, Rig, SCHEMA } from "./rig.js";

const secretFor = async (options, url = "wss://a.example/") =>
  (await credentialsFor(options, url)).secret;

test("each server gets a secret of its own, and keeps it", async () => {
  const storage = memoryStore();
  const secret = await secretFor({ storage });
  assert.match(secret, /^[0-9a-f]{64}$/);
  assert.equal(await secretFor({ storage }, "wss://A.example:443?query"), secret);
  for (const url of ["wss://b.example/", "ws://a.example/", "wss://a.example/other/"]) {
    assert.notEqual(await secretFor({ storage }, url), secret);
  }
  assert.equal(await secretFor({ storage, secret: "given" }), "given");
});

test("a secret that cannot be kept is not sent", async () => {
  const full = { ...memoryStore(), setItem: () => assert.fail("over quota") };
  for (const storage of [undefined, null, full])
    assert.equal(await secretFor({ storage }), undefined);
});

test("a token is a string, or what a function returns each time", async () => {
  let calls = 0;
  const fresh = async () => `token ${++calls}`;
  for (const [token, expected] of [
    ["fixed", "fixed"],
    [fresh, "token 1"],
    [fresh, "token 2"],
  ]) {
    assert.equal((await credentialsFor({ token }, "ws://a.example/")).token, expected);
  }
});

test("credentials that come after their connection has gone are dropped", () => {
  const rig = Rig.playing();
  const answers = [];
  rig.identify = (answer) => answers.push(answer);
  rig.reconnect();
  rig.reconnect();
  for (const [index, answer] of answers.entries()) answer({ token: index }, rig.now);
  assert.deepEqual(
    rig.sent("login").map(({ token }) => token),
    [1],
  );
});

test("no token refuses a first login, but only delays a resume", () => {
  const [first, resuming] = [new Rig({ name: "me" }), Rig.playing()];
  for (const rig of [first, resuming]) rig.identify = (answer) => answer(new Error("503"), rig.now);
  first.receive("schema", SCHEMA);
  const text = "Cannot get a login token: 503";
  assert.deepEqual(first.events.at(-1), { type: "refused", code: "token", text });
  first.run(11_000);
  assert.equal(first.session.state, "connected");

  resuming.reconnect();
  resuming.identify = Rig.prototype.identify;
  while (resuming.opens < 3) resuming.run(17);
  resuming.receive("schema", SCHEMA);
  assert.equal(resuming.sent("login")[0].resume, "token");
});

test("after a reload the player resumes with no count, and no command goes again", () => {
  const before = Rig.playing();
  before.send("say", "in flight");
  const bookmark = JSON.parse(JSON.stringify(before.session.bookmark));
  const rig = new Rig({ bookmark });
  assert.deepEqual(rig.session.bookmark, bookmark, "it lasts through a second quick reload");
  rig.receive("schema", SCHEMA);
  rig.welcome();
  assert.deepEqual(rig.frames, ['login|{"name":"me","args":[],"resume":"token"}']);
  assert.deepEqual(rig.events[1], { type: "reset", lostCommands: 1, reloaded: true });
  assert.equal(rig.session.returning, false);
});

test("there is no bookmark after a leave, and none is used for another name", () => {
  const rig = Rig.playing();
  const other = new Rig({ name: "other", bookmark: rig.session.bookmark });
  other.receive("schema", SCHEMA);
  assert.deepEqual(other.sent("login"), [{ name: "other", args: [] }]);
  rig.session.leave(rig.now);
  assert.equal(rig.session.bookmark, null);
});

test("a banned player does not come back, however persistent", () => {
  const rig = Rig.playing({ persistent: true });
  rig.receive("close", "banned", "You are banned");
  assert.equal(rig.session.state, "closed");
});
