// The stock page draws a plan of the world: seen from above, from its lowest corner, and in units
// that suit its figures. For a game that keeps the default origin and resolution, the two are one.

/** @import { Point } from "../lib/index.js" */

import { RESOLUTION_DEFAULT } from "../lib/wire/space.js";
import { FIGURE_RADIUS } from "./figures.js";
import { client } from "./game.js";

let origin = { x: 0, y: 0 };

/** `scale` is the plan's units in one of the world's. */
export const plan = { scale: 1, size: { x: 0, y: 0 } };

client.on("world", (world) => {
  const { resolution, kinds } = client.schema ?? {};
  // A game with a resolution of its own has units of its own, such as metres.
  const shown = resolution !== RESOLUTION_DEFAULT && kinds?.find(({ role }) => role !== "hidden");
  plan.scale = shown ? FIGURE_RADIUS / shown.radius : 1;
  plan.size = { x: world.size.x * plan.scale, y: world.size.y * plan.scale };
  origin = world.origin;
});

/** @type {(inWorld: Point) => Point} */
export const toPlan = ({ x, y }) => ({
  x: (x - origin.x) * plan.scale,
  y: (y - origin.y) * plan.scale,
});

/** @type {(onPlan: Point) => Point} */
export const fromPlan = ({ x, y }) => ({
  x: origin.x + x / plan.scale,
  y: origin.y + y / plan.scale,
});
