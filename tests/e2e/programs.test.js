// How the programs start, fail and stop. Many of these wait for a timeout, so they run together.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { Headless } from "./support/headless.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { absentServer, startGateway, startLink, startServer, startStack } from "./support/stack.js";
import { timed, until } from "./support/wait.js";

const PROGRAMS = ["freshet-server", "freshet-gateway", "freshet-client", "freshet-bench"];
const NO_SUCH_HOST = "freshet.invalid:48888";
const PROMPT_MS = 8000;

const run = (t, name, ...args) => new Program(t, name, args);
const viaLocalhost = ({ address }) => ({ address: address.replace("127.0.0.1", "localhost") });

async function joinOneOfEach(t, { server, gateway }) {
  return {
    native: await Headless.join(t, server, "native"),
    v1: await BareV1.join(t, gateway, "v1"),
    classic: await Classic.join(t, gateway, "classic"),
  };
}

/** Each dialect's last frame is the reason, and a proper close follows. */
async function assertToldWhy({ v1, classic }, code, reason) {
  const closeCode = { lost: 1001, full: 1008 }[code] ?? 1000;
  assert.deepEqual([await v1.closes(), await classic.closes()], [closeCode, closeCode]);
  const [type, actualCode, text] = v1.frames.at(-1);
  assert.deepEqual([type, actualCode], ["close", code]);
  assert.match(text, reason);
  assert.deepEqual(classic.frames.at(-1), { Characters: null, Error: text });
}

async function tryBothDialects(t, gateway) {
  const [v1, classic] = [await BareV1.open(t, gateway), await Classic.open(t, gateway)];
  v1.login("late v1");
  classic.login("late classic");
  return { v1, classic };
}

