// Has a release's own programs write the data that every later release must open. With that
// release's build in FRESHET_BIN, and the folder to fill in STORED: node tests/vectors/make-stored.js
//
// Each guest's secret is "NAME's secret". Ann has 2 steps, ann has 1, and bob has 3 and has given
// one coin to the shrine. In the cluster, bob has taken a fourth step, to x = 70 in the zone b. The
// name eve is banned. The servers are killed, so that logs, journals and leases are left behind.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../e2e/support/folder.js";
import { startNats } from "../e2e/support/nats.js";
import { Pilgrim, startLoneShrine, startShrines } from "../e2e/support/pilgrim.js";

async function play(t, shrine) {
  await shrine.admin.post("/ban", { name: "eve", reason: "Spam" });
  const bob = await Pilgrim.enter(t, shrine, "bob");
  await bob.ask("give", undefined, "offered");
  const [upper, lower] = [
    await Pilgrim.enter(t, shrine, "Ann"),
    await Pilgrim.enter(t, shrine, "ann"),
  ];
  await lower.step();
  await lower.leave();
  for (const pilgrim of [upper, upper, bob, bob, bob]) await pilgrim.step();
  return bob;
}

function pack(folder, name) {
  const plain = ["--owner=0", "--group=0", "--exclude=*.pem", "--exclude=*-shm"];
  execFileSync("tar", [...plain, "-czf", join(process.env.STORED, name), "-C", folder, "."]);
}

test("a data folder", async (t) => {
  const data = scratchFolder(t);
  const shrine = await startLoneShrine(t, "--data", data);
  await play(t, shrine);
  await shrine.crash();
  pack(data, "folder.tar.gz");
});

test("a cluster", async (t) => {
  const nats = await startNats(t);
  const [a, b] = await startShrines(t, nats, "a", "b");
  await (await play(t, a)).go({ zone: "b", x: 70 });
  await Promise.all([a.crash(), b.crash()]);
  nats.program.child.kill("SIGINT");
  await nats.program.exit();
  pack(nats.folder, "nats.tar.gz");
});
