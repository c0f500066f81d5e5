// Data that a release wrote, as tests/vectors/make-stored.js describes it, and --import.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { scratchFolder } from "../support/folder.js";
import { prepareNats, startNats } from "../support/nats.js";
import { Pilgrim, startLoneShrine, startShrine, startShrines } from "../support/pilgrim.js";
import { Program } from "../support/program.js";

function unpack(name, folder) {
  const archive = new URL(`../../vectors/stored-0.1.0/${name}.tar.gz`, import.meta.url);
  execFileSync("tar", ["--no-same-owner", "-xzf", fileURLToPath(archive), "-C", folder]);
  return folder;
}

/** Resolves with bob, who is left to the caller. */
async function assertWhole(t, shrine) {
  const answerTo = async (name, secret) =>
    (await Pilgrim.knock(t, shrine, name, { secret })).answer();
  assert.equal(await answerTo("ANN", "a stranger's secret"), "name");
  assert.equal(await answerTo("Ann", "ann's secret"), "name");
  assert.equal(await answerTo("eve", "eve's secret"), "banned");
  assert.equal((await Pilgrim.enter(t, shrine, "Ann")).state.steps, 2);
  assert.equal((await Pilgrim.enter(t, shrine, "ann")).state.steps, 1);
  const bob = await Pilgrim.enter(t, shrine, "bob");
  assert.equal(bob.state.gold, 999);
  assert.equal(await bob.ask("audit", undefined, "shrine"), 1);
  return bob;
}

const run = (t, nats, flags, env) =>
  new Program(t, "../tests/pilgrim", ["--listen", "127.0.0.1:0", "--nats", nats.url, ...flags], {
    env,
  });

export function testReleases() {
  test("a data folder of 0.1.0 opens whole", async (t) => {
    const data = unpack("folder", scratchFolder(t));
    const bob = await assertWhole(t, await startLoneShrine(t, "--data", data));
    assert.equal(bob.state.steps, 3);
  });

  test("a cluster of 0.1.0 opens whole", async (t) => {
    const nats = await prepareNats(t);
    unpack("nats", nats.folder);
    const [a] = await startShrines(t, await nats.start(), "a", "b");
    const { instance, steps, x } = (await assertWhole(t, a)).state;
    assert.deepEqual({ instance, steps, x }, { instance: "b", steps: 4, x: 70 });
  });

  test("a zone does not start beside saves until they are imported, and then has them", async (t) => {
    const [data, nats] = [unpack("folder", scratchFolder(t)), await startNats(t)];
    await (await startShrine(t, nats, "a")).stop();
    await run(t, nats, ["--zone", "a", "--data", data]).failsWith(1, /--import/);
    await run(t, nats, ["--zone", "a"], { STATE_DIRECTORY: data }).failsWith(1, /--import/);
    await run(t, nats, ["--import", data]).failsWith(0, /imported 5 records/);
    const bob = await assertWhole(t, await startShrine(t, nats, "a", "--data", data));
    assert.equal(await bob.step(), 4);
    await run(t, nats, ["--import", data]).failsWith(0, /imported 0 records/);
    await run(t, await startNats(t), ["--zone", "a", "--data", data]).failsWith(1, /--import/);
  });

  test("a folder without saves needs no import", async (t) => {
    const data = join(scratchFolder(t), "data");
    await (await startLoneShrine(t, "--data", data)).stop();
    await startShrine(t, await startNats(t), "a", "--data", data);
  });

  test("an import with one conflict exits 1 and writes nothing", async (t) => {
    const [data, nats] = [unpack("folder", scratchFolder(t)), await startNats(t)];
    const shrine = await startShrine(t, nats, "a");
    const bob = await Pilgrim.enter(t, shrine, "bob");
    await bob.step();
    const importing = run(t, nats, ["--import", data]);
    assert.equal(await importing.exit(), 1);
    assert.match(importing.stderr, /'guest:bob'.*\n.*nothing was written/);
    assert.equal((await Pilgrim.enter(t, shrine, "Ann")).state.steps, 0);
    assert.equal(await bob.ask("audit", undefined, "shrine"), 0);
  });
}
