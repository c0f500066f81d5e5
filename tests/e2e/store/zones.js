// Zones that disagree, refuse or restart.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startNats, untilJoined } from "../support/nats.js";
import {
  Pilgrim,
  restartShrine,
  STARTING_GOLD,
  startShrine,
  startShrines,
} from "../support/pilgrim.js";
import { letPass, until } from "../support/wait.js";

const promise = (pilgrim) => pilgrim.ask("promise", undefined, "shrine");
const redeem = (pilgrim) => pilgrim.ask("redeem", undefined, "offered");

export function testZones() {
  test("of two zones that read a key and put it later, the second fails whole", async (t) => {
    const [a, b] = await startShrines(
      t,
      await startNats(t),
      ["a", "--lease", 10],
      ["b", "--lease", 10],
    );
    const both = [await Pilgrim.enter(t, a, "ann"), await Pilgrim.enter(t, b, "bob")];
    for (const [first, second] of [both, [...both].reverse()]) {
      for (const pilgrim of both) await promise(pilgrim);
      assert.deepEqual([await redeem(first), await redeem(second)], [true, false]);
    }
    assert.match(b.stderr, /another zone has changed 'shrine'/);

    let offered = 2;
    for (let i = 0; i < 5; i++) {
      await Promise.all(both.map(promise));
      const winners = (await Promise.all(both.map(redeem))).filter(Boolean).length;
      assert(winners <= 1);
      offered += winners;
    }
    assert.equal(await promise(both[0]), offered);
    const [ann, bob] = await Promise.all(both.map((pilgrim) => pilgrim.look()));
    assert.equal(ann.gold + bob.gold + offered, 2 * STARTING_GOLD);
  });

  test("a stop waits for NATS, so that on_stop can put a key that was read", async (t) => {
    const nats = await startNats(t);
    const a = await startShrine(t, nats, "a", "--faithful");
    await promise(await Pilgrim.enter(t, a, "ann"));
    await nats.crash();
    await until("the complaint", () => a.stderr.includes("cannot save"));
    a.child.kill("SIGTERM");
    await until("the warning", () => a.stderr.includes("second SIGINT or SIGTERM"));
    await nats.start();
    assert.equal(await a.exit(), 0);
    assert.equal(await promise(await Pilgrim.enter(t, await startShrine(t, nats, "a"), "ann")), 1);
  });

  test("a player whom the target's game refuses is back where they stood", async (t) => {
    const [a1] = await startShrines(t, await startNats(t), "a1", "a2", ["b", "--closed"]);
    for (const [name, proof] of [["ann"], ["unsaved", {}]]) {
      const pilgrim = await Pilgrim.enter(t, a1, name, proof);
      await pilgrim.go({ instance: "a2", x: 30 });
      assert.equal(await pilgrim.go({ zone: "b", x: 70 }), "a2");
      const { x, steps, origin } = pilgrim.state;
      assert.deepEqual({ x, steps, origin }, { x: 30, steps: 2, origin: "b" });
    }
  });

  test("so is one whom it kicks in on_login", async (t) => {
    const [a] = await startShrines(t, await startNats(t), "a", ["b", "--guarded"]);
    assert.equal(await (await Pilgrim.enter(t, a, "ann")).go({ zone: "b" }), "a");
  });

  test("so is one who lost the connection on the way, and logs in anew", async (t) => {
    const [a] = await startShrines(t, await startNats(t), "a", ["b", "--closed"]);
    const lost = await Pilgrim.enter(t, a, "ann");
    lost.onTheWay = () => new Promise(() => lost.socket.terminate());
    lost.order("go", { zone: "b", x: 70 });
    await lost.closes();
    const { instance, x, steps } = (await Pilgrim.enter(t, a, "ann")).state;
    assert.deepEqual({ instance, x, steps }, { instance: "a", x: 0, steps: 1 });
  });

  test("a login waits for its zone to restart, though not for ever", async (t) => {
    const nats = await startNats(t);
    const [a, b] = await startShrines(t, nats, "a", "b");
    for (const name of ["ann", "bob"]) {
      const pilgrim = await Pilgrim.enter(t, a, name);
      await pilgrim.go({ zone: "b", x: 70 });
      await pilgrim.leave();
    }
    await b.stop();
    await untilJoined([a]);
    const ann = await Pilgrim.knock(t, a, "ann");
    await letPass(500);
    const again = await restartShrine(t, nats, b);
    assert.equal(await ann.answer(), "welcome");
    assert.deepEqual([ann.state.instance, ann.state.x], ["b", 70]);

    await again.stop();
    assert.equal((await Pilgrim.enter(t, a, "bob")).state.instance, "a");
  });

  test("zones see each other after the lease has been lengthened", async (t) => {
    const nats = await startNats(t);
    await (await startShrine(t, nats, "a", "--lease", 0.5)).stop();
    const a = await startShrine(t, nats, "a", "--lease", 600);
    await letPass(1000);
    const b = await startShrine(t, nats, "b", "--lease", 600);
    await until(
      "b to see a",
      async () => (await b.admin.metrics()).get("freshet_cluster_instances") === 2,
    );
    await untilJoined([a, b]);
  });
}
