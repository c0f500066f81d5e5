import assert from "node:assert/strict";
import { Program } from "../../e2e/support/program.js";
import { until } from "../../e2e/support/wait.js";

const ANY_PORT = ["--listen", "127.0.0.1:0"];

export function serve(t, game, env) {
  const flags = [...ANY_PORT, "--seed", 1, "--log-level", "debug"];
  return new Program(t, game, flags, { env }).listening();
}

export function serveGateway(t, gateway, server, ...flags) {
  return new Program(t, gateway, [...ANY_PORT, "--server", server.address, ...flags]).listening();
}

export async function assertHooks(server, state) {
  const [, actual] = await until("the hooks' state", () => server.stderr.match(/hooks are (\w+)/));
  assert.equal(actual, state);
}

/** The installed headless client. `entities` lists the newest state of each. */
export function connect(t, release, server) {
  const client = new Program(t, release.bin("freshet-client"), [server.address, "--headless"]);
  return {
    walkTo: ({ x, y }) => client.child.stdin.write(`walk|${JSON.stringify({ x, y })}\n`),
    entities() {
      const events = client.stdout.split("\n").slice(0, -1).map(JSON.parse);
      return [...new Map(events.filter(({ fields }) => fields).map((e) => [e.id, e])).values()];
    },
  };
}

/** Plays the starter game until it has won a coin. */
export async function collectCoin(t, release, server) {
  const player = connect(t, release, server);
  const hero = () => player.entities().find(({ fields }) => "coins" in fields);
  await until("a hero and 30 coins", () => player.entities().length === 31);
  const start = hero();
  const away = ({ x, y }) => Math.hypot(x - start.x, y - start.y);
  const coins = player.entities().filter(({ id }) => id !== start.id);
  player.walkTo(coins.sort((a, b) => away(a) - away(b))[0]);
  await until("a coin", () => hero().fields.coins > start.fields.coins);
  assert.equal(hero().fields.label, `Player-1: ${hero().fields.coins}`);
}
