// The client, and the hook that lets it predict the player's climber.

/** @import { Point } from "../lib/index.js" */
/** @import { Climber, Platform, Steps } from "./step.js" */

import { connect } from "../page/connect.js";
import { byName } from "../page/match/by-name.js";
import { METRE, step, TICK_RATE } from "./step.js";

const SPEED_SCALE = METRE / TICK_RATE;

/** @type {Platform[] | null} */
export let course = null;

/** @type {((before: Climber, after: Climber, fell: boolean) => void)[]} Told of each tick once. */
export const stepListeners = [];

export const client = connect({
  game: "summit",
  gameVersion: 1,
  watch: false,
  predict(body, input) {
    if (!course) return;
    const read = () => ({
      .../** @type {Climber} */ (body.fields),
      position: stepsOf(body.position, METRE),
      velocity: stepsOf(body.velocity, SPEED_SCALE),
    });
    const climber = read();
    const fell = step(climber, input, course, body.tick);
    if (!body.replay) for (const listener of stepListeners) listener(read(), climber, fell);

    body.teleported = fell;
    const { position, velocity, ...fields } = climber;
    body.position = pointOf(position);
    body.velocity = pointOf(velocity, SPEED_SCALE);
    Object.assign(body.fields, fields);
    if (input.x || input.y) body.facingRadians = Math.atan2(input.y, input.x);
  },
});

export const { all, onEntity, onMessage } = byName(client);

onMessage("course", (platforms) => {
  course = platforms;
});
client.on("reset", () => {
  course = null;
});

/** @type {(point: Point, scale: number) => Steps} */
function stepsOf({ x, y, z = 0 }, scale) {
  return { x: Math.round(x * scale), y: Math.round(y * scale), z: Math.round(z * scale) };
}

/** @param {Steps} steps */
export function pointOf({ x, y, z }, scale = METRE) {
  return { x: x / scale, y: y / scale, z: z / scale };
}
