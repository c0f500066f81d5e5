// A single server's data folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { defer } from "../support/cleanup.js";
import { scratchFolder } from "../support/folder.js";
import { Pilgrim, startLoneShrine } from "../support/pilgrim.js";
import { findProgram, Program } from "../support/program.js";
import { letPass, until } from "../support/wait.js";

/** Ann has taken one durable step. */
async function startWithAnn(t) {
  const data = join(scratchFolder(t), "saves of 100%?");
  const shrine = await startLoneShrine(t, "--data", data);
  const ann = await Pilgrim.enter(t, shrine, "ann");
  await ann.step();
  return { data, file: join(data, "freshet.db"), shrine, ann };
}

async function stepsIn(t, data) {
  return (await Pilgrim.enter(t, await startLoneShrine(t, "--data", data), "ann")).state.steps;
}

/** An open read keeps later writes in the log, as a slow backup does. */
async function holdLog(t, file) {
  const reader = new Program(t, findProgram("sqlite3"), ["-readonly", file]);
  defer(t, () => reader.crash());
  reader.child.stdin.write("BEGIN; SELECT count(*) FROM records;\n");
  await until("the read", () => reader.stdout);
  return reader;
}

const BACKUPS = {
  cp: copyFileSync,
  "VACUUM INTO": (file, to) => execFileSync("sqlite3", ["-readonly", file, `VACUUM INTO '${to}'`]),
};

export function testFolders() {
  test("SIGTERM while writes fail waits until they work", async (t) => {
    const { data, shrine, ann } = await startWithAnn(t);
    const limitFiles = (size) =>
      execFileSync("prlimit", ["--pid", String(shrine.child.pid), `--fsize=${size}:`]);
    limitFiles(0);
    ann.order("step");
    await until("the complaint", () => shrine.stderr.includes("cannot save"));
    shrine.child.kill("SIGTERM");
    await until("the warning", () => shrine.stderr.includes("second SIGINT or SIGTERM"));
    await letPass(3500);
    limitFiles("unlimited");
    assert.equal(await shrine.exit(), 0);
    assert.equal(await stepsIn(t, data), 2);
  });

  for (const [how, backUp] of Object.entries(BACKUPS)) {
    test(`a backup by ${how} has the last save, and can replace the file after kill -9`, async (t) => {
      const { data, file, shrine, ann } = await startWithAnn(t);
      const backup = join(scratchFolder(t), "freshet.db");
      backUp(file, backup);
      await ann.step();
      await shrine.crash();
      copyFileSync(backup, file);
      assert.equal(await stepsIn(t, data), 1);
    });

    test(`a backup by ${how} that is copied onto a running server's file stays whole`, async (t) => {
      const { data, file, shrine, ann } = await startWithAnn(t);
      const backup = join(scratchFolder(t), "freshet.db");
      backUp(file, backup);
      assert(await ann.ask("enshrine", 100_000, "offered"));
      copyFileSync(backup, file);
      ann.order("step");
      await until("the complaint", () => /cannot save: .*copied over/.test(shrine.stderr));
      await shrine.crash();
      assert.equal(await stepsIn(t, data), 1);
    });

    test(`a log is not replayed onto a backup by ${how}, and still is onto its own file`, async (t) => {
      const { data, file, shrine, ann } = await startWithAnn(t);
      const [backup, own] = ["backup", "own"].map((name) => join(scratchFolder(t), name));
      backUp(file, backup);
      if (how === "cp") await ann.step();
      const reader = await holdLog(t, file);
      const steps = await ann.step();
      await shrine.crash();
      await reader.crash();
      assert(statSync(`${file}-wal`).size > 0);

      copyFileSync(file, own);
      copyFileSync(backup, file);
      const flags = ["--listen", "127.0.0.1:0", "--data", data];
      await new Program(t, "../tests/pilgrim", flags).failsWith(1, /belongs to another copy/);
      copyFileSync(own, file);
      assert.equal(await stepsIn(t, data), steps);
    });
  }

  for (const part of ["", "freshet.db", "freshet.db-wal"]) {
    test(`deleting ${part || "the folder"} under a running server loses nothing`, async (t) => {
      const { data, file, shrine, ann } = await startWithAnn(t);
      await ann.leave();
      rmSync(join(data, part), { recursive: true });
      await until("the files to be back", () => shrine.stderr.includes("written them anew"));
      assert(existsSync(file));
      await (await Pilgrim.enter(t, shrine, "bob")).step();
      await shrine.crash();
      const again = await startLoneShrine(t, "--data", data);
      for (const name of ["ann", "bob"])
        assert.equal((await Pilgrim.enter(t, again, name)).state.steps, 1);
    });
  }

  test("a file that is moved over a running server's is left alone, and health fails", async (t) => {
    const { file, shrine, ann } = await startWithAnn(t);
    copyFileSync(file, `${file}.copy`);
    renameSync(`${file}.copy`, file);
    const second = ann.step();
    await until(
      "ill health",
      async () => (await shrine.admin.request("GET", "/health")).status === 503,
    );
    assert.deepEqual(ann.events("durable"), [1]);
    rmSync(file);
    assert.equal(await second, 2);
  });
}
