// What the stock page decides without a document.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig } from "./rig.js";

globalThis.matchMedia = () => ({ matches: false });
const { linkStateOf } = await import("../../gateway/web/page/connection.js");
const { drawToken, tokenLookOf } = await import("../../gateway/web/page/figures.js");

test("a dead link is stale within 2 s, and a quiet one never", () => {
  const rig = Rig.playing();
  for (let second = 0; second < 20; second++) {
    rig.run(1000, () => assert.equal(linkStateOf(rig.session), "playing"));
    rig.sync();
  }
  rig.run(1900);
  assert.equal(linkStateOf(rig.session), "stale");
});

test("a thing that lies still is a coin, and only one that moves has an arrow", () => {
  function hasCorners(pose) {
    const calls = [];
    const context = new Proxy({}, { get: (_, name) => () => calls.push(name) });
    drawToken(context, tokenLookOf("coin"), pose);
    return calls.includes("lineTo");
  }
  assert.equal(hasCorners({ facingRadians: 0, speed: 0 }), false);
  assert.equal(hasCorners({ facingRadians: 0, speed: 100 }), true);
});
