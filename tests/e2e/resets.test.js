// A browser sends its close frame and drops the socket without waiting. If state was on its way,
// TCP answers that with a reset, which may reach the gateway before it has read the frame.

import { once } from "node:events";
import { connect } from "node:net";
import { describe, test } from "node:test";
import { connect as connectTls } from "node:tls";
import { startAdminServer } from "./support/admin.js";
import { makeCertificate } from "./support/files.js";
import { BareV1 } from "./support/sockets.js";
import { startGateway } from "./support/stack.js";
import { until } from "./support/wait.js";
import { portOf } from "./support/web.js";

/** Each player's name, and what they close with. */
const CLOSES = {
  leaving: [1000],
  "going away": [1001],
  "with a reason": [1001, "x".repeat(123)],
  resumable: [4000],
};

/** Resolves with a function that says `count` lines, closes, and resets the connection. */
async function join(t, gateway, name) {
  const host = "127.0.0.1";
  const tcp = connect({ host, port: portOf(gateway), noDelay: true });
  const stream = gateway.ca ? connectTls({ socket: tcp, host, ca: gateway.ca }) : tcp;
  const client = await BareV1.join(t, gateway, name, { createConnection: () => stream });
  return async (count) => {
    for (let i = 0; i < count; i++) client.send('say|"bye"'.padEnd(5000));
    client.socket.close(...CLOSES[name]);
    await until("the frames to be sent", () => !stream.writableLength);
    await once(tcp.resetAndDestroy(), "close");
  };
}

async function closeAndReset(t, tlsFlags, ca) {
  const { server, admin } = await startAdminServer(t);
  const gateway = Object.assign(await startGateway(t, server, "--linger", 0, ...tlsFlags), { ca });
  const ends = await Promise.all(Object.keys(CLOSES).map((name) => join(t, gateway, name)));
  gateway.child.kill("SIGSTOP");
  try {
    await Promise.all(ends.map((end, i) => end(4 * i)));
  } finally {
    gateway.child.kill("SIGCONT");
  }
  await until("only the resumable player to stay", async () => {
    const players = await admin.get("/players");
    return players.map(({ name, state }) => `${name} ${state}`).join() === "resumable away";
  });
}

describe("a close frame counts though a reset follows it", { concurrency: true }, () => {
  test("over ws", (t) => closeAndReset(t, []));

  test("over wss", async (t) => {
    const { cert, key, pem } = await makeCertificate(t, "gateway");
    await closeAndReset(t, ["--cert", cert, "--key", key], pem);
  });
});
