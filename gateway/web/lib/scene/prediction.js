// The avatar, ahead of the server: its confirmed motion, and then what the player has done since.
// tests/vectors/prediction.json holds this and the C library to the same poses.

/** @import { Point, Pose, Segment } from "../wire/motion.js" */
/** @import { Entity } from "./entity.js" */

import {
  between,
  EIGHTHS_PER_UNIT,
  facingFromRadians,
  facingToRadians,
  headingRadians,
  poseAt,
  positionAt,
  REST,
  samePoint,
  TICKS_PER_SECOND,
  toEighths,
  toUnits,
  VELOCITY,
  WALK,
} from "../wire/motion.js";
import { clamp, round } from "../wire/numbers.js";

const ACTIONS_MAX = 512;
const STEPS_MAX = 2 * TICKS_PER_SECOND;

/**
 * The avatar while the library replays input over it, in units and units a second.
 * @typedef {{position: Point, velocity: Point, entity: Entity}} Body
 */

/**
 * Advances `body` by one tick under `input`, by the same rules as the server.
 * @typedef {(body: Body, input: any) => void} Predict
 */

/**
 * A command with the walk role or a change of input, with its number among its own sort.
 * @typedef {{number: number, walk?: Point, steer?: Point, input?: object}} Action
 */

export class Prediction {
  /** @type {(Action & {tick: number})[]} Not yet echoed, in the order sent. */
  #actions = [];
  #step;
  #zeroInput;
  /** The input that the server applied last. */
  #echoedInput;

  /**
   * @param {object} zeroInput
   * @param {Predict} [step]
   */
  constructor(zeroInput, step) {
    this.#step = step;
    this.#zeroInput = zeroInput;
    this.#echoedInput = zeroInput;
  }

  /**
   * @param {Action} action
   * @param {number} tick When the server should get it.
   */
  record(action, tick) {
    if (this.#actions.push({ ...action, tick }) > ACTIONS_MAX) this.#actions.shift();
  }

  /** Ticks start afresh with each world, so whatever is still in flight counts as due. */
  forgetTicks() {
    for (const action of this.#actions) action.tick = -Infinity;
  }

  /**
   * @param {number} commands How many the server has processed.
   * @param {number} inputNumber The newest input that the server is done with.
   * @param {boolean} released The server holds no input now.
   */
  confirm(commands, inputNumber, released) {
    const echoed = this.#actions.filter(({ input, number }) => input && number <= inputNumber);
    this.#echoedInput = released ? this.#zeroInput : (echoed.at(-1)?.input ?? this.#echoedInput);
    this.#actions = this.#actions.filter(
      ({ input, number }) => number > (input ? inputNumber : commands),
    );
  }

  /**
   * @param {Entity} avatar
   * @param {number} newestTick Of the newest packet, by which the server had seen no action.
   * @param {number} tick
   * @param {Point} world Its size in eighths.
   * @returns {Pose}
   */
  poseAt(avatar, newestTick, tick, world) {
    if (tick < newestTick) return poseAt(avatar.segment, tick, world);
    if (this.#step) return this.#simulate(this.#step, avatar, newestTick, tick, world);
    let segment = avatar.segment;
    for (const action of this.#actions) {
      const start = Math.max(action.tick, newestTick + 1, segment.start);
      if (start > tick) break;
      segment = obey(action, segment, start, avatar.kind.speed, world);
    }
    return poseAt(segment, tick, world);
  }

  /**
   * @param {Predict} step
   * @param {Entity} avatar
   * @param {number} newestTick
   * @param {number} tick
   * @param {Point} world
   * @returns {Pose}
   */
  #simulate(step, avatar, newestTick, tick, world) {
    const start = Math.max(newestTick, Math.ceil(tick) - STEPS_MAX);
    const confirmed = poseAt(avatar.segment, start, world);
    const body = {
      position: { ...confirmed.position },
      velocity: velocityOf(avatar.segment, confirmed),
      entity: avatar,
    };
    const inputs = this.#actions.filter(({ input }) => input);
    let input = this.#echoedInput;
    let position = confirmed.position;
    for (let done = start, next = 0; done < tick; done++) {
      // A game moves its entities after a tick's input, so that tick's position already shows it.
      while (inputs[next]?.tick <= done + 1) input = inputs[next++].input ?? input;
      takeStep(step, body, input, world);
      position = between(position, body.position, Math.min(tick - done, 1));
    }

    const { x, y } = body.velocity;
    const speed = Math.hypot(x, y);
    // A game that aims its entities has a facing of its own, which movement must not override.
    const turns = speed > 0 && !facesAside(avatar.segment);
    return {
      position,
      destination: { x: position.x + x, y: position.y + y },
      facingRadians: turns ? Math.atan2(y, x) : confirmed.facingRadians,
      speed,
      walking: false,
    };
  }
}

/**
 * As on the server, a result that is not finite is ignored, and nothing leaves the world.
 * @param {Predict} step
 * @param {Body} body
 * @param {object} input
 * @param {Point} world
 */
function takeStep(step, body, input, world) {
  const next = { ...body, position: { ...body.position }, velocity: { ...body.velocity } };
  step(next, input);
  const { position, velocity } = next;
  if (![position?.x, position?.y, velocity?.x, velocity?.y].every(Number.isFinite)) return;
  const size = toUnits(world);
  Object.assign(body, next, {
    position: { x: clamp(position.x, 0, size.x), y: clamp(position.y, 0, size.y) },
    velocity: { x: velocity.x, y: velocity.y },
  });
}

/**
 * The segment that the server will start for an action.
 * @param {Action} action
 * @param {Segment} segment
 * @param {number} start
 * @param {number} unitsPerSecond
 * @param {Point} world
 * @returns {Segment}
 */
function obey({ walk, steer }, segment, start, unitsPerSecond, world) {
  const from = positionAt(segment, start, world);
  const facingRadians = facingToRadians(facingFromRadians(segment.facingRadians));
  const rest = { ...segment, type: REST, start, from, facingRadians };
  const speed = round(unitsPerSecond * EIGHTHS_PER_UNIT);
  /** @type {(type: number, vector: Point) => Segment} */
  const begin = (type, vector) => ({
    ...rest,
    type,
    vector,
    speed,
    facingRadians: headingRadians(type, from, vector),
  });

  if (walk) {
    const { x, y } = toEighths(walk);
    const to = { x: clamp(x, 0, world.x), y: clamp(y, 0, world.y) };
    return samePoint(to, from) || speed === 0 ? rest : begin(WALK, to);
  }
  if (!steer) return segment;
  const scale = unitsPerSecond / Math.max(Math.hypot(steer.x, steer.y), 1);
  const velocity = toEighths({ x: steer.x * scale, y: steer.y * scale });
  if (velocity.x || velocity.y) return begin(VELOCITY, velocity);
  // Letting go of a key does not cancel a click.
  return segment.type === VELOCITY ? rest : segment;
}

/**
 * @param {Segment} segment
 * @param {Pose} pose
 */
function velocityOf({ type, from, vector }, { speed }) {
  if (type === VELOCITY) return toUnits(vector);
  const radians = headingRadians(type, from, vector);
  return { x: speed * Math.cos(radians), y: speed * Math.sin(radians) };
}

/** @param {Segment} segment */
function facesAside({ type, from, vector, facingRadians }) {
  return type !== REST && facingRadians !== headingRadians(type, from, vector);
}
