// Writes steps.json: seeded cases of a game with input_per_tick. Each has an input packet and a
// step report in base64, and the state that the JavaScript library predicts from the two.
//
//     node tests/vectors/make-steps.js > tests/vectors/steps.json

import { Prediction } from "../../gateway/web/lib/scene/prediction.js";
import { inputPacket } from "../../gateway/web/lib/wire/input.js";
import { REST } from "../../gateway/web/lib/wire/motion.js";
import { readSchema } from "../../gateway/web/lib/wire/schema.js";
import { Space } from "../../gateway/web/lib/wire/space.js";
import { readStepReport } from "../../gateway/web/lib/wire/step-report.js";
import { conform, zeroValue } from "../../gateway/web/lib/wire/values.js";
import { stepReport } from "../js/packets.js";

const CASES = 60;

/** tests/client/steps_test.c has the same schema and the same rule. */
const WIRE_SCHEMA = {
  tick_rate: 30,
  axes: 3,
  resolution: 64,
  input_per_tick: true,
  kinds: [
    {
      name: "flyer",
      fields: [
        { name: "score", type: "int" },
        { name: "flaps", type: "int", min: 0, max: 3, predicted: true },
        { name: "fuel", type: "number", min: 0, max: 9, step: 0.01, predicted: true },
      ],
    },
  ],
  input: {
    members: [
      { name: "turn", type: "number", min: -4, max: 4 },
      { name: "flap", type: "bool" },
      { name: "gear", type: "int" },
      { name: "target", type: "entity" },
      { name: "note", type: "string" },
      { name: "keys", type: "list", members: [{ name: "code", type: "bytes" }] },
    ],
  },
};

function fly(body, { turn, flap }) {
  const { position, velocity, fields } = body;
  velocity.x += Math.cos(turn + (body.tick % 7));
  velocity.y += Math.sin(turn) * fields.fuel;
  velocity.z += flap ? 2.1 : -0.33;
  for (const axis of ["x", "y", "z"]) position[axis] += velocity[axis] / 30;
  fields.flaps += flap;
  fields.fuel -= 0.037;
  if (turn > 3) body.facingRadians = turn;
  body.teleported = body.tick % 5 === 0;
}

let seed = 7;
function below(limit) {
  seed = (seed * 48271) % (2 ** 31 - 1);
  return seed % limit;
}

const schema = readSchema(WIRE_SCHEMA);
const space = new Space(schema, { x: 40, y: 40, z: 20 }, { x: -20, y: -20, z: 0 });
const pick = (...choices) => choices[below(choices.length)];
const anyUnits = (reach) => (below(2 * reach * 65536) - reach * 65536) / 65536;

function anyChanges(reportTick) {
  let [value, tick, number] = [zeroValue(schema.input), reportTick - 2, below(70000)];
  return Array.from({ length: 1 + below(8) }, () => {
    const changed = pick(
      { turn: anyUnits(4) },
      { turn: value.turn * 0.999, gear: value.gear + 1 },
      { flap: !value.flap },
      { flap: !value.flap },
      { gear: -below(2 ** 30), target: below(2 ** 30) * 2 ** 20 },
      { note: pick("", "é"), keys: pick([], [{ code: Uint8Array.of(0, 255) }]) },
    );
    value = conform(schema.input, { ...value, ...changed });
    tick += pick(0, 0, 1, 4);
    return { number: ++number, commandsBefore: 2, tick, value };
  });
}

const lines = Array.from({ length: CASES }, () => {
  const tick = pick(1000, 2 ** 32 - 3);
  const changes = anyChanges(tick);
  const report = stepReport(WIRE_SCHEMA, {
    waiting: below(4),
    early: pick(undefined, below(30) - 15),
    position: [anyUnits(20), anyUnits(20), 1 + anyUnits(1)],
    velocity: [anyUnits(30), anyUnits(3), anyUnits(3)],
    fields: [below(4), below(90) / 10],
  });
  const prediction = new Prediction(zeroValue(schema.input), fly);
  for (const change of changes) prediction.record({ ...change, input: change.value }, change.tick);
  prediction.observe(tick, readStepReport(report, schema).avatar);

  const still = { from: space.zero, vector: space.zero, facingRadians: 0, rotation: 0 };
  const segment = { type: REST, start: tick, ...still };
  const avatar = { kind: schema.kinds[0], fields: { score: 0 }, segment };
  const at = tick + pick(below(80), below(80), below(400)) / 4;
  const { position, velocity, facingRadians } = prediction.poseAt(avatar, tick, at, space);
  const fields = prediction.fieldsAt(avatar, tick, at, space);
  return JSON.stringify({
    input: Buffer.from(inputPacket(schema.input, changes, true).packet).toString("base64"),
    report: Buffer.from(report).toString("base64"),
    tick,
    at,
    state: [position, velocity, fields].flatMap(Object.values),
    facing: Number(facingRadians.toFixed(6)),
  });
});
console.log(`[\n${lines.join(",\n")}\n]`);
