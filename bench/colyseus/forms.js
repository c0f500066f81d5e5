// Two ways to keep a walking character in Colyseus's state.

import { schema, t } from "@colyseus/schema";
import { sharedClockMs } from "./settings.js";

/**
 * @typedef {object} Walker The server's own account of a character.
 * @property {number} x
 * @property {number} y
 * @property {number} toX
 * @property {number} toY
 * @property {any} shown Its schema instance.
 *
 * @typedef {object} Form
 * @property {any} Character The schema class.
 * @property {(walker: Walker) => void} onWalk At the spawn, and at each new destination.
 * @property {(walker: Walker) => void} onStep After each step that moved it.
 */

/** @type {Form} As Colyseus's manual advises: the position, at every step. */
const docs = {
  Character: schema(
    { name: t.string(), x: t.float32(), y: t.float32(), angle: t.float32() },
    "Character",
  ),
  onWalk(walker) {
    walker.shown.angle = Math.atan2(walker.toY - walker.y, walker.toX - walker.x);
    docs.onStep(walker);
  },
  onStep({ x, y, shown }) {
    shown.x = x;
    shown.y = y;
  },
};

/** @type {Form} Intent, as Freshet sends it, and not even the arrival. */
const tuned = {
  Character: schema(
    {
      name: t.string(),
      fromX: t.int16(),
      fromY: t.int16(),
      toX: t.int16(),
      toY: t.int16(),
      startMs: t.uint32(),
    },
    "TunedCharacter",
  ),
  onWalk({ x, y, toX, toY, shown }) {
    shown.fromX = Math.round(x);
    shown.fromY = Math.round(y);
    shown.toX = toX;
    shown.toY = toY;
    shown.startMs = sharedClockMs();
  },
  onStep() {},
};

export const FORMS = { docs, tuned };
