import WebSocket from "ws";
import { Client } from "../../../gateway/web/lib/index.js";
import { distanceBetween } from "../../../server/games/arena/web/arena/geometry.js";
import { indexOf, TILE_UNITS, TileMap, WALL } from "../../../server/games/arena/web/arena/map.js";
import { step } from "../../../server/games/arena/web/arena/physics.js";
import { defer } from "./cleanup.js";
import { until } from "./wait.js";

const STEPS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
];

/** An arena player in Node that finds its own way. */
export class Runner {
  map;

  static async join(t, { address }, name, join) {
    const runner = new Runner();
    const predict = (body, input) =>
      runner.map && Object.assign(body, step(runner.map, body.position, input));
    runner.client = new Client({ url: `ws://${address}/`, name, join, predict, WebSocket });
    runner.client.on("blob", ({ bytes }) => (runner.map = new TileMap(bytes)));
    defer(t, () => runner.client.leave());
    await until("the runner to spawn", () => runner.map && runner.client.view.avatar);
    return runner;
  }

  placeOf(name) {
    const entities = [...this.client.entities.values()];
    return entities.find(({ fields }) => fields.name === name)?.confirmed.position;
  }

  /** Resolves when it stands in the goal's tile. */
  async runTo(goal) {
    const next = this.#nextTiles(goal);
    await until(`the runner to reach ${goal.x},${goal.y}`, () => {
      const at = this.client.view.avatar.pose.position;
      const to = next.get(`${indexOf(at.x)},${indexOf(at.y)}`);
      const length = to && distanceBetween(at, to);
      this.client.hold(to ? { x: (to.x - at.x) / length, y: (to.y - at.y) / length } : {});
      return to === null;
    });
  }

  /** For each open tile, the center of the next one on the way; null for the goal's. */
  #nextTiles(goal) {
    const queue = [[indexOf(goal.x), indexOf(goal.y)]];
    const next = new Map([[String(queue[0]), null]]);
    for (const [column, row] of queue) {
      for (const tile of STEPS.map(([dx, dy]) => [column + dx, row + dy])) {
        if (next.has(String(tile)) || this.map.tile(...tile) === WALL) continue;
        next.set(String(tile), { x: (column + 0.5) * TILE_UNITS, y: (row + 0.5) * TILE_UNITS });
        queue.push(tile);
      }
    }
    return next;
  }
}
