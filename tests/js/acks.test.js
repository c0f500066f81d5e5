import assert from "node:assert/strict";
import { test } from "node:test";
import { PageStalls } from "../../gateway/web/lib/page-stalls.js";
import { Acks } from "../../gateway/web/lib/session/acks.js";
import { enter, Rig, rest, SCHEMA } from "./rig.js";

test("earlier bits follow gaps of any width across the wrap", () => {
  const acks = new Acks();
  const after = (sequence) => acks.accept(sequence, 0) && acks.earlierBits;
  assert.equal(after(65534), 0);
  assert.equal(after(65535), 0b1);
  assert.equal(after(1), 0b110);
  assert.equal(after(33), 2 ** 31);
  assert.equal(after(66), 0);
});

test("an old or repeated packet is neither applied nor acknowledged", () => {
  const rig = Rig.playing();
  rig.sync([], { sequence: 10 });
  rig.sync([enter(5, 7, rest(0, 0))], { sequence: 9 });
  rig.sync([enter(5, 7, rest(0, 0))], { sequence: 10 });
  rig.run(200);
  assert.deepEqual(rig.heard(), []);
  assert.deepEqual(rig.sent("ack")[0].slice(0, 2), [10, 1 << 8]);
});

test("70,000 packets pass unnoticed, acknowledged every 16", () => {
  const rig = Rig.playing();
  for (let i = 0; i < 70_000; i++) rig.sync();
  rig.sync([enter(5, 7, rest(0, 0))]);
  assert.deepEqual(rig.heard(), ["enter"]);
  assert.equal(rig.sent("ack").length, 70_000 / 16);
});

test("an ack waits 100 ms, says how long it was held, and is not repeated", () => {
  const rig = Rig.playing({ now: 65536 });
  rig.now += 30;
  rig.sync();
  assert.deepEqual(rig.sent("ack"), []);
  rig.now += 70;
  rig.session.poll(rig.now);
  rig.run(1000);
  assert.deepEqual(rig.sent("ack"), [[2, 1, 70, 30, 0, 0]]);
});

test("five minutes without a timer: acks flow and the connection lives", () => {
  const rig = Rig.playing();
  for (let i = 0; i < 6000; i++) {
    rig.now += 50;
    rig.sync();
  }
  assert.equal(rig.sent("ack").length, 3000);
  rig.run(100);
  assert.equal(rig.session.state, "playing");
});

test("an event alone is acknowledged, but not before the first packet", () => {
  const rig = new Rig({ name: "me" });
  rig.receive("schema", SCHEMA);
  rig.welcome();
  rig.receive("event", 1, "say", "a");
  rig.run(200);
  assert.deepEqual(rig.sent("ack"), []);

  rig.sync();
  rig.run(200);
  rig.receive("event", 2, "say", "b");
  assert.deepEqual(
    rig.sent("ack").map((ack) => ack[5]),
    [1, 2],
  );
});

test("the backlog of a stall is reported as blind time, and later packets are not", () => {
  const stalls = new PageStalls(0);
  assert.deepEqual(
    [16, 32, 1032, 1040, 1060, 1090].map((now) => stalls.blindMs(now)),
    [0, 0, 1000, 1008, 1028, 0],
  );
  const acks = new Acks();
  acks.accept(1, 1040, 1008);
  assert.equal(acks.take(0, 1040)[4], 1008);
});

test("acks thin out as far as the server allows, within bounds", () => {
  const acksIn6s = (intervalMs) => {
    const rig = Rig.playing();
    rig.sync([], { status: [1, 20, 0, 8000, intervalMs] });
    for (let i = 0; i < 120; i++) {
      rig.sync();
      rig.run(50);
    }
    return rig.sent("ack").length;
  };
  assert.ok(Math.abs(acksIn6s(300) - 20) <= 2);
  assert.equal(acksIn6s(1), acksIn6s(100));
  assert.equal(acksIn6s(60_000), acksIn6s(400));
});
