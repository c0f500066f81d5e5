/** @import { Field } from "../wire/schema.js" */
/** @import { Space } from "../wire/space.js" */
/** @import { ExactState } from "../wire/step-report.js" */
/** @import { Point } from "../wire/vector.js" */
/** @import { Entity } from "./entity.js" */

import { exactRound } from "../wire/step-report.js";
import { conform, sameValue } from "../wire/values.js";
import { eachAxis, samePoint } from "../wire/vector.js";

const GUESSES_MAX = 960;

/**
 * The avatar while the library replays input over it, in units and units a second.
 * @typedef {object} Body
 * @property {Point} position
 * @property {Point} velocity
 * @property {Entity} entity
 * @property {number} tick The one being stepped: `freshet_tick` in the server's `on_tick`, modulo 2³².
 * @property {Record<string, any>} fields Assign to the predicted ones. A value that does not fit is
 *   ignored, as on the server.
 * @property {boolean} replay This tick has been stepped before, so play no sound for it.
 * @property {boolean} teleported Set it, and the way to `position` is not drawn.
 * @property {number} facingRadians NaN. Set it to turn the avatar.
 */

/**
 * Advances `body` by one tick under `input`, by the same rules as the server.
 * @typedef {(body: Body, input: any) => void} Predict
 */

/**
 * @typedef {object} BodyState
 * @property {number} tick
 * @property {Point} position
 * @property {Point} velocity
 * @property {Record<string, any>} fields Only the predicted ones.
 * @property {Point} positionBefore Where the way to it starts.
 * @property {number} facingRadians NaN until a step sets it.
 * @property {boolean} isExact It comes from a step report, and is rounded as on the server.
 */

/** Runs the game's own step, and remembers its first result for each tick. */
export class Stepper {
  /** That was ever stepped. */
  newestTick = -Infinity;

  #step;
  /** @type {BodyState[]} Not checked yet. */
  #guesses = [];

  /** @param {Predict} step */
  constructor(step) {
    this.#step = step;
  }

  /** For a world whose ticks may be any. */
  forgetTicks() {
    this.newestTick = -Infinity;
    this.#guesses = [];
  }

  /**
   * @param {BodyState} before
   * @param {object} input
   * @param {Entity} entity
   * @param {Space} space
   * @returns {BodyState}
   */
  step(before, input, entity, space) {
    const tick = before.tick + 1;
    const replay = tick <= this.newestTick;
    /** @type {Body} */
    const body = {
      position: { ...before.position },
      velocity: { ...before.velocity },
      entity,
      tick: tick >>> 0,
      fields: { ...entity.fields, ...mapValues(before.fields, copyOf) },
      replay,
      teleported: false,
      facingRadians: Number.NaN,
    };
    this.#step(body, input);
    const state = { ...before, tick, ...motionAfter(before, body, space) };
    if (Number.isFinite(body.facingRadians)) state.facingRadians = body.facingRadians;
    const predicted = entity.kind.fields.filter(({ name }) => Object.hasOwn(before.fields, name));
    state.fields = Object.fromEntries(
      predicted.map((each) => [
        each.name,
        valueAfter(each, before.fields[each.name], body.fields?.[each.name]),
      ]),
    );
    if (replay) return state;
    this.newestTick = tick;
    if (state.isExact && this.#guesses.length < GUESSES_MAX) this.#guesses.push(state);
    return state;
  }

  /**
   * The server's verdict on `tick` also stands for the ticks since the last.
   * @param {number} tick
   * @param {ExactState | null} exact
   * @returns {{ticks: number, wereRight: boolean}}
   */
  check(tick, exact) {
    const checked = this.#guesses.filter((guess) => guess.tick <= tick);
    this.#guesses.splice(0, checked.length);
    const guess = checked.at(-1);
    if (!exact || guess?.tick !== tick) return { ticks: 0, wereRight: true };
    const wereRight =
      samePoint(guess.position, exact.position) &&
      samePoint(guess.velocity, exact.velocity) &&
      sameValue(guess.fields, exact.fields);
    return { ticks: checked.length, wereRight };
  }
}

/** @type {(object: Record<string, any>, change: (value: any) => any) => Record<string, any>} */
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));

/** @param {unknown} value */
const copyOf = (value) => (typeof value === "object" ? structuredClone(value) : value);

/**
 * As on the server, a result that is not finite is ignored, and nothing leaves the world.
 * @param {BodyState} before
 * @param {Body} body
 * @param {Space} space
 */
function motionAfter(before, body, space) {
  const given = [body.position, body.velocity].map((each) => space.project({ ...each }));
  if (!given.flatMap(Object.values).every(Number.isFinite)) {
    return { positionBefore: before.position };
  }
  const [position, velocity] = [space.clamp(given[0]), given[1]].map((point) =>
    before.isExact ? eachAxis(point, (axis) => exactRound(point[axis])) : point,
  );
  return { position, velocity, positionBefore: body.teleported ? position : before.position };
}

/**
 * @param {Field} field
 * @param {unknown} before
 * @param {unknown} given
 */
function valueAfter(field, before, given) {
  try {
    return given === before ? before : conform(field, given);
  } catch {
    return before;
  }
}
