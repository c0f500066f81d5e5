// Real nats-servers on free loopback ports, and zones on them.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Admin } from "./admin.js";
import { defer } from "./cleanup.js";
import { scratchFolder } from "./folder.js";
import { findProgram, freePorts, Program } from "./program.js";
import { until } from "./wait.js";

class NatsNode {
  #t;
  #args;

  constructor(t, port, args) {
    this.#t = t;
    this.folder = scratchFolder(t);
    this.#args = ["-js", "-sd", this.folder, "-a", "127.0.0.1", "-p", port, ...args];
    this.port = port;
    this.url = `nats://127.0.0.1:${port}`;
  }

  /** Also starts it again, with its port and its data. */
  async start() {
    this.program = new Program(this.#t, findProgram("nats-server"), this.#args);
    this.program.outlast();
    await until("nats-server to be ready", () => {
      assert.equal(this.program.status, undefined, this.program.stderr);
      return this.program.stderr.includes("Server is ready");
    });
    return this;
  }

  pause() {
    this.program.child.kill("SIGSTOP");
  }

  proceed() {
    this.program.child.kill("SIGCONT");
  }

  crash() {
    return this.program?.crash();
  }
}

/** `config` is the text of a configuration file. It is stopped after whatever starts later. */
export async function prepareNats(t, config = "") {
  const [port] = await freePorts(1);
  const path = join(scratchFolder(t), "nats.conf");
  writeFileSync(path, config);
  const node = new NatsNode(t, port, ["-c", path]);
  defer(t, () => node.crash());
  // A reload turns JetStream off unless the file names it.
  const configure = (text) => {
    writeFileSync(path, `jetstream { store_dir: "${node.folder}" }\n${text}`);
    node.program?.child.kill("SIGHUP");
  };
  return Object.assign(node, { configure });
}

export async function startNats(t, config) {
  return (await prepareNats(t, config)).start();
}

/** The replicated streams as one node sees them, from its monitoring port. */
async function streamsOn(node) {
  const reply = await fetch(`http://127.0.0.1:${node.monitorPort}/jsz?streams=true`);
  const streams = (await reply.json()).account_details?.flatMap((one) => one.stream_detail ?? []);
  return streams?.filter(({ name }) => !name.endsWith("turnstile")) ?? [];
}

/** Waits until each stream has its leader among `nodes`, and the others of them have caught up. */
function untilSettled(nodes) {
  const isAmong = (name) => nodes.some((node) => node.name === name);
  return until("every stream to have a leader", async () => {
    const views = await Promise.all(nodes.map(streamsOn));
    const led = views.flatMap((streams, i) =>
      streams.filter((stream) => stream.cluster?.leader === nodes[i].name),
    );
    const replicas = led.flatMap(({ cluster }) => cluster.replicas ?? []);
    return (
      led.length === Math.max(...views.map((streams) => streams.length)) &&
      replicas.every(({ name, current }) => current || !isAmong(name))
    );
  });
}

/** Waits until every node has the same revisions in each replicated stream. */
function untilAlike(nodes) {
  const summarize = async (node) =>
    (await streamsOn(node))
      .map(({ name, state }) => `${name} ${state.last_seq} ${state.messages}`)
      .sort()
      .join();
  return until(
    "the nodes to agree",
    async () => new Set(await Promise.all(nodes.map(summarize))).size === 1,
  );
}

export async function startNatsCluster(t, size, config = "") {
  const path = join(scratchFolder(t), "nats.conf");
  writeFileSync(path, config);
  const ports = await freePorts(3 * size);
  const routes = ports.slice(2 * size).map((port) => `nats://127.0.0.1:${port}`);
  const nodes = routes.map((route, i) => {
    const cluster = ["--cluster_name", "test", "--cluster", route, "--routes", routes.join(",")];
    const [name, monitorPort] = [`node-${i}`, ports[size + i]];
    const node = new NatsNode(t, ports[i], ["-c", path, "-n", name, "-m", monitorPort, ...cluster]);
    return Object.assign(node, { name, monitorPort });
  });
  for (const node of nodes) defer(t, () => node.crash());
  await Promise.all(nodes.map((node) => node.start()));
  const leaderOf = async (stream) => {
    const { cluster } = (await streamsOn(nodes[0])).find(({ name }) => name === stream);
    assert.equal(cluster.replicas.length, size - 1);
    return nodes.find(({ name }) => name === cluster.leader);
  };
  return {
    nodes,
    url: nodes.map(({ url }) => url).join(","),
    leaderOf,
    untilSettled,
    untilAlike: () => untilAlike(nodes),
  };
}

/** A program of any game, with its admin port as `admin`. */
export async function startGame(t, game, ...flags) {
  const local = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0"];
  const server = await new Program(t, game, [...local, ...flags]).listening();
  const [, port] = await until("the admin port", () => server.stderr.match(/admin on \S+:(\d+)/));
  return Object.assign(server, { admin: new Admin(Number(port)) });
}

export async function startZoneOf(t, game, nats, zone, ...flags) {
  const server = await startGame(t, game, "--nats", nats.url, "--zone", zone, ...flags);
  return Object.assign(server, { zone });
}

export function startZone(t, nats, zone, ...flags) {
  return startZoneOf(t, "freshet-server", nats, zone, ...flags);
}

/** Waits until each of them can reach NATS, and hears just so many instances. */
export function untilJoined(zones, count = zones.length) {
  return until("the zones to hear each other", async () => {
    const all = await Promise.all(zones.map(({ admin }) => admin.metrics()));
    return all.every(
      (metrics) =>
        metrics.get("freshet_cluster_reachable") &&
        metrics.get("freshet_cluster_instances") === count,
    );
  });
}
