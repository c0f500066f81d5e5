import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, SCHEMA } from "./rig.js";

/** Runs until the client opens a socket, and refuses it. Returns how long that took. */
function failNextAttempt(rig) {
  const { opens, now } = rig;
  while (rig.opens === opens) rig.run(17);
  rig.session.disconnected(rig.now);
  return rig.now - now;
}

test("a resume sends the token, the count of events and what the server missed", () => {
  const rig = Rig.playing();
  for (const text of ["a", "b", "c"]) rig.send("say", text);
  rig.sync([], { echo: [1, 0, 0] });
  rig.receive("event", 1, "say", "a");
  rig.frames.length = 0;

  rig.reconnect();
  assert.deepEqual(rig.closes, [false]);
  assert.equal(rig.session.state, "reconnecting");
  assert.equal(rig.send("say", "d"), "ok");
  assert.deepEqual(rig.frames.splice(0), [
    'login|{"name":"me","args":[],"resume":"token","events":1,"rejected":0}',
  ]);

  rig.welcome({ resumed: true, commands: 2 });
  assert.deepEqual(rig.sent("say"), ["c", "d"]);
  assert.deepEqual(rig.heard(), [
    "message",
    "reconnecting",
    "connected",
    "welcome",
    "leave",
    "world",
  ]);
});

test("a blob survives a resume", () => {
  const rig = Rig.playing();
  rig.receive("blob", "map", 4, 0, btoa("ab"));
  rig.reconnect();
  assert.equal(rig.sent("login")[0].events, 1);
  rig.welcome({ resumed: true });
  rig.receive("blob", "map", 4, 2, btoa("cd"));
  const bytes = new TextEncoder().encode("abcd");
  assert.deepEqual(rig.events.at(-1), { type: "blob", name: "map", bytes });
});

test("a restarted server means a reset, with every count and the clock anew", () => {
  const rig = Rig.playing({ firstTick: 900_000 });
  rig.send("say", "lost");
  rig.receive("event", 1, "say", "a");
  rig.reconnect();
  rig.frames.length = 0;
  rig.sync([], { sequence: 0, epoch: 0, tick: 50 });
  rig.welcome();
  rig.sync([], { tick: 50 });
  rig.run(200);
  assert.deepEqual(
    rig.events.find(({ type }) => type === "reset"),
    { type: "reset", lostCommands: 1, reloaded: false },
  );
  assert.ok(rig.frames.every((frame) => /^ack\|.*,0]$/.test(frame)));
  assert.equal(Math.round(rig.session.scene.view.renderTick), 56);
});

test("ten seconds of silence lose the connection", () => {
  const rig = Rig.playing();
  rig.run(9900);
  assert.equal(rig.session.state, "playing");
  rig.run(200);
  assert.equal(rig.events[0].code, "lost");
});

test("silence is fine until something is asked for", () => {
  const rig = new Rig();
  rig.receive("schema", SCHEMA);
  rig.run(30_000);
  assert.equal(rig.session.state, "connected");
});

test("a frozen tab gets a fresh period", () => {
  const rig = Rig.playing();
  rig.now += 60_000;
  rig.run(9900);
  assert.equal(rig.session.state, "playing");
  rig.run(200);
  assert.equal(rig.session.state, "reconnecting");
});

test("a server that was never there is reported at once", () => {
  const rig = new Rig({ name: "me" });
  rig.session.disconnected(rig.now);
  assert.deepEqual([rig.session.state, rig.events[0].code], ["closed", "unreachable"]);
});

test("attempts back off, and end after a minute", () => {
  const rig = Rig.playing();
  rig.session.disconnected(rig.now);
  const delays = [];
  while (rig.session.state !== "closed") delays.push(Math.round(failNextAttempt(rig) / 250) * 250);
  assert.deepEqual(delays.slice(0, 7), [250, 500, 1000, 2000, 2000, 2000, 2000]);
  assert.ok(rig.now > 60_000 && rig.now < 66_000);
});

test("a persistent client outlasts a stopped server", () => {
  const rig = Rig.playing({ persistent: true });
  rig.receive("close", "stopping", "The server is stopping");
  while (rig.now < 300_000) failNextAttempt(rig);
  assert.equal(rig.session.state, "reconnecting");

  const ordinary = Rig.playing();
  ordinary.receive("close", "stopping", "The server is stopping");
  assert.equal(ordinary.session.state, "closed");
});

for (const code of ["kicked", "replaced", "version"]) {
  test(`not even a persistent client comes back after "${code}"`, () => {
    const rig = Rig.playing({ persistent: true });
    rig.receive("close", code, "Why");
    rig.run(20_000);
    assert.deepEqual(rig.events, [{ type: "closed", code, text: "Why" }]);
    assert.equal(rig.opens, 1);
  });
}

test("a first login that is refused waits for another name", () => {
  const rig = new Rig({ name: "me", watch: true });
  rig.receive("schema", SCHEMA);
  rig.receive("refused", "name", "Taken");
  rig.run(5000);
  assert.equal(rig.session.login(null, undefined, rig.now), "ok");
  assert.deepEqual(rig.heard(), ["connected", "refused"]);
  assert.deepEqual(rig.frames.slice(1), ["watch|", 'login|{"name":null,"args":[]}']);
});

test("join arguments that do not fit are refused without asking", () => {
  const rig = new Rig({ name: "me", join: { room: 5 } });
  rig.receive("schema", { ...SCHEMA, join: { members: [{ name: "room", type: "string" }] } });
  assert.deepEqual(rig.events[1], {
    type: "refused",
    code: "args",
    text: "join.room must be a string",
  });
  assert.deepEqual(rig.frames, []);
});

test("our own name, still online after a break, is asked for again for a minute", () => {
  const rig = Rig.playing();
  rig.reconnect();
  let attempts = 0;
  while (rig.session.state === "reconnecting") {
    if (rig.sent("login").length > 0) {
      attempts++;
      rig.receive("refused", "name", "Taken");
    }
    rig.run(100);
  }
  assert.ok(attempts > 10 && attempts < 20 && rig.now > 60_000);
  assert.deepEqual(rig.heard().slice(-2), ["reset", "refused"]);
});

test("leaving waits for the server, and never reconnects", () => {
  const rig = Rig.playing({ persistent: true });
  rig.send("say", "bye");
  rig.session.leave(rig.now);
  assert.equal(rig.send("say", "more"), "offline");
  assert.deepEqual(rig.frames, ['say|"bye"', "leave|"]);
  rig.session.disconnected(rig.now);
  assert.deepEqual(rig.heard(), ["closed"]);
});

test("a message that cannot be read ends the connection with a reason", () => {
  const rig = Rig.playing();
  rig.session.receive("{", rig.now);
  assert.deepEqual([rig.session.state, rig.events[0].code], ["closed", "protocol"]);
});
