// The avatar, ahead of the server: its confirmed motion, and then what the player has done since.
// tests/vectors/prediction.json holds this and the C library to the same poses.

/** @import { Pose, Segment } from "../wire/motion.js" */
/** @import { Space } from "../wire/space.js" */
/** @import { Point } from "../wire/vector.js" */
/** @import { Entity } from "./entity.js" */

import { headingRadians, poseAt, positionAt, REST, VELOCITY, WALK } from "../wire/motion.js";
import { facingFromRadians, facingToRadians, rotationFromFacing } from "../wire/rotation.js";
import { between, isZero, lengthOf, minus, plus, samePoint, times } from "../wire/vector.js";

const ACTIONS_MAX = 512;
const REPLAY_SECONDS_MAX = 2;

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
   * @param {Space} space
   * @returns {Pose}
   */
  poseAt(avatar, newestTick, tick, space) {
    if (tick < newestTick) return poseAt(avatar.segment, tick, space);
    if (this.#step) return this.#simulate(this.#step, avatar, newestTick, tick, space);
    let segment = avatar.segment;
    for (const action of this.#actions) {
      const start = Math.max(action.tick, newestTick + 1, segment.start);
      if (start > tick) break;
      segment = obey(action, segment, start, avatar.kind.speed, space);
    }
    return poseAt(segment, tick, space);
  }

  /**
   * @param {Predict} step
   * @param {Entity} avatar
   * @param {number} newestTick
   * @param {number} tick
   * @param {Space} space
   * @returns {Pose}
   */
  #simulate(step, avatar, newestTick, tick, space) {
    const start = Math.max(newestTick, Math.ceil(tick) - REPLAY_SECONDS_MAX * space.tickRate);
    const confirmed = poseAt(avatar.segment, start, space);
    const body = {
      position: { ...confirmed.position },
      velocity: confirmed.velocity,
      entity: avatar,
    };
    const inputs = this.#actions.filter(({ input }) => input);
    let input = this.#echoedInput;
    let position = confirmed.position;
    for (let done = start, next = 0; done < tick; done++) {
      // A game moves its entities after a tick's input, so that tick's position already shows it.
      while (inputs[next]?.tick <= done + 1) input = inputs[next++].input ?? input;
      takeStep(step, body, input, space);
      position = between(position, body.position, Math.min(tick - done, 1));
    }

    const { velocity } = body;
    // A game that aims its entities has a facing of its own, which movement must not override.
    const turns = (velocity.x !== 0 || velocity.y !== 0) && !facesAside(avatar.segment);
    const facingRadians = turns ? Math.atan2(velocity.y, velocity.x) : confirmed.facingRadians;
    return {
      position,
      destination: plus(position, velocity),
      velocity,
      facingRadians,
      rotation: turns ? rotationFromFacing(facingRadians) : confirmed.rotation,
      speed: lengthOf(velocity),
      walking: false,
    };
  }
}

/**
 * As on the server, a result that is not finite is ignored, and nothing leaves the world.
 * @param {Predict} step
 * @param {Body} body
 * @param {object} input
 * @param {Space} space
 */
function takeStep(step, body, input, space) {
  const next = { ...body, position: { ...body.position }, velocity: { ...body.velocity } };
  step(next, input);
  const [position, velocity] = [next.position, next.velocity].map((each) =>
    space.project({ ...each }),
  );
  if (![position, velocity].flatMap(Object.values).every(Number.isFinite)) return;
  Object.assign(body, next, { position: space.clamp(position), velocity });
}

/**
 * The segment that the server will start for an action.
 * @param {Action} action
 * @param {Segment} segment
 * @param {number} start
 * @param {number} unitsPerSecond
 * @param {Space} space
 * @returns {Segment}
 */
function obey({ walk, steer }, segment, start, unitsPerSecond, space) {
  const from = positionAt(segment, start, space);
  /** @type {(type: number, vector: Point, speed?: number) => Segment} */
  const begin = (type, vector, speed = 0) => {
    // A rotation lasts. So does a facing, if the segment goes nowhere on the ground.
    const { x, y } = type === WALK ? minus(vector, from) : vector;
    const kept = facingToRadians(facingFromRadians(segment.facingRadians, space));
    const own = x || y ? headingRadians(type, from, vector) : kept;
    const facingRadians = segment.rotation ? segment.facingRadians : own;
    return {
      ...segment,
      type,
      start,
      from,
      vector,
      acceleration: space.zero,
      speed,
      facingRadians,
    };
  };

  if (walk) {
    const to = space.pointWithin(space.project(walk));
    const speed = space.speedSteps(unitsPerSecond);
    return samePoint(to, from) || speed === 0 ? begin(REST, space.zero) : begin(WALK, to, speed);
  }
  if (!steer) return segment;
  const direction = space.project(steer);
  const velocity = space.vectorSteps(
    times(direction, unitsPerSecond / Math.max(lengthOf(direction), 1)),
  );
  if (!isZero(velocity)) return begin(VELOCITY, velocity);
  // Letting go of a key does not cancel a click.
  return segment.type === VELOCITY ? begin(REST, space.zero) : segment;
}

/** @param {Segment} segment */
function facesAside({ type, from, vector, facingRadians, rotation }) {
  return rotation !== 0 || (type !== REST && facingRadians !== headingRadians(type, from, vector));
}
