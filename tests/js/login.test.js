import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, SCHEMA } from "./rig.js";

const [TEAM, SKIN] = ["team", "skin"].map((name) => ({ name, type: "int" }));
const KEY = { name: "key", type: "bytes", optional: true };
const OLD = { ...SCHEMA, join: { members: [TEAM, SKIN, KEY] } };
const REORDERED = { ...SCHEMA, join: { members: [KEY, SKIN, TEAM] } };

function argsAfterReload(before) {
  const rig = new Rig({ bookmark: JSON.parse(JSON.stringify(before.session.bookmark)) });
  rig.receive("schema", REORDERED);
  return rig.sent("login")[0].args;
}

function argsAfterRestart(rig) {
  rig.schema = REORDERED;
  rig.reconnect();
  return rig.sent("login")[0].args;
}

test("join arguments keep their names when the schema is reordered", () => {
  const key = Uint8Array.of(0, 255);
  for (const join of [{ team: 1, skin: 7, key }, [1, 7, key]]) {
    const rig = Rig.playing({ schema: OLD, join });
    assert.deepEqual(argsAfterReload(rig), ["AP8=", 7, 1]);
    assert.deepEqual(argsAfterRestart(rig), ["AP8=", 7, 1]);
  }
});

test("join arguments can be replaced for later logins", () => {
  const rig = Rig.playing({ schema: OLD, join: { team: 1, skin: 7 } });
  rig.session.join = { team: 2, skin: 8 };
  assert.throws(() => (rig.session.join = { team: "red" }), /join\.team/);
  assert.deepEqual(rig.frames, []);
  assert.deepEqual(argsAfterReload(rig), ["", 8, 2]);
  assert.deepEqual(argsAfterRestart(rig), ["", 8, 2]);
});

test("a resume names the last rejection, and a new player starts from none", () => {
  const rig = Rig.playing();
  rig.receive("error", 4, "Not enough gold", 2);
  rig.receive("error", 0, "Not a rejection");
  rig.reconnect();
  assert.equal(rig.sent("login")[0].rejected, 2);
  rig.welcome();
  rig.reconnect();
  assert.equal(rig.sent("login")[0].rejected, 0);
});

test("each welcome says whether the player is saved", () => {
  const rig = Rig.playing();
  assert.equal(rig.session.player.saved, false);
  rig.reconnect();
  rig.welcome({ saved: true });
  assert.equal(rig.session.player.saved, true);
});
