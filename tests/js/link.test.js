// What a page can know of its link.

import assert from "node:assert/strict";
import { test } from "node:test";
import { probePacket, syncPacket } from "./packets.js";
import { assertNear, Rig, SCHEMA } from "./rig.js";

test("silence is counted from the last message, while one is owed", () => {
  const rig = Rig.playing();
  rig.run(1700);
  assertNear(rig.session.stats.silentMs, 1700, 1);
  rig.sync();
  assert.equal(rig.session.stats.silentMs, 0);

  const idle = new Rig();
  idle.receive("schema", SCHEMA);
  idle.run(5000);
  assert.equal(idle.session.stats.silentMs, 0);
});

test("state that is held up counts as a stall, once", () => {
  const rig = Rig.playing();
  rig.run(1000);
  rig.sync();
  assert.equal(rig.session.stats.stalledMs, 0, "a quiet world is no stall");

  const ticks = [];
  rig.run(300, () => ticks.push(rig.tick));
  for (const tick of ticks) rig.sync([], { tick });
  rig.run(300, () => rig.sync());
  assertNear(rig.session.stats.stalledMs, 283, 1);
});

test("a busy page is not a stalled link", () => {
  const rig = Rig.playing();
  rig.session.receive(syncPacket(SCHEMA, [2, 1, rig.tick + 1, []]), rig.now + 500, 490);
  assert.equal(rig.session.stats.stalledMs, 0);
});

test("a probe is acknowledged even before the schema", () => {
  const rig = new Rig();
  rig.session.receive(probePacket(7), rig.now);
  assert.match(rig.frames.at(-1), /^ack\|\[7,0,/);
  assert.equal(rig.session.stats.synced, false);
});

test("a server with an impossible tick rate is refused", () => {
  const rig = new Rig();
  rig.receive("schema", { ...SCHEMA, tick_rate: 0 });
  assert.match(rig.events.at(-1).text, /no game has 0 ticks a second/);
});
