// What needs addresses and names of its own. The file runs itself again in private namespaces,
// where it has one loopback device and an /etc/hosts that nobody else sees.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { temporaryFolder } from "./support/files.js";
import { LibraryClient } from "./support/library.js";
import { findProgram, Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway, startServer } from "./support/stack.js";
import { until } from "./support/wait.js";
import { get } from "./support/web.js";

const UNSHARE = ["--map-root-user", "--net", "--mount"];
const [PUBLIC, LAN, VANISHING] = ["203.0.113.7", "192.168.1.7", "192.168.1.8"];

const ip = (command) => execFileSync(findProgram("ip"), command.split(" "));

async function runInNamespaces(t) {
  if (spawnSync("unshare", [...UNSHARE, "true"]).status !== 0) return t.skip("no namespaces");
  const { NODE_TEST_CONTEXT: _, ...env } = process.env;
  const hosts = join(await temporaryFolder(t), "hosts");
  writeFileSync(hosts, "127.0.0.1 localhost\n");
  const args = [...UNSHARE, process.execPath, fileURLToPath(import.meta.url), "inside", hosts];
  const { status, stdout, stderr } = spawnSync("unshare", args, { env, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
}

const names = new Map([["localhost", "127.0.0.1"]]);

function point(name, address) {
  names.set(name, address);
  // Never shorter for a moment, since a look-up may be reading it.
  const lines = [...names].map(([host, ip]) => `${ip} ${host}\n`);
  writeFileSync("/etc/hosts", lines.join(""), { flag: "r+" });
}

function defineTests() {
  execFileSync("mount", ["--bind", process.argv[3], "/etc/hosts"]);
  ip("link set lo up");
  for (const address of [PUBLIC, LAN, VANISHING]) ip(`address add ${address}/32 dev lo`);

  test("no secret is asked for over the internet in the clear", async (t) => {
    const server = await startServer(t);
    const gateway = await startGateway(t, server);
    const stranger = await BareV1.open(t, gateway, { localAddress: PUBLIC });
    stranger.login("stranger");
    assert.equal(await stranger.closes(), 1008);
    assert.match(JSON.stringify(stranger.frames), /^\[\["close","untrusted",".*--cert[^\]]*\]\]$/);
    assert.equal((await get(gateway, "/", { localAddress: PUBLIC })).status, 200);
    await Classic.join(t, gateway, "classic", { localAddress: PUBLIC });
    await BareV1.join(t, gateway, "neighbour", { localAddress: LAN });

    for (const flags of [["--allow-plaintext"], ["--trusted-proxy", PUBLIC]]) {
      const open = await startGateway(t, server, ...flags);
      await BareV1.join(t, open, flags[0], { localAddress: PUBLIC });
    }
  });

  test("the gateway follows a server's name, and keeps its pin as a service", async (t) => {
    const folder = await temporaryFolder(t);
    const startAt = (address) =>
      startServer(t, "--listen", address, "--data", join(folder, "data"));
    point("game.test", "127.0.0.2");
    const first = await startAt("127.0.0.2:5000");
    const env = { HOME: "", XDG_STATE_HOME: "", STATE_DIRECTORY: folder };
    const args = ["--listen", ":0", "--server", "game.test:5000"];
    const gateway = await new Program(t, "freshet-gateway", args, { env }).listening();
    await BareV1.join(t, gateway, "ann");
    assert(existsSync(join(folder, "servers", "game.test_5000")));

    await first.stop();
    point("game.test", "127.0.0.3");
    await startAt("127.0.0.3:5000");
    await LibraryClient.join(t, gateway, "bob");
  });

  test("a gateway that starts before its server's name exists waits for it", async (t) => {
    const gateway = await startGateway(t, { address: "late.test:5001" });
    await gateway.says(/cannot resolve 'late.test'.*waiting/);
    const early = await BareV1.open(t, gateway);
    assert.equal((await early.receives("close"))[0], "unreachable");
    await (await startGateway(t, { address: "never.test:5001" })).stop();

    await startServer(t, "--listen", "127.0.0.4:5001");
    await BareV1.join(t, await startGateway(t, { address: "never.test:1,127.0.0.4:5001" }), "ann");
    point("late.test", "127.0.0.4");
    await gateway.says(/late.test is now at 127.0.0.4:5001/);
    await BareV1.join(t, gateway, "bob");
  });

  test("a classic client whose machine has gone is let go as soon as any other", async (t) => {
    const gateway = await startGateway(t, await startServer(t));
    const witness = await Classic.join(t, gateway, "witness");
    await Classic.join(t, gateway, "gone", { localAddress: VANISHING });
    await witness.sees("gone");
    ip(`address del ${VANISHING}/32 dev lo`);
    ip(`route add ${VANISHING}/32 dev lo`);
    await until("the name to be free", () => !witness.characters().has("gone"));
  });
}

if (process.argv[2] === "inside") describe("networks", { concurrency: true }, defineTests);
else test("public addresses, a name that moves and a machine that goes", runInNamespaces);
