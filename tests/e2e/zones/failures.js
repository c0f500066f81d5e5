// Zones and nats-servers are killed and paused.

import assert from "node:assert/strict";
import { test } from "node:test";
import { defer } from "../support/cleanup.js";
import { startNats, startNatsCluster, untilJoined } from "../support/nats.js";
import {
  Pilgrim,
  restartShrine,
  STARTING_GOLD,
  startShrine,
  startShrines,
} from "../support/pilgrim.js";
import { letPass, until } from "../support/wait.js";

const LONG = Boolean(process.env.FRESHET_LONG);
const LEASE_MS = 1000;
const NAMES = ["ann", "bob", "cy", "dee", "eve", "fay"];

const anyOf = (items) => items[Math.floor(Math.random() * items.length)];

/** A login may be refused while a zone or NATS is away. */
function enterAtLast(t, shrine, name) {
  return until(`${name} to get in`, async () => {
    const pilgrim = await Pilgrim.knock(t, shrine, name);
    if ((await pilgrim.answer()) === "welcome") return pilgrim;
    pilgrim.socket.close(1000);
    await letPass(100);
  });
}

async function assertGoldIsWhole(pilgrims) {
  const states = await Promise.all(pilgrims.map((pilgrim) => pilgrim.look()));
  const inShrine = await pilgrims[0].ask("audit", undefined, "shrine");
  assert(inShrine >= 0, "the shrine cannot be read");
  const total = states.reduce((sum, { gold }) => sum + gold, inShrine);
  assert.equal(total, STARTING_GOLD * pilgrims.length);
  return inShrine;
}

/** From what each process printed. One that was killed held its players until then. */
function assertOneCopyAtATime(lives) {
  const stays = lives.flatMap(({ stdout, killedAt }) => {
    const lines = stdout.split("\n").map((line) => line.split(" "));
    return lines.flatMap(([what, name, from], i) => {
      if (what !== "join") return [];
      const leave = lines.slice(i).find((line) => line[0] === "leave" && line[1] === name);
      return { name, from: Number(from), to: Number(leave?.[2] ?? killedAt ?? Infinity) };
    });
  });
  stays.sort((a, b) => a.name.localeCompare(b.name) || a.from - b.from);
  for (const [i, stay] of stays.entries()) {
    const next = stays[i + 1];
    if (next?.name === stay.name) assert(stay.to <= next.from, `${stay.name} was in two places`);
  }
  return stays.length;
}

/** Steps, gives and moves on without pause, and logs in anew whenever a zone has been killed. */
class Wanderer {
  transfers = 0;
  /** The counter is never below the first, and never above the second. */
  durable = 0;
  attempted = 0;

  constructor(t, name, world) {
    Object.assign(this, { t, name, world });
  }

  async wander() {
    while (!this.world.isOver) {
      const kills = this.world.kills;
      const pilgrim = await Pilgrim.knock(this.t, anyOf(this.world.shrines), this.name);
      const isCut = () => pilgrim.failure || this.world.kills !== kills || this.world.isOver;
      await this.#walk(pilgrim, isCut);
      this.durable = Math.max(this.durable, ...pilgrim.events("durable"));
      // Half of them leave, and half lose the connection.
      if (Math.random() < 0.5) pilgrim.socket.close(1000);
      else pilgrim.socket.terminate();
      await pilgrim.closes();
      if (pilgrim.failure) await letPass(50);
    }
  }

  check({ steps, origin }) {
    assert(steps >= this.durable, `${this.name} fell from ${this.durable} steps to ${steps}`);
    assert(steps <= this.attempted, `${this.name} has ${steps} of ${this.attempted} steps`);
    // What a transfer brought, its zone has read from the store.
    if (origin) this.durable = steps;
  }

  async #walk(pilgrim, isCut) {
    const gets = async (...ops) => {
      const before = pilgrim.events(...ops).length;
      await until(`${this.name} to get ${ops}`, () => isCut() || pilgrim.events(...ops)[before]);
      return pilgrim.events(...ops)[before];
    };
    await until(`${this.name} to get in`, () => isCut() || pilgrim.state);
    while (!isCut()) {
      this.check(pilgrim.state);
      this.attempted += 2;
      pilgrim.order("give");
      pilgrim.order("step");
      // A player who was only away may still have a transfer open, which drops these orders.
      const outcome = await gets("durable", "joined");
      if (typeof outcome !== "number") continue;
      this.durable = Math.max(this.durable, outcome);
      pilgrim.order("give");
      const from = pilgrim.state.instance;
      pilgrim.order("go", { zone: anyOf(["a", "b", "c"].filter((zone) => zone !== from)) });
      if (!Array.isArray(await gets("joined", "stayed"))) return;
      this.transfers++;
    }
  }
}

