// A client that comes back from an outage to find no room waits for some.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { startAdminServer } from "./support/admin.js";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { BareV1 } from "./support/sockets.js";
import { startGateway, startServer } from "./support/stack.js";
import { until } from "./support/wait.js";

describe("a reconnecting client waits for room", { concurrency: true }, () => {
  test("in C, on a server that has filled up since its restart", async (t) => {
    const first = await startServer(t);
    const ann = await Headless.join(t, first, "ann");
    ann.program.child.kill("SIGSTOP");
    t.after(() => ann.program.child.kill("SIGCONT"));
    await first.crash();
    const { server, admin } = await startAdminServer(
      t,
      "--listen",
      first.address,
      "--max-clients",
      1,
    );
    const stranger = await Headless.join(t, server, "stranger");
    ann.program.child.kill("SIGCONT");

    await until("ann to be turned away", async () =>
      (await admin.metrics()).get('freshet_closes_total{code="full"}'),
    );
    await stranger.leave();
    await ann.prints("reconnected");
    await ann.leave();
  });

  test("in JavaScript, behind an address that has used up its WebSockets", async (t) => {
    const flags = ["--limit-loopback", "--connections-per-address", 1];
    const gateway = await startGateway(t, await startServer(t), ...flags);
    const ann = await LibraryClient.join(t, gateway, "ann");
    const silent = await BareV1.open(t, gateway);
    // The library sees its link break, and the gateway hears nothing of it.
    const dead = ann.socket;
    t.after(() => dead.terminate());
    dead.close = () => {};
    dead.onclose();

    await until("ann to be turned away", () => ann.interruptions.at(-1)?.code === "limit");
    silent.socket.terminate();
    await until("ann to be back", () => ann.client.state === "playing");
    assert.equal(ann.client.name, "ann");
  });
});
