/** @import { Point } from "../lib/index.js" */
/** @import { Bolts } from "./bolts.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Game } from "./game.js" */

import { TAU } from "../page/shapes.js";
import { pointAlong, rayToCircle } from "./geometry.js";
import {
  BODY_RADIUS,
  BOLT_COOLDOWN_MS,
  BOLT_RANGE,
  NOVA_BOLTS,
  RAIL_COOLDOWN_MS,
  RAIL_RADIUS,
  RAIL_RANGE,
} from "./rules.js";
import { OWN } from "./theme.js";

/** Sends the player's shots, and shows them without waiting. Only the server says what they hit. */
export class Weapons {
  #game;
  #bolts;
  #effects;
  #boltFiredAt = -Infinity;
  #railFiredAt = -Infinity;

  /**
   * @param {Game} game
   * @param {Bolts} bolts
   * @param {Effects} effects
   */
  constructor(game, bolts, effects) {
    this.#game = game;
    this.#bolts = bolts;
    this.#effects = effects;
  }

  /** From 0 to 1. */
  get railCharge() {
    return Math.min((performance.now() - this.#railFiredAt) / RAIL_COOLDOWN_MS, 1);
  }

  /** @param {number} radians */
  fireBolt(radians) {
    if (performance.now() < this.#boltFiredAt + BOLT_COOLDOWN_MS) return;
    const from = this.#send("fire", radians);
    if (!from) return;
    this.#boltFiredAt = performance.now();
    this.#showBolt(from, radians);
  }

  /** @param {number} radians */
  fireRail(radians) {
    const from = this.railCharge === 1 && this.#send("rail", radians);
    if (!from) return;
    this.#railFiredAt = performance.now();
    const length = Math.min(
      this.#game.map?.clearDistance(from, radians, RAIL_RANGE) ?? 0,
      ...this.#game.enemies.map(({ pose }) =>
        rayToCircle(from, radians, pose.position, BODY_RADIUS + RAIL_RADIUS),
      ),
    );
    this.#effects.beam(from, pointAlong(from, radians, length), OWN);
  }

  /** @param {string} item */
  use(item) {
    const from = this.#game.countOf(item) > 0 && this.#send("use", item);
    if (!from || item !== "nova") return;
    for (let i = 0; i < NOVA_BOLTS; i++) this.#showBolt(from, (i * TAU) / NOVA_BOLTS);
  }

  /**
   * A shot made during a blackout would be fired long after it was aimed, so it is dropped.
   * @param {string} op
   * @param {unknown} args
   * @returns {Point | null} Where the avatar is, if the command went.
   */
  #send(op, args) {
    const { client, avatar } = this.#game;
    const went = avatar && client.state === "playing" && client.send(op, args) === "ok";
    return went ? avatar.pose.position : null;
  }

  /**
   * @param {Point} from
   * @param {number} radians
   */
  #showBolt(from, radians) {
    const length = this.#game.map?.clearDistance(from, radians, BOLT_RANGE) ?? 0;
    this.#bolts.addOwn(from, pointAlong(from, radians, length));
  }
}