async function restartNode(cluster, node) {
  await node.crash();
  await letPass(Math.random() * 5000);
  await node.start();
  await cluster.untilSettled(cluster.nodes);
}

async function outlastKills(t, nats) {
  const world = { shrines: await startShrines(t, nats, "a", "b", "c"), kills: 0, isOver: false };
  const lives = [...world.shrines];
  defer(t, () => (world.isOver = true));
  // A claim is durable only after a write, and gold that was never saved may be given again.
  for (const name of NAMES) {
    const pilgrim = await Pilgrim.enter(t, anyOf(world.shrines), name);
    await pilgrim.step();
    await pilgrim.leave();
  }

  const wanderers = NAMES.map((name) => new Wanderer(t, name, world));
  for (const wanderer of wanderers) wanderer.durable = wanderer.attempted = 1;
  const transfers = () => wanderers.reduce((sum, wanderer) => sum + wanderer.transfers, 0);
  const killZones = async () => {
    while (transfers() < (LONG ? 1000 : 40) && !world.isOver) {
      const next = transfers() + 1 + Math.random() * 30;
      await until("more transfers", () => transfers() >= next || world.isOver);
      await letPass(Math.random() * 50);
      const index = anyOf([0, 1, 2]);
      const victim = world.shrines[index];
      victim.killedAt = process.hrtime.bigint();
      await victim.crash();
      world.shrines[index] = await restartShrine(t, nats, victim);
      lives.push(world.shrines[index]);
      world.kills++;
      if (nats.nodes && world.kills % 10 === 0) await restartNode(nats, anyOf(nats.nodes));
    }
    world.isOver = true;
  };
  await Promise.all([killZones(), ...wanderers.map((wanderer) => wanderer.wander())]);

  // Leaving first ends whatever those who were only away still had under way.
  const enterAll = () => Promise.all(NAMES.map((name) => enterAtLast(t, world.shrines[0], name)));
  for (const pilgrim of await enterAll()) {
    pilgrim.socket.close(1000);
    await pilgrim.closes();
  }
  const pilgrims = await enterAll();
  for (const [i, pilgrim] of pilgrims.entries()) wanderers[i].check(await pilgrim.look());
  const gifts = await assertGoldIsWhole(pilgrims);
  const stays = assertOneCopyAtATime(lives);
  assert(gifts > 0 && stays > transfers());
  t.diagnostic(`${transfers()} transfers and ${gifts} gifts through ${world.kills} kills`);
}

async function outlastOutage(t, stop, restore) {
  const nats = await startNats(t);
  const [a, b] = await startShrines(t, nats, "a", "b");
  const [ann, bob] = [await Pilgrim.enter(t, a, "ann"), await Pilgrim.enter(t, a, "bob")];
  await Promise.all([ann.step(), bob.step()]);
  await stop(nats);

  for (const pilgrim of [ann, bob]) pilgrim.order("step");
  assert.equal((await ann.look()).steps, 2);
  await bob.leave();
  assert.equal(await ann.go({ zone: "b" }), "down");
  const [code, text] = await (await Pilgrim.knock(t, b, "cy")).receives("refused");
  assert.equal(code, "storage");
  assert.match(text, /Try again later/);
  await until("ill health", async () => (await a.admin.request("GET", "/health")).status === 503);
  await letPass(2 * LEASE_MS);
  assert.deepEqual(ann.events("durable"), [1]);

  await restore(nats);
  // An outage is nobody's silence, so this must not take ann from a.
  const twin = await until("an answer from the cluster", async () => {
    const answer = await (await Pilgrim.knock(t, b, "ann")).answer();
    return answer !== "storage" && answer;
  });
  assert.equal(twin, "name");
  await until("the waiting commit", () => ann.events("durable").includes(2));
  await untilJoined([a, b]);
  assert.equal(await ann.go({ zone: "b" }), "b");
  assert.equal(ann.state.steps, 3);
  assert.equal((await Pilgrim.enter(t, b, "bob")).state.steps, 2);
}

