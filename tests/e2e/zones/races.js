// Zones that want one key at the same moment. Three nodes matter, because there Debian's
// nats-server lets two puts with the same revision both succeed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startNats, startNatsCluster } from "../support/nats.js";
import { Pilgrim, startShrines } from "../support/pilgrim.js";

const ROUNDS = process.env.FRESHET_LONG ? 50 : 3;
const ACCOUNTS_AT_ONCE = 8;

/** Resolves with the step count of the one who stays. */
async function raceToLogIn(t, shrines, name, proof) {
  const rivals = await Promise.all(shrines.map((at) => Pilgrim.knock(t, at, name, proof)));
  const answers = await Promise.all(rivals.map((rival) => rival.answer()));
  assert.deepEqual([...answers].sort(), ["name", "welcome"]);
  const lists = await Promise.all(shrines.map(({ admin }) => admin.get("/players")));
  assert.equal(lists.flat().filter((player) => player.name === name).length, 1);
  const winner = rivals[answers.indexOf("welcome")];
  const steps = await winner.step();
  await winner.leave();
  return steps;
}

async function raceLogins(t, shrines) {
  for (let round = 1; round <= ROUNDS; round++) {
    const known = Array.from({ length: ACCOUNTS_AT_ONCE }, (_, i) => `known-${i}`);
    const steps = await Promise.all([
      raceToLogIn(t, shrines, `new-${round}`),
      raceToLogIn(t, shrines, "unsaved", {}),
      ...known.map((name) => raceToLogIn(t, shrines, name)),
    ]);
    assert.deepEqual(steps, [1, 1, ...known.map(() => round)]);
  }
}

async function raceForKey(t, shrines) {
  const pilgrims = await Promise.all(shrines.map((at) => Pilgrim.enter(t, at, `of-${at.name}`)));
  const gifts = 8 * ROUNDS;
  for (let i = 0; i < gifts; i++) {
    const offered = await Promise.all(pilgrims.map((one) => one.ask("give", undefined, "offered")));
    assert(offered.every(Boolean));
  }
  for (const pilgrim of pilgrims)
    assert.equal(await pilgrim.ask("audit", undefined, "shrine"), pilgrims.length * gifts);
}

export function testRaces() {
  const starts = { "one node": startNats, "three nodes": (t) => startNatsCluster(t, 3) };
  for (const [size, start] of Object.entries(starts)) {
    test(`on ${size}, one of two simultaneous logins stays, and no change to a key is lost`, async (t) => {
      const nats = await start(t);
      const shrines = await startShrines(t, nats, "a1", "a2");
      await Promise.all([raceLogins(t, shrines), raceForKey(t, shrines)]);
      if (!nats.nodes || !process.env.FRESHET_LONG) return;
      // A race that was lost too late makes a node's copy differ after a crash.
      for (const shrine of shrines) await shrine.stop();
      await nats.nodes[0].crash();
      await nats.nodes[0].start();
      await nats.untilAlike();
    });
  }
}
