/** @import { Predict } from "../scene/prediction.js" */
/** @import { Scene } from "../scene/scene.js" */
/** @import { Field, Schema } from "../wire/schema.js" */
/** @import { Acks } from "./acks.js" */
/** @import { Input } from "./input.js" */

import { Prediction } from "../scene/prediction.js";
import { CALL_MARK, frameOf } from "../wire/frames.js";
import { checkCommandSize, checkFrameSize } from "../wire/limits.js";
import { decode, encode, zeroValue } from "../wire/values.js";
import { BlobReader } from "./blobs.js";
import { carryCommand } from "./carry.js";
import { Commands } from "./commands.js";
import { HeldInput } from "./input.js";

/** @typedef {{write(frame: string): void, acks: Acks}} Uplink */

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
  /** The newest input that the prediction knows of. */
  #anticipatedInput = 0;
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
    this.#input = new HeldInput(encode(schema.input, {}));
  }

  /**
   * @param {Uplink} uplink
   * @param {number} processedCommands From the welcome.
   * @param {unknown[]} held The input that the player holds now.
   */
  attach(uplink, processedCommands, held) {
    this.#uplink = uplink;
    this.#input = new HeldInput(encode(this.#schema.input, {}));
    this.#input.wanted = held;
    this.#anticipatedInput = 0;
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

    this.#sendInputs(this.#input.takeBeforeCommand(commandsBefore, now));
    this.#sendSight(this.#uplink);
    this.#uplink.write(frame);
    if (command.role === "walk") {
      this.#scene.anticipate({ number: this.commands.count, walk: pointOf(command, value) });
    }
    return true;
  }

  /**
   * @param {unknown[]} held
   * @param {number} now
   */
  hold(held, now) {
    if (this.#uplink) this.#sendInputs(this.#input.hold(held, this.commands.count, now));
  }

  /** @param {number} now */
  flush(now) {
    if (this.#uplink) this.#sendInputs(this.#input.take(this.commands.count, now));
  }

  /**
   * @param {number[]} echo
   * @param {number} now
   */
  confirm([commands, inputNumber], now) {
    this.commands.confirm(commands);
    this.#input.confirm(inputNumber, now);
    this.#scene.prediction?.confirm(commands, this.#input.settled, inputNumber === 0);
  }

  /** @param {{totalBytes: number, offset: number, piece: Uint8Array}} message */
  receiveBlobPiece({ totalBytes, offset, piece }) {
    this.eventsReceived++;
    return this.#blobs.add(totalBytes, offset, piece);
  }

  /** @param {Input[]} inputs */
  #sendInputs(inputs) {
    for (const input of inputs) {
      const { number, commandsBefore, value } = input;
      this.#uplink?.write(frameOf("input", [number, commandsBefore, value]));
      if (number > this.#anticipatedInput) this.#anticipate(input);
    }
  }

  /** @param {Input} input */
  #anticipate({ number, value }) {
    this.#anticipatedInput = number;
    const field = this.#schema.input;
    const steer = field.role === "steer" ? pointOf(field, value) : undefined;
    this.#scene.anticipate({ number, steer, input: decode(field, value) });
  }

  /** @param {Uplink} uplink */
  #sendSight({ write, acks }) {
    if (!this.#scene.synced || acks.newest === null) return;
    if (!this.#schema.kinds.some((kind) => kind.rewind)) return;
    const { renderTick } = this.#scene;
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
