// A server keeps its key, and a native guest their names, whatever else changes.

import assert from "node:assert/strict";
import { cpSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { scratchFolder } from "./support/folder.js";
import { Program } from "./support/program.js";
import { fingerprints, issue, makePair, visit } from "./support/trust.js";

// The C library reads these as 127.0.0.1 without a name server. To Freshet they are names.
const [NAME, ALIAS, THIRD_NAME] = ["127.1", "127.0.1", "0x7f.1"];

const STORED_KEYS = {
  data: "sha256:5846f39bf3fb9d1df8affa8b78030935f9702013ad56d7f956de880077ebbaeb",
  state: "sha256:8a2a4e082da43e502238558eed958489b3967a5354b828288f23a66486151bd3",
};

function storedByFirstRelease(t) {
  const folder = scratchFolder(t);
  cpSync(new URL("../vectors/trust-0.1.0", import.meta.url), folder, { recursive: true });
  return folder;
}

async function serve(t, env, ...flags) {
  const server = new Program(t, "freshet-server", ["--listen", ":0", ...flags], { env });
  server.port = (await server.listening()).address.split(":")[1];
  [server.key] = await fingerprints(server, 1);
  return server;
}

async function keyWith(t, env, ...flags) {
  const server = await serve(t, env, ...flags);
  await server.stop();
  return server.key;
}

function guest(t, env = { XDG_DATA_HOME: scratchFolder(t) }) {
  const tries = (host, { port }, name) => visit(t, `${host}:${port}`, ["--name", name], env);
  const plays = async (...where) => {
    const client = tries(...where);
    assert.equal(await client.exit(), 0, client.stderr);
  };
  return { tries, plays };
}

describe("known servers", { concurrency: 3 }, () => {
  test("the key is the same whichever flags are added or dropped", async (t) => {
    const [env, data] = [{ XDG_STATE_HOME: scratchFolder(t) }, scratchFolder(t)];
    const key = await keyWith(t, env);
    assert.equal(await keyWith(t, env, "--data", data), key);
    assert.equal(await keyWith(t, env, "--no-save"), key);

    const newMachine = { XDG_STATE_HOME: scratchFolder(t) };
    assert.equal(await keyWith(t, newMachine, "--data", data), key);
    assert.equal(await keyWith(t, newMachine), key);
  });

  test("a service that has no home keeps its key", async (t) => {
    const env = { HOME: "", XDG_STATE_HOME: "", STATE_DIRECTORY: scratchFolder(t) };
    assert.equal(await keyWith(t, env), await keyWith(t, env, "--no-save"));
  });

  test("a key from 0.1.0 stays the key, in either place", async (t) => {
    const stored = storedByFirstRelease(t);
    const env = { XDG_STATE_HOME: join(stored, "state") };
    assert.equal(await keyWith(t, env, "--data", join(stored, "data")), STORED_KEYS.data);
    assert.equal(await keyWith(t, env), STORED_KEYS.state);
    assert.equal(await keyWith(t, env, "--data", scratchFolder(t)), STORED_KEYS.state);
    const service = { ...env, STATE_DIRECTORY: scratchFolder(t) };
    assert.equal(await keyWith(t, service), STORED_KEYS.state);
  });

  test("a client from 0.1.0 keeps its pins, and its names at every address", async (t) => {
    const stored = storedByFirstRelease(t);
    const env = { XDG_STATE_HOME: scratchFolder(t) };
    const server = await serve(t, env, "--data", join(stored, "data"));
    const pins = join(stored, "client/freshet/servers");
    for (const pin of readdirSync(pins))
      renameSync(join(pins, pin), join(pins, pin.replace("42401", server.port)));
    const owner = guest(t, { XDG_DATA_HOME: join(stored, "client") });

    await guest(t).tries(NAME, server, "bob").failsWith(1, /name/);
    await owner.plays("localhost", server, "ann");
    await owner.plays(NAME, server, "bob");
    await owner.plays(NAME, server, "cat");
    await owner.plays(THIRD_NAME, server, "ann");
    await server.stop();

    const pair = makePair(scratchFolder(t), "impostor");
    await serve(t, env, "--listen", server.address, "--cert", pair.cert, "--key", pair.key);
    await owner.tries(ALIAS, server, "cat").failsWith(1, /key of .* has changed/);
  });

  test("a guest is the same under another name, and after a renewal", async (t) => {
    const folder = scratchFolder(t);
    const authority = makePair(folder, "authority");
    const serveAs = (name, address) => {
      const { cert, key } = issue(folder, name, authority, `DNS:${NAME}`);
      const flags = ["--listen", address, "--data", join(folder, "data"), "--cert", cert];
      return serve(t, {}, ...flags, "--key", key);
    };
    const ann = guest(t, { XDG_DATA_HOME: scratchFolder(t), SSL_CERT_FILE: authority.cert });
    const server = await serveAs("first", ":0");
    await ann.plays(ALIAS, server, "ann");
    await guest(t).tries(ALIAS, server, "ann").failsWith(1, /name/);
    await ann.plays("localhost", server, "ann");
    await ann.plays(NAME, server, "ann");
    await server.stop();
    await ann.plays(NAME, await serveAs("renewed", server.address), "ann");
  });
});
