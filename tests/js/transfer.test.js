import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig } from "./rig.js";

function transfer(rig, keys) {
  rig.receive("transfer", { zone: "east", ticket: null, commands: 0, ...keys });
  rig.frames.length = 0;
  if (rig.session.state !== "closed") rig.receive("schema", rig.schema);
}

test("the commands that the old zone did not process go to the new one", () => {
  const rig = Rig.playing();
  rig.send("say", "one");
  rig.send("say", "two");
  transfer(rig, { ticket: "t1", commands: 1 });
  assert.equal(rig.session.state, "transferring");
  assert.equal(rig.session.stats.synced, false);
  assert.equal(rig.send("say", "three"), "ok");
  assert.deepEqual(rig.frames.splice(0), ['login|{"name":"me","args":[],"ticket":"t1"}']);

  rig.welcome({ zone: "east", transferred: true });
  assert.deepEqual(rig.sent("say"), ["two", "three"]);
  assert.deepEqual(rig.heard(), ["transfer", "connected", "welcome", "leave", "world"]);
  assert.equal(rig.session.player.zone, "east");
  assert.deepEqual(rig.closes, []);

  rig.sync([], { sequence: 0, echo: [1, 0, 0] });
  assert.equal(rig.session.stats.unconfirmedCommands, 1);
  assert.equal(rig.session.stats.synced, true);
});

test("commands and input keep their members' names in a zone of another release", () => {
  const rig = Rig.playing();
  rig.hold({ x: 1 });
  rig.send("set-dst", { x: 1, y: 7 });
  const reordered = (field) => ({ ...field, members: [...field.members].reverse() });
  const { commands, input } = rig.schema;
  rig.schema = { ...rig.schema, commands: [reordered(commands[0])], input: reordered(input) };
  transfer(rig, { ticket: "t1" });
  rig.frames.length = 0;
  rig.welcome({ transferred: true });
  assert.deepEqual(rig.frames, ['set-dst|{"x":1,"y":7}', "input|[1,1,[0,1]]"]);
});

test("a ticket that is not honoured is a reset", () => {
  const rig = Rig.playing();
  rig.send("say", "one");
  transfer(rig, { ticket: "t1" });
  rig.welcome();
  assert.deepEqual(rig.sent("say"), []);
  assert(rig.heard().includes("reset"));
});

test("the ticket outlasts a break and a redirect, and is then forgotten", () => {
  const rig = Rig.playing();
  transfer(rig, { ticket: "t1" });
  rig.reconnect();
  transfer(rig);
  assert.equal(rig.session.state, "reconnecting");
  assert.equal(rig.sent("login")[0].ticket, "t1");
  rig.welcome({ resume: "new", transferred: true });
  rig.reconnect();
  assert.deepEqual(rig.sent("login"), [
    { name: "me", args: [], resume: "new", events: 0, rejected: 0 },
  ]);
});

test("a redirect repeats the login, and a refusal there is final", () => {
  const rig = new Rig({ name: "me" });
  let tokens = 0;
  rig.identify = (answer) => answer({ token: `jwt${++tokens}` }, rig.now);
  rig.receive("schema", rig.schema);
  const first = rig.sent("login");
  transfer(rig);
  assert.deepEqual(rig.sent("login"), first);
  rig.receive("refused", "name", "Taken");
  assert.equal(rig.heard().at(-1), "refused");
  assert.equal(rig.session.state, "connected");
});

test("a loop of redirects ends, but a player may travel any number of times", () => {
  const rig = Rig.playing();
  for (let i = 0; i < 20; i++) {
    transfer(rig, { ticket: "t1" });
    rig.welcome({ transferred: true });
  }
  for (let i = 0; i < 8; i++) transfer(rig);
  assert.equal(rig.session.state, "transferring");
  transfer(rig);
  assert.equal(rig.session.state, "closed");
  assert.match(rig.events.at(-1).text, /more than 8 transfers in a row/);
});

for (const moment of ["before", "during"]) {
  test(`leaving ${moment} a transfer still delivers the last command`, () => {
    const rig = Rig.playing();
    rig.send("say", "bye");
    if (moment === "before") rig.session.leave(rig.now);
    transfer(rig, { ticket: "t1" });
    rig.session.leave(rig.now);
    rig.welcome({ transferred: true });
    assert.deepEqual(rig.frames.slice(1), ['say|"bye"', "leave|"]);
  });
}
