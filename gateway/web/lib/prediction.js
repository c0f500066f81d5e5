// The avatar, ahead of the server: its confirmed motion, and then what the player has done since.

/** @import { Entity } from "./entity.js" */
/** @import { Point, Pose, Segment } from "./motion.js" */

import {
  between,
  EIGHTHS_PER_UNIT,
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
} from "./motion.js";
import { clamp, round } from "./numbers.js";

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
    // Of the changes that waited for one number, only the last was sent.
    const echoed = this.#actions.filter(({ input, number }) => input && number === inputNumber);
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
      const start = Math.max(action.tick, newestTick, segment.start);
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
    const confirmed = poseAt(avatar.segment, newestTick, world);
    const body = {
      position: { ...confirmed.position },
      velocity: velocityOf(avatar.segment, confirmed),
      entity: avatar,
    };
    const inputs = this.#actions.filter(({ input }) => input);
    const steps = Math.min(tick - newestTick, STEPS_MAX);
    let input = this.#echoedInput;
    let position = confirmed.position;
    for (let done = 0, next = 0; done < steps; done++) {
      // A game moves its entities after a tick's input, so that tick's position already shows it.
      const stepTick = newestTick + done + 1;
      while (inputs[next]?.tick <= stepTick) input = inputs[next++].input ?? input;
      step(body, input);
      position = between(position, body.position, Math.min(steps - done, 1));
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
  const rest = { ...segment, type: REST, start, from };
  /** @type {(type: number, vector: Point) => Segment} */
  const begin = (type, vector) => ({
    ...rest,
    type,
    vector,
    speed: round(unitsPerSecond * EIGHTHS_PER_UNIT),
    facingRadians: headingRadians(type, from, vector),
  });

  if (walk) {
    const { x, y } = toEighths(walk);
    const to = { x: clamp(x, 0, world.x), y: clamp(y, 0, world.y) };
    return samePoint(to, from) ? rest : begin(WALK, to);
  }
  if (!steer) return segment;
  const length = Math.hypot(steer.x, steer.y);
  // Letting go of a key does not cancel a click.
  if (length === 0) return segment.type === VELOCITY ? rest : segment;
  const scale = unitsPerSecond / Math.max(length, 1);
  return begin(VELOCITY, toEighths({ x: steer.x * scale, y: steer.y * scale }));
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
