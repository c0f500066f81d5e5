// Browsers keep their places, and get them back.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { startAdminServer } from "./support/admin.js";
import { LibraryClient } from "./support/library.js";
import { Program } from "./support/program.js";
import { BareV1, Classic } from "./support/sockets.js";
import { startGateway, startServer, startStack } from "./support/stack.js";
import { until } from "./support/wait.js";

const SCHOOL = 60;

function resume(client, welcome) {
  const { name, resume } = welcome;
  client.send(`login|${JSON.stringify({ name, resume, events: 0 })}`);
}

/** Each comes back on a new WebSocket. Resolves with the new ones. */
function resumeAll(t, gateway, clients) {
  const comeBack = async (old) => {
    const client = await BareV1.open(t, gateway);
    resume(client, old.all("welcome")[0][0]);
    await until("an answer", () => client.all("welcome")[0] ?? client.closeCode);
    assert.equal(client.all("welcome")[0]?.[0].resumed, true, JSON.stringify(client.all("close")));
    return client;
  };
  return Promise.all(clients.map(comeBack));
}

describe("places", { concurrency: true }, () => {
  test("a school resumes past its own silent sockets, and after each restart", async (t) => {
    const server = await startServer(
      t,
      "--limit-loopback",
      "--spawn",
      "random",
      "--view-radius",
      1,
    );
    let gateway = await startGateway(t, server, "--limit-loopback");
    const names = Array.from({ length: SCHOOL }, (_, i) => `pupil ${i}`);
    let school = await Promise.all(names.map((name) => BareV1.join(t, gateway, name)));

    for (const { socket } of school) socket.pause();
    school = await resumeAll(t, gateway, school);
    for (let restarts = 0; restarts < 3; restarts++) {
      await gateway.crash();
      gateway = await startGateway(t, server, "--limit-loopback", "--listen", gateway.address);
      school = await resumeAll(t, gateway, school);
    }
  });

  test("a full gateway takes a resume, but not a stranger who claims to be one", async (t) => {
    const gateway = await startGateway(t, await startServer(t), "--max-clients", 1);
    const [bob] = await resumeAll(t, gateway, [await BareV1.join(t, gateway, "bob")]);
    const [stranger, mute] = [await BareV1.open(t, gateway), await BareV1.open(t, gateway)];
    resume(stranger, { name: "stranger", resume: "unknown" });
    for (const client of [stranger, mute])
      assert.equal((await client.receives("close"))[0], "full");
    assert.deepEqual(bob.all("close"), []);
  });

  test("a player displaces the oldest WebSocket that never logged in", async (t) => {
    const gateway = await startGateway(t, await startServer(t), "--max-clients", 3);
    const ann = await Classic.join(t, gateway, "ann");
    const [older, newer] = [await Classic.open(t, gateway), await BareV1.open(t, gateway)];
    await BareV1.join(t, gateway, "bob");
    assert.deepEqual([await older.closes(), newer.closeCode], [1008, undefined]);
    await Classic.join(t, gateway, "cy");
    assert.equal((await newer.receives("close"))[0], "full");
    await ann.sees("cy");
  });

  test("a silent browser is away and can be taken over, and one that only pongs stays", async (t) => {
    const { server, admin } = await startAdminServer(t);
    const gateway = await startGateway(t, server);
    const quiet = await BareV1.join(t, gateway, "quiet");
    const secret = "the-secret-of-one-owner";
    const phone = await BareV1.open(t, gateway);
    phone.send(`login|${JSON.stringify({ name: "ann", secret })}`);
    await phone.receives("welcome");
    phone.socket.pause();

    await until("ann to be away", async () =>
      /"away"/.test(JSON.stringify(await admin.get("/players"))),
    );
    await LibraryClient.join(t, gateway, "ann", { secret });
    quiet.say("still here");
    await quiet.hears("quiet", "still here");
  });

  test("a silent classic client frees its name, though TCP is still acknowledged", async (t) => {
    const { gateway } = await startStack(t);
    const quiet = await Classic.join(t, gateway, "quiet");
    const phone = await Classic.join(t, gateway, "ann");
    await quiet.sees("ann");
    phone.socket.pause();
    await quiet.losesSightOf("ann");
    await (await Classic.join(t, gateway, "ann")).sees("quiet");
  });

  test("a login that is too large is answered", async (t) => {
    const { gateway } = await startStack(t);
    const bob = await BareV1.open(t, gateway);
    const args = [Buffer.alloc(13_000).toString("base64")];
    bob.send(`login|${JSON.stringify({ name: "bob", args })}`);
    assert.equal((await bob.receives("refused"))[0], "args");
    bob.login("bob");
    await bob.receives("welcome");
  });

  test("a schema of megabytes reaches both dialects", async (t) => {
    const server = await new Program(t, "../tests/grown", ["--listen", ":0"]).listening();
    const gateway = await startGateway(t, server);
    const bob = await BareV1.join(t, gateway, "bob");
    assert(bob.receivedBytes > 3_500_000, `only ${bob.receivedBytes} bytes`);
    await (await Classic.join(t, gateway, "ann")).sees("bob");
  });
});