export function testFailures() {
  test("on three nodes, killing one loses nothing", async (t) => {
    const cluster = await startNatsCluster(t, 3);
    const [a, b] = await startShrines(t, cluster, "a", "b");
    const pilgrims = await Promise.all(NAMES.map((name) => Pilgrim.enter(t, a, name)));
    const victims = LONG ? cluster.nodes : [await cluster.leaderOf("freshet-pilgrim-journal")];
    const steps = NAMES.map(() => 0);
    const busy = async (pilgrim, i) => {
      pilgrim.order("give");
      assert.equal(await pilgrim.step(), ++steps[i]);
    };
    for (const victim of victims) {
      await Promise.all(pilgrims.map(busy));
      const during = Promise.all(pilgrims.map(busy));
      await victim.crash();
      await during;
      await Promise.all(pilgrims.map(busy));
      await cluster.untilSettled(cluster.nodes.filter((node) => node !== victim));
      for (const [i, pilgrim] of pilgrims.entries()) {
        const zone = pilgrim.state.instance === "a" ? "b" : "a";
        await until("a transfer", async () => (await pilgrim.go({ zone })) === zone);
        assert.equal(pilgrim.state.steps, ++steps[i]);
      }
      if (LONG) await victim.start().then(() => cluster.untilSettled(cluster.nodes));
    }

    // What is left after the zones die is what NATS has kept.
    await Promise.all(pilgrims.map(busy));
    await Promise.all(pilgrims.map((pilgrim) => pilgrim.ask("audit", undefined, "shrine")));
    await Promise.all([a.crash(), b.crash()]);
    const fresh = await startShrine(t, cluster, "c");
    const back = await Promise.all(NAMES.map((name) => enterAtLast(t, fresh, name)));
    assert.deepEqual(
      back.map(({ state }) => state.steps),
      steps,
    );
    assert((await assertGoldIsWhole(back)) > 0);
  });

  test("zones killed during transfers lose and duplicate nothing", async (t) =>
    outlastKills(t, await startNats(t)));

  test("nor do they on three nodes, which are killed too", { skip: !LONG }, async (t) =>
    outlastKills(t, await startNatsCluster(t, 3)),
  );

  test("a zone that is paused past its lease cannot overwrite newer state", async (t) => {
    const nats = await startNats(t);
    // A login to another zone would wait for this one about as long as the paused link lasts.
    const [a, b] = await startShrines(t, nats, "a", ["b", "--zone", "a"]);
    const stale = await Pilgrim.enter(t, a, "ann");
    await stale.step();
    defer(t, () => a.child.kill("SIGCONT"));
    a.child.kill("SIGSTOP");
    stale.order("step");
    stale.order("give");

    const ann = await Pilgrim.enter(t, b, "ann");
    assert.deepEqual([ann.state.instance, ann.state.steps], ["b", 1]);
    for (let i = 0; i < 5; i++) await ann.step();
    await ann.leave();
    a.child.kill("SIGCONT");
    assert.equal(await a.exit(), 1);
    assert.match(a.stderr, /silent past its lease/);
    assert.deepEqual(stale.events("durable"), [1]);
    assert.equal((await stale.receives("close"))[0], "stopping");

    const again = await Pilgrim.enter(t, b, "ann");
    assert.equal(again.state.steps, 6);
    assert.equal(await assertGoldIsWhole([again]), 0);
  });

  test("a paused zone whose characters nobody wanted plays on", async (t) => {
    const nats = await startNats(t);
    const [a, b] = await startShrines(t, nats, "a", "b");
    const [ann, bob] = [await Pilgrim.enter(t, a, "ann"), await Pilgrim.enter(t, b, "bob")];
    defer(t, () => a.child.kill("SIGCONT"));
    a.child.kill("SIGSTOP");
    assert.equal(await bob.go({ zone: "a" }), "down");
    await untilJoined([b]);
    a.child.kill("SIGCONT");
    assert.equal(await ann.step(), 1);
    await untilJoined([a, b]);
    assert.equal(await bob.go({ zone: "a" }), "a");
  });

  test("with NATS down players play on, and all recovers when it returns", (t) =>
    outlastOutage(
      t,
      (nats) => nats.crash(),
      (nats) => nats.start(),
    ));

  test("a player who is between two zones waits for NATS", async (t) => {
    const nats = await startNats(t);
    const [a, b] = await startShrines(t, nats, ["a", "--lease", 10], ["b", "--lease", 10]);
    const ann = await Pilgrim.enter(t, a, "ann");
    ann.onTheWay = () => nats.crash();
    const arrival = ann.go({ zone: "b" });
    await until("the target to fail", () => b.stderr.includes("cannot read 'guest:ann'"));
    await nats.start();
    assert.equal(await arrival, "b");
    assert.equal(ann.state.steps, 1);
  });

  // What the zones gave up on is then stored after all.
  test("the same holds when NATS hangs", (t) =>
    outlastOutage(
      t,
      (nats) => nats.pause(),
      (nats) => nats.proceed(),
    ));
}
