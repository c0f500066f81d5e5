// A game that asks too much of the store hurts only itself.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { scratchFolder } from "../support/folder.js";
import { Pilgrim, startLoneShrine } from "../support/pilgrim.js";
import { until } from "../support/wait.js";

export function testLimits() {
  test("65,536 reads of the game's refuse no login", async (t) => {
    const shrine = await startLoneShrine(t, "--data", scratchFolder(t));
    const ann = await Pilgrim.enter(t, shrine, "ann");
    assert.equal(await ann.ask("pray", undefined, "counted"), 65536);
    await Pilgrim.enter(t, shrine, "bob");
    await ann.leave();
  });

  test("nor do 100 values of 1 MB that cannot be written yet", async (t) => {
    const shrine = await startLoneShrine(t, "--data", scratchFolder(t));
    const ann = await Pilgrim.enter(t, shrine, "ann");
    await ann.step();
    execFileSync("prlimit", ["--pid", String(shrine.child.pid), "--fsize=0:"]);
    assert.equal(await ann.ask("hoard", 100, "counted"), 100);
    await until("the complaint", () => shrine.stderr.includes("cannot save"));
    assert.equal(await ann.ask("hoard", 1, "counted"), 0);
    await Pilgrim.enter(t, shrine, "bob");
    await shrine.crash();
  });

  test("without NATS, messages wait up to 16 MiB, and the refusal is logged once", async (t) => {
    const shrine = await startLoneShrine(t);
    const ann = await Pilgrim.enter(t, shrine, "ann");
    const taken = await ann.ask("peal", 5000, "counted");
    assert(taken > 1000 && taken * 16000 <= 16 << 20, `${taken} were taken`);
    await until("room for more", () => ann.ask("peal", 1, "counted"));
    assert.equal(shrine.stderr.match(/freshet_publish: refused, since 16 MiB/g).length, 1);
  });
}
