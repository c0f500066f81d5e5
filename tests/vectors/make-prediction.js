// Writes prediction.json: seeded cases, each with the pose that the JavaScript library predicts.
//
//     node tests/vectors/make-prediction.js > tests/vectors/prediction.json
//
// Motions are in eighths and all else in units. `hooked` cases use `thrust` below.

import { Prediction } from "../../gateway/web/lib/scene/prediction.js";
import { headingRadians, REST, WALK } from "../../gateway/web/lib/wire/motion.js";
import { facingToRadians } from "../../gateway/web/lib/wire/rotation.js";
import { Space } from "../../gateway/web/lib/wire/space.js";

const CASES = 160;
const WORLD = { x: 3200, y: 3200 };
const SPACE = new Space(undefined, { x: 400, y: 400 });
const KIND = { speed: 100, fields: [] };

/** tests/client/prediction_test.c has the same rule. It gives no number for the input (-1, -1). */
function thrust({ position, velocity }, { x, y }) {
  velocity.x += x === -1 && y === -1 ? Number.NaN : 10 * x;
  velocity.y += 10 * y;
  position.x += velocity.x / 60;
  position.y += velocity.y / 60;
}

let seed = 1;
function below(limit) {
  seed = (seed * 48271) % (2 ** 31 - 1);
  return seed % limit;
}

const pick = (...choices) => choices[below(choices.length)];
const point = ([x, y]) => ({ x, y });
const anywhere = () => [below(WORLD.x + 1), below(WORLD.y + 1)];

function anyMotion(newest) {
  const type = below(3);
  const vector = [[0, 0], anywhere(), [below(1600) - 800, below(1600) - 800]][type];
  const facing = pick(null, null, below(65536));
  const start = newest - below(60);
  return { type, from: anywhere(), vector, speed: type === WALK ? 800 : 0, start, facing };
}

function anyActions(newest) {
  const axis = () => pick(-1, 0, 0, 0.001, 0.5, 1);
  let tick = newest - 3;
  return Array.from({ length: below(5) }, () => {
    tick += below(6);
    if (below(3) > 0) return { tick, input: [axis(), axis()] };
    return { tick, walk: [below(500) - 50, below(500) - 50] };
  });
}

function predict({ motion, actions, echo, newest, at, hooked }) {
  const prediction = new Prediction({ x: 0, y: 0 }, hooked ? thrust : undefined);
  let [commands, inputs] = [0, 0];
  for (const { tick, walk, input } of actions) {
    if (walk) prediction.record({ number: ++commands, walk: point(walk) }, tick);
    else prediction.record({ number: ++inputs, steer: point(input), input: point(input) }, tick);
  }
  prediction.confirm(...echo, echo[1] === 0);

  const [from, vector] = [point(motion.from), point(motion.vector)];
  const heading = motion.type === REST ? 0 : headingRadians(motion.type, from, vector);
  const facingRadians = motion.facing === null ? heading : facingToRadians(motion.facing);
  const segment = { ...motion, from, vector, acceleration: SPACE.zero, facingRadians, rotation: 0 };
  const pose = prediction.poseAt({ segment, kind: KIND }, newest, at, SPACE);
  const { position, destination, speed, walking } = pose;
  const numbers = [position.x, position.y, destination.x, destination.y, pose.facingRadians, speed];
  return { pose: numbers.map((number) => Number(number.toFixed(6))), walking };
}

const lines = Array.from({ length: CASES }, (_, index) => {
  const newest = 1000;
  const actions = anyActions(newest);
  const echo = ["walk", "input"].map((key) => (actions.some((each) => each[key]) ? below(2) : 0));
  const at = newest + pick(below(12) - 2, below(80), below(80), below(80), 500 + below(80)) / 4;
  const given = { hooked: index % 2 === 1, motion: anyMotion(newest), actions, echo, newest, at };
  return JSON.stringify({ ...given, ...predict(given) });
});
console.log(`[\n${lines.join(",\n")}\n]`);