describe("the programs", { concurrency: 4 }, () => {
  test("a client names a server that is not there", async (t) => {
    const absent = await absentServer(t);
    const { program } = new Headless(t, absent, "bob");
    const cause = new RegExp(`No answer from ${absent.address}`);
    assert((await timed(() => program.failsWith(1, cause))) < PROMPT_MS);
  });

  test("a client names UDP when all of it is dropped", async (t) => {
    const link = await startLink(t, await startServer(t), "--loss", 100);
    const { program } = new Headless(t, link, "bob");
    assert((await timed(() => program.failsWith(1, /No answer .*UDP/))) < PROMPT_MS);
  });

  test("the gateway tells browsers of a server that is not there, and logs it once", async (t) => {
    const gateway = await startGateway(t, await absentServer(t));
    const clients = await tryBothDialects(t, gateway);
    const waitedMs = await timed(() => assertToldWhy(clients, "unreachable", /does not answer/));
    assert(waitedMs < PROMPT_MS);
    await gateway.stop();
    assert.equal(gateway.stderr.match(/No answer from/g).length, 1);
  });

  for (const name of PROGRAMS) {
    test(`${name} has --help and --version, and names a wrong flag`, async (t) => {
      const [help, version] = [run(t, name, "--help"), run(t, name, "--version")];
      assert.deepEqual([await help.exit(), await version.exit()], [0, 0]);
      assert.match(help.stdout, new RegExp(`^Usage: ${name} `));
      assert.match(version.stdout, new RegExp(`^${name} \\d+\\.\\d+\\.\\d+\n$`));
      await run(t, name, "--bogus").failsWith(2, /--bogus/);
    });
  }

  test("a wrong value is wrong usage", async (t) => {
    for (const name of ["freshet-server", "freshet-gateway"]) {
      await run(t, name, "--listen", "127.0.0.1:99999").failsWith(2, /--listen/);
      await run(t, name, "--max-clients", "many").failsWith(2, /--max-clients/);
      await run(t, name, "--listen").failsWith(2, /--listen needs a value/);
    }
  });

  test("a port in use is named", async (t) => {
    for (const [role, { address }] of Object.entries(await startStack(t))) {
      const cause = new RegExp(`${address}: Address already in use`);
      await run(t, `freshet-${role}`, "--listen", address).failsWith(1, cause);
    }
  });

  test("a missing web folder is named", async (t) => {
    const gateway = run(t, "freshet-gateway", "--listen", ":0", "--web", "no-such-folder");
    await gateway.failsWith(1, /no-such-folder: No such file/);
  });

  test("a host that does not resolve is named", async (t) => {
    const programs = [
      run(t, "freshet-server", "--listen", NO_SUCH_HOST),
      run(t, "freshet-client", NO_SUCH_HOST, "--headless"),
    ];
    for (const program of programs) await program.failsWith(1, /cannot resolve 'freshet.invalid'/);
  });

  test("the gateway does not wait for a server's name that could never resolve", async (t) => {
    for (const host of [
      "game server",
      "game..test",
      ".test",
      "'game'",
      "127.0.0.256",
      "1.2.3.4.5",
    ]) {
      const gateway = run(
        t,
        "freshet-gateway",
        "--listen",
        ":0",
        "--server",
        `localhost,${host}:1`,
      );
      await gateway.failsWith(2, /--server: '.*' is no host name/);
    }
  });

  test("localhost works everywhere", async (t) => {
    const server = viaLocalhost(await startServer(t, "--listen", "localhost:0"));
    const gateway = viaLocalhost(await startGateway(t, server, "--listen", "localhost:0"));
    const { native } = await joinOneOfEach(t, { server, gateway });
    await native.sees("classic");
  });

  test("a refused login ends the headless client", async (t) => {
    const server = await startServer(t);
    await Headless.join(t, server, "bob");
    const twin = new Headless(t, server, "bob");
    await twin.program.failsWith(1, /already playing/);
    assert.equal(
      twin.all("error")[0].message,
      "You are already playing under this name, in another tab or window",
    );
  });

  test("the headless client fails if it ends with a command not delivered", async (t) => {
    const server = await startServer(t);
    const [ann, bob] = await Promise.all(["ann", "bob"].map((n) => Headless.join(t, server, n)));
    server.child.kill("SIGSTOP");
    try {
      for (const player of [ann, bob]) player.say("anybody there?");
      ann.program.child.stdin.end();
      bob.program.child.kill("SIGTERM");
      for (const { program } of [ann, bob]) await program.failsWith(1, /not confirmed|stdin|lost/);
    } finally {
      server.child.kill("SIGCONT");
    }
  });

  test("so it does if a restart of the server swallowed one", async (t) => {
    const server = await startServer(t);
    const bob = await Headless.join(t, server, "bob");
    await server.crash();
    bob.say("anybody there?");
    await startServer(t, "--listen", server.address);
    await bob.prints("reset");
    bob.program.child.stdin.end();
    await bob.program.failsWith(1, /not confirmed 1 of the commands/);
  });

  test("the client's token is hidden from ps", async (t) => {
    const args = [(await absentServer(t)).address, "--headless", "--token", "a.private.token"];
    const client = run(t, "freshet-client", ...args);
    await until("the token to go", () =>
      /^(?!.*private).*--token/.test(readFileSync(`/proc/${client.child.pid}/cmdline`, "utf8")),
    );
    await client.crash();
  });

  test("one player too many is told that the server is full", async (t) => {
    const { server, gateway } = await startStack(t, "--max-clients", 1);
    const first = await Headless.join(t, server, "first");
    await new Headless(t, server, "late native").program.failsWith(1, /full/);
    await assertToldWhy(await tryBothDialects(t, gateway), "full", /full/);
    await first.leave();
    await Classic.join(t, gateway, "next");
  });

  test("so is one browser too many for the gateway", async (t) => {
    const gateway = await startGateway(t, await startServer(t), "--max-clients", 1);
    await Classic.join(t, gateway, "first");
    await assertToldWhy(await tryBothDialects(t, gateway), "full", /full/);
  });

  test("a server that is told to stop tells its players", async (t) => {
    const stack = await startStack(t);
    const players = await joinOneOfEach(t, stack);
    await stack.server.stop("SIGTERM");
    await assertToldWhy(players, "stopping", /stopping/);
    await players.native.program.failsWith(1, /stopping/);
  });

  for (const signal of ["SIGTERM", "SIGINT"]) {
    test(`on ${signal} the gateway tells its browsers and takes classic players out`, async (t) => {
      const stack = await startStack(t, "--grace", 600);
      const players = await joinOneOfEach(t, stack);
      await players.native.sees("classic");
      await stack.gateway.stop(signal);
      await assertToldWhy(players, "lost", /gateway is stopping/);
      await players.native.losesSightOf("classic");
      assert(players.native.characters().has("v1"));
    });
  }

  test("a browser that has stopped reading does not keep the gateway from stopping", async (t) => {
    const { gateway } = await startStack(t);
    (await Classic.join(t, gateway, "asleep")).socket.pause();
    assert((await timed(() => gateway.stop())) < PROMPT_MS);
  });
});
