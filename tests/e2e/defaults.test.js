// Where the programs keep their state when no flag says.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { Program } from "./support/program.js";
import { runPlain } from "./support/stack.js";

const NAMES_BOTH_FLAGS = /--data.*--no-save/;
const HOMELESS = { HOME: "", XDG_STATE_HOME: "" };

const newHome = (t) => ({ XDG_STATE_HOME: scratchFolder(t) });
const run = (t, name, env, ...flags) => new Program(t, name, ["--listen", ":0", ...flags], { env });
const runServer = (t, env, ...flags) => run(t, "freshet-server", env, ...flags);

/** Walks to 130,140, restarts both programs, and says where the player is then. */
async function walkAndRestart(t, serverEnv, gatewayEnv, ...flags) {
  const play = async () => {
    const server = await runServer(t, serverEnv, ...flags).listening();
    const gateway = run(t, "freshet-gateway", gatewayEnv, "--server", server.address);
    const bob = await LibraryClient.join(t, await gateway.listening(), "bob", {
      secret: "bob's own",
    });
    return { server, gateway, bob, key: (await server.says(/sha256:\w+/))[0] };
  };
  const before = await play();
  before.bob.client.send("set-dst", { x: 130, y: 140 });
  await before.bob.seesAt("bob", { x: 130, y: 140 });
  await before.server.stop();
  await before.gateway.stop();
  const after = await play();
  assert.equal(after.key, before.key);
  const { x, y } = await after.bob.sees("bob");
  return [x, y];
}

function unit(name) {
  return readFileSync(new URL(`../../packaging/systemd/${name}.service`, import.meta.url), "utf8");
}

/** What systemd would give the packaged service, with `root` for /var/lib. */
function serviceEnvironment(name, root) {
  const folders = unit(name)
    .match(/^StateDirectory=(.*)/m)[1]
    .split(" ");
  return { ...HOMELESS, STATE_DIRECTORY: folders.map((folder) => join(root, folder)).join(":") };
}

describe("with no flags", { concurrency: 3 }, () => {
  test("a player is saved under the home folder", async (t) => {
    const env = { HOME: scratchFolder(t), XDG_STATE_HOME: "" };
    assert.deepEqual(await walkAndRestart(t, env, env), [130, 140]);
    assert(existsSync(join(env.HOME, ".local/state/freshet/nanommo/freshet.db")));
  });

  test("--no-save forgets the player, and keeps the key", async (t) => {
    const env = newHome(t);
    assert.deepEqual(await walkAndRestart(t, env, env, "--no-save"), [100, 100]);
    assert(!existsSync(join(env.XDG_STATE_HOME, "freshet/nanommo")));
    await runServer(t, env, "--no-save", "--data", scratchFolder(t)).failsWith(2, /contradicts/);
  });

  test("the packaged services keep their state, and share only a secret", async (t) => {
    const root = scratchFolder(t);
    const services = ["freshet-server", "freshet-gateway"];
    const environments = services.map((name) => serviceEnvironment(name, root));
    assert.deepEqual(await walkAndRestart(t, ...environments), [130, 140]);
    assert(existsSync(join(root, "freshet/freshet.db")), "where 0.1.0's recipe put it");
    assert.deepEqual(readdirSync(join(root, "freshet-shared")), ["gateway.secret"]);
    assert.equal(statSync(join(root, "freshet-shared/gateway.secret")).mode & 0o777, 0o600);
    for (const name of services) {
      assert.match(unit(name), /^User=freshet$/m);
      assert.match(unit(name), /^StartLimitIntervalSec=0$/m);
      assert.match(unit(name), /^ExecReload=\/bin\/sh /m);
    }
  });

  test("a game with saved fields does not start without its folder", async (t) => {
    const env = newHome(t);
    await runServer(t, env).listening();
    await runServer(t, env).failsWith(1, NAMES_BOTH_FLAGS);
    const file = join(scratchFolder(t), "file");
    writeFileSync(file, "");
    for (const without of [{ XDG_STATE_HOME: file }, HOMELESS]) {
      const server = runServer(t, without);
      assert.equal(await server.exit(), 1);
      assert.match(server.stderr, NAMES_BOTH_FLAGS);
      await runServer(t, without, "--no-save").listening();
    }
  });

  test("servers of a game that saves nothing run side by side, or without a home", async (t) => {
    const env = newHome(t);
    const servers = [runPlain(t, env), runPlain(t, env), runPlain(t, HOMELESS)];
    const ends = await Promise.all(
      servers.map((server) => server.says(/saving in|names last only/)),
    );
    assert.deepEqual(ends.flat().sort(), ["names last only", "names last only", "saving in"]);
  });

  test("a game that only uses the store is saved, and never goes on in memory", async (t) => {
    const env = { ...newHome(t), PLAIN_STORE: "join" };
    const first = await runPlain(t, env).listening();
    const second = await runPlain(t, env).listening();
    new Headless(t, second, "ann").program.outlast();
    assert.equal(await second.exit(), 1);
    assert.match(second.stderr, /error: .*uses the store.*--data.*--no-save/);

    new Headless(t, first, "bob").program.outlast();
    await first.says(/count 1/);
    await first.stop();
    await runPlain(t, { ...env, PLAIN_STORE: "start" }).says(/count 2/);
    await runPlain(t, env).failsWith(1, NAMES_BOTH_FLAGS);
  });

  test("any id gets a folder of its own inside Freshet's", async (t) => {
    const env = newHome(t);
    const folders = {
      "..": "%2E.",
      "../up": "%2E.%2Fup",
      "a/b": "a%2Fb",
      "a%2Fb": "a%252Fb",
      "a.b": "a.b",
    };
    for (const [PLAIN_ID, folder] of Object.entries(folders)) {
      const [, path] = await runPlain(t, { ...env, PLAIN_ID }).says(/saving in (.*)\n/);
      assert.equal(path, `${env.XDG_STATE_HOME}/freshet/${folder}`);
    }
  });
});
