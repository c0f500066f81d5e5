import { createSocket } from "node:dgram";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { defer } from "./cleanup.js";
import { portOf } from "./web.js";

const HOST = "127.0.0.1";

/** The same free port on TCP and UDP. */
export async function listenOnBoth(t, onConnection) {
  for (;;) {
    const tcp = createServer({ noDelay: true }, onConnection).listen(0, HOST);
    await once(tcp, "listening");
    const udp = createSocket("udp4").bind(tcp.address().port, HOST);
    if (await once(udp, "listening").catch(() => null)) {
      udp.once("close", () => (udp.isClosed = true));
      defer(t, () => void (udp.isClosed || udp.close()));
      defer(t, () => void tcp.close());
      return { tcp, udp };
    }
    udp.close();
    tcp.close();
  }
}

export const udpPortOf = ({ stderr }) => Number(stderr.match(/WebTransport on UDP \S+:(\d+)/)[1]);

/** Forwards one port to a gateway. It drops datagrams in each direction whose `passes` is false. */
export async function startFirewall(t, gateway) {
  const { tcp, udp } = await listenOnBoth(t, (near) => {
    const far = connect({ port: portOf(gateway), host: HOST, noDelay: true });
    near.pipe(far).pipe(near);
    near.on("error", () => far.destroy());
    far.on("error", () => near.destroy());
    defer(t, () => void near.destroy());
  });
  const firewall = {
    address: `${HOST}:${tcp.address().port}`,
    passes: { up: true, down: true },
    droppedDatagrams: 0,
  };
  const flows = new Map();
  const flowFrom = (port) => {
    const flow = createSocket("udp4").bind(0, HOST);
    flow.on("message", (bytes) => {
      if (firewall.passes.down) udp.send(bytes, port, HOST);
      else firewall.droppedDatagrams++;
    });
    return flows.set(port, flow).get(port);
  };
  udp.on("message", (bytes, { port }) => {
    if (!firewall.passes.up) firewall.droppedDatagrams++;
    else (flows.get(port) ?? flowFrom(port)).send(bytes, udpPortOf(gateway), HOST);
  });
  defer(t, () => {
    firewall.passes = {};
    for (const flow of flows.values()) flow.close();
  });
  return firewall;
}
