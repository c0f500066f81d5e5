// Writes arena.json: walks through one map, which the server's physics and the page's must both end
// at the same points. Run it after a change to the rules of movement.

import { writeFileSync } from "node:fs";
import { TileMap } from "../../server/games/arena/web/arena/map.js";
import { step } from "../../server/games/arena/web/arena/physics.js";

const rows = ["#######", "#.....#", "#.##..#", "#.#.*.#", "#...#.#", "#.....#", "#######"];
const map = new TileMap(new TextEncoder().encode(rows.join("")));
const starts = [
  [72, 72],
  [168, 168],
  [210.125, 81.5],
  [64, 262.75],
];
const directions = [
  [1, 0],
  [0, -1],
  [1, 1],
  [-1, 1],
  [-1, -1],
  [0.3, 0.4],
  [0.924, -0.383],
];

const walks = starts.flatMap((from) =>
  directions.flatMap((direction) =>
    [9, 70].map((ticks) => {
      let body = { position: { x: from[0], y: from[1] } };
      for (let i = 0; i < ticks; i++) {
        body = step(map, body.position, { x: direction[0], y: direction[1] });
      }
      const [to, velocity] = [body.position, body.velocity].map(({ x, y }) =>
        [x, y].map((number) => Number(number.toFixed(6))),
      );
      return JSON.stringify({ from, direction, ticks, to, velocity });
    }),
  ),
);
const text = `{"rows":${JSON.stringify(rows)},"walks":[\n${walks.join(",\n")}\n]}\n`;
writeFileSync(new URL("arena.json", import.meta.url), text);
