// The avatar, ahead of the server: its confirmed motion, and then what the player has done since.
// tests/vectors/prediction.json holds this and the C library to the same poses.

/** @import { Pose, Segment } from "../wire/motion.js" */
/** @import { Space } from "../wire/space.js" */
/** @import { ExactState } from "../wire/step-report.js" */
/** @import { Point } from "../wire/vector.js" */
/** @import { Entity } from "./entity.js" */
/** @import { BodyState, Predict } from "./stepper.js" */

import { hasBlip } from "../wire/input.js";
import { headingRadians, poseAt, positionAt, REST, VELOCITY, WALK } from "../wire/motion.js";
import { clamp } from "../wire/numbers.js";
import { facingFromRadians, facingToRadians, rotationFromFacing } from "../wire/rotation.js";
import { between, isZero, lengthOf, minus, plus, samePoint, times } from "../wire/vector.js";
import { Stepper } from "./stepper.js";

const ACTIONS_MAX = 512;
const REPLAY_SECONDS_MAX = 2;

/**
 * How far the stepper has got from what the server confirmed.
 * @typedef {{avatar: Entity, state: BodyState, input: object, nextAction: number}} Replay
 */

/**
 * A command with the walk role or a change of input, with its number among its own sort.
 * @typedef {{number: number, walk?: Point, steer?: Point, input?: object}} Action
 */

export class Prediction {
  /** @type {(Action & {tick: number})[]} Not yet echoed, in the order sent. */
  #actions = [];
  /** Without one, prediction goes by the walk and steer roles. */
  #stepper;
  /** @type {Replay | null} Null once anything that it went by has changed. */
  #replay = null;
  /** @type {(ExactState & {tick: number}) | null} From the newest step report. */
  #exact = null;
  #zeroInput;
  /** The input that the server applied last. */
  #echoedInput;

  /**
   * @param {object} zeroInput
   * @param {Predict} [step]
   */
  constructor(zeroInput, step) {
    this.#stepper = step && new Stepper(step);
    this.#zeroInput = zeroInput;
    this.#echoedInput = zeroInput;
  }

