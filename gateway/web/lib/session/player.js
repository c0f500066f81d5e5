/** @import { Predict } from "../scene/stepper.js" */
/** @import { Scene } from "../scene/scene.js" */
/** @import { StepReport } from "../wire/step-report.js" */
/** @import { Field, Schema } from "../wire/schema.js" */
/** @import { Acks } from "./acks.js" */
/** @import { Frame } from "./link.js" */

import { Prediction } from "../scene/prediction.js";
import { CALL_MARK, frameOf } from "../wire/frames.js";
import { checkCommandSize, checkFrameSize } from "../wire/limits.js";
import { encode, zeroValue } from "../wire/values.js";
import { BlobReader } from "./blobs.js";
import { carryCommand } from "./carry.js";
import { Commands } from "./commands.js";
import { InputLog } from "./input-log.js";

/** @typedef {{write(frame: Frame): void, acks: Acks}} Uplink */

/** What lasts from a login through every resume: the streams of commands and events. */
export class Player {
  name = "";
  resumeToken = "";
  /** @type {string | null} */
  zone = null;
  saved = false;
  commands = new Commands();
  eventsReceived = 0;
  rejectionsReceived = 0;

  #blobs = new BlobReader();
  #schema;
  #scene;
  #predict;
  #input;
  /** @type {Uplink | null} Null between connections. */
  #uplink = null;

  /**
   * @param {Schema} schema
   * @param {Scene} scene
   * @param {Predict} [predict]
   */
  constructor(schema, scene, predict) {
    this.#schema = schema;
    this.#scene = scene;
    this.#predict = predict;
    this.#input = new InputLog(schema);
  }

  /**
   * @param {Uplink} uplink
   * @param {number} processedCommands From the welcome.
   * @param {object} held The input that the player holds now.
   */
  attach(uplink, processedCommands, held) {
    this.#uplink = uplink;
    this.#input.resume();
    this.#input.wanted = held;
    this.#scene.clock.sendingMs = this.#schema.inputPerTick ? this.#input.sendingMs(0) : 0;
    this.#scene.prediction = new Prediction(zeroValue(this.#schema.input), this.#predict);
    this.commands.confirm(processedCommands);
    for (const frame of this.commands.unconfirmed) uplink.write(frame);
  }

  /**
   * The same player in another zone, where only its unprocessed commands carry on.
   * @param {Schema} schema
   * @param {number} processedCommands From the welcome.
   */
  arrive(schema, processedCommands) {
    const player = new Player(schema, this.#scene, this.#predict);
    player.commands = this.commands;
    player.commands.confirmed = processedCommands;
    player.commands.unconfirmed = this.commands.unconfirmed.map((frame) =>
      carryCommand(frame, this.#schema, schema),
    );
    return player;
  }

  detach() {
    this.#uplink = null;
  }

  /**
   * @param {string} op
   * @param {unknown} args
   * @param {number} now
   * @param {{isCall?: boolean}} [options]
   * @returns {boolean} False when there are too many commands at once.
   */
  send(op, args, now, { isCall = false } = {}) {
    const command = this.#schema.commands.find(({ name }) => name === op);
    if (!command) throw new TypeError(`${this.#schema.id} has no command "${op}"`);
    const value = encode(command, args);
    const frame = (isCall ? CALL_MARK : "") + frameOf(op, value);
    checkCommandSize(op, value, isCall);
    checkFrameSize(frame);

    const commandsBefore = this.commands.count;
    if (!this.commands.add(frame, now)) return false;
    if (!this.#uplink) return true;

    // Input by the tick keeps to its ticks, and so has no order with commands.
    if (!this.#schema.inputPerTick) {
      if (this.#input.isDue(true, now)) this.#logInput(commandsBefore, now);
      for (const packet of this.#input.takeUnreceived(now)) this.#uplink.write(packet);
    }
    this.#sendSight(this.#uplink);
    this.#uplink.write(frame);
    if (command.role === "walk") {
      const walk = { number: this.commands.count, walk: pointOf(command, value) };
      this.#scene.prediction?.record(walk, Math.floor(this.#scene.clock.presentTick));
    }
    return true;
  }

  /**
   * @param {object} held
   * @param {number} now
   */
  hold(held, now) {
    this.#input.wanted = held;
    this.flush(now);
  }

  /** @param {number} now */
  flush(now) {
    if (this.#input.isDue(false, now)) this.#logInput(this.commands.count, now);
    const packet = this.#uplink && this.#input.take(now);
    if (packet) this.#uplink?.write(packet);
  }

  /**
   * @param {number[]} echo
   * @param {StepReport | undefined} report
   * @param {{loss: number, worstRttMs: number}} link Its loss is a share.
   * @param {number} now
   */
  confirm([commands, held, , released = 0], report, { loss, worstRttMs }, now) {
    const [input, isReleased] = [held || released, held === 0];
    const { clock, prediction } = this.#scene;
    this.commands.confirm(commands);
    prediction?.confirm(commands, input, isReleased);
    const waiting = report?.waitingInputs ?? 0;
    const leadMs = this.#input.confirm(input + waiting, isReleased && waiting === 0, now);
    if (!report) return;
    // On TCP repeats cannot outlast a loss, since they queue behind it.
    clock.sendingMs = this.#input.sendingMs(loss) + Math.max(worstRttMs - clock.rttMs, 0);
    if (leadMs !== null && report.earlyTicks !== null) {
      clock.observeInput(leadMs, report.earlyTicks, now);
    }
  }

  /** @param {{totalBytes: number, offset: number, piece: Uint8Array}} message */
  receiveBlobPiece({ totalBytes, offset, piece }) {
    this.eventsReceived++;
    return this.#blobs.add(totalBytes, offset, piece);
  }

  /**
   * Only what is sent is predicted.
   * @param {number} commandsBefore
   * @param {number} now
   */
  #logInput(commandsBefore, now) {
    const { clock, prediction } = this.#scene;
    const { input: field, inputPerTick } = this.#schema;
    if (inputPerTick) this.#scene.advance(now);
    const stamp = inputPerTick ? prediction?.nextTick(clock.presentTick) : undefined;
    const { number, tick, value } = this.#input.add(
      { commandsBefore, tick: stamp ?? Math.floor(clock.presentTick), leadMs: clock.leadMs },
      now,
    );
    const steer = field.role === "steer" ? pointOf(field, encode(field, value)) : undefined;
    prediction?.record({ number, steer, input: value }, clock.started ? tick : -Infinity);
  }

  /** @param {Uplink} uplink */
  #sendSight({ write, acks }) {
    if (!this.#scene.synced || acks.newest === null) return;
    if (!this.#schema.kinds.some((kind) => kind.rewind)) return;
    const { renderTick } = this.#scene.clock;
    const whole = Math.floor(renderTick);
    const sight = [whole >>> 0, Math.floor((renderTick - whole) * 256)];
    write(frameOf("sight", [...sight, acks.newest, acks.earlierBits]));
  }
}

/**
 * What the walk or the steer role reads from a struct, as freshet_to_point does.
 * @param {Field} struct
 * @param {unknown[]} value
 */
function pointOf({ members }, [x, y, z]) {
  return { x: Number(x), y: Number(y), z: (members[2]?.name === "z" && Number(z)) || 0 };
}