  /**
   * @param {Action} action
   * @param {number} tick When the server should get it.
   */
  record(action, tick) {
    const isFull = this.#actions.push({ ...action, tick }) > ACTIONS_MAX;
    if (isFull) this.#actions.shift();
    if (isFull || tick <= (this.#replay?.state.tick ?? -Infinity)) this.#replay = null;
  }

  /**
   * The first tick of which nothing has been drawn.
   * @param {number} presentTick
   */
  nextTick(presentTick) {
    const next = Math.floor(presentTick) + 1;
    return this.#stepper && this.#stepper.newestTick >= next ? next + 1 : next;
  }

  /**
   * Call it for each packet.
   * @param {number} tick
   * @param {ExactState | null} [exact] Undefined unless the packet has a step report.
   * @returns How many ticks that has checked, and whether they were predicted rightly.
   */
  observe(tick, exact) {
    this.#replay = null;
    if (exact === undefined) return undefined;
    this.#exact = exact && { ...exact, tick };
    return this.#stepper?.check(tick, exact);
  }

  /**
   * Only the predicted ones. It takes what `poseAt` does.
   * @type {(avatar: Entity, newestTick: number, tick: number, space: Space) => object | undefined}
   */
  fieldsAt(avatar, newestTick, tick, space) {
    if (this.#exact?.kind !== avatar.kind) return undefined;
    this.poseAt(avatar, newestTick, tick, space);
    return this.#replay?.state.fields;
  }

  /** Ticks start afresh with each world, so whatever is still in flight counts as due. */
  forgetTicks() {
    for (const action of this.#actions) action.tick = -Infinity;
    this.#replay = this.#exact = null;
    this.#stepper?.forgetTicks();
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
    this.#replay = null;
  }

  /**
   * @param {Entity} avatar
   * @param {number} newestTick Of the newest packet, by which the server had seen no action.
   * @param {number} tick
   * @param {Space} space
   * @returns {Pose}
   */
  poseAt(avatar, newestTick, tick, space) {
    const exact = this.#exact?.kind === avatar.kind ? this.#exact : null;
    const ticksMax = REPLAY_SECONDS_MAX * space.tickRate;
    // An exact state cannot be moved on by a guess, so in an outage the avatar comes to a halt.
    if (this.#stepper && exact) {
      if (this.#replay?.avatar !== avatar || tick <= this.#replay.state.tick - 1) {
        this.#replay = this.#startReplay(avatar, exact, true);
      }
      const at = clamp(tick, exact.tick, exact.tick + ticksMax);
      return this.#simulate(this.#stepper, this.#replay, at, space);
    }
    if (tick < newestTick) return poseAt(avatar.segment, tick, space);
    // Packets may be seconds apart, and what the step reads of its page can change meanwhile.
    if (this.#stepper) {
      const start = Math.max(newestTick, Math.ceil(tick) - ticksMax);
      const { position, velocity } = poseAt(avatar.segment, start, space);
      const from = { tick: start, position, velocity, fields: {} };
      return this.#simulate(this.#stepper, this.#startReplay(avatar, from, false), tick, space);
    }
    let segment = avatar.segment;
    for (const action of this.#actions) {
      const start = Math.max(action.tick, newestTick + 1, segment.start);
      if (start > tick) break;
      segment = obey(action, segment, start, avatar.kind.speed, space);
    }
    return poseAt(segment, tick, space);
  }

  /**
   * @param {Entity} avatar
   * @param {Pick<BodyState, "tick" | "position" | "velocity" | "fields">} from
   * @param {boolean} isExact
   * @returns {Replay}
   */
  #startReplay(avatar, from, isExact) {
    const state = { ...from, positionBefore: from.position, facingRadians: Number.NaN, isExact };
    return { avatar, state, input: this.#echoedInput, nextAction: 0 };
  }

  /**
   * As the server does, it stops at a press or a release that the next change would hide.
   * @param {Replay} replay
   */
  #takeInput(replay) {
    const before = replay.input;
    for (; replay.nextAction < this.#actions.length; replay.nextAction++) {
      const { input, tick } = this.#actions[replay.nextAction];
      if (!input) continue;
      if (tick > replay.state.tick + 1 || hasBlip(before, replay.input, input)) return;
      replay.input = input;
    }
  }

  /**
   * @param {Stepper} stepper
   * @param {Replay} replay
   * @param {number} tick
   * @param {Space} space
   */
  #simulate(stepper, replay, tick, space) {
    // A game moves its entities after a tick's input, so that tick's position already shows it.
    while (replay.state.tick < tick) {
      this.#takeInput(replay);
      replay.state = stepper.step(replay.state, replay.input, replay.avatar, space);
    }
    return poseOf(replay.state, tick, replay.avatar.segment, space);
  }
}

/**
 * @param {BodyState} state
 * @param {number} tick No later than the state's, and less than one before it.
 * @param {Segment} segment
 * @param {Space} space
 * @returns {Pose}
 */
function poseOf(state, tick, segment, space) {
  const { velocity } = state;
  const position = between(state.positionBefore, state.position, tick - (state.tick - 1));
  let { facingRadians } = state;
  // A game that aims its entities has a facing of its own, which movement must not override.
  if (Number.isNaN(facingRadians) && (velocity.x || velocity.y) && !facesAside(segment)) {
    facingRadians = Math.atan2(velocity.y, velocity.x);
  }
  const facing = Number.isNaN(facingRadians)
    ? poseAt(segment, tick, space)
    : { facingRadians, rotation: rotationFromFacing(facingRadians) };
  return {
    position,
    destination: plus(position, velocity),
    velocity,
    facingRadians: facing.facingRadians,
    rotation: facing.rotation,
    speed: lengthOf(velocity),
    walking: false,
  };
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
