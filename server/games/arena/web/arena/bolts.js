/** @import { Entity, Point } from "../lib/index.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Game } from "./game.js" */

import { line } from "../page/shapes.js";
import { distanceBetween, pointAlong, radiansToward } from "./geometry.js";
import { BODY_RADIUS, BOLT_RADIUS, BOLT_SPEED } from "./rules.js";
import { HOSTILE, OWN } from "./theme.js";

const TAIL_UNITS = 34;

/** @typedef {{from: Point, to: Point, since: number, own: boolean, head: Point}} Flight */

/**
 * Bolts in flight. A bolt never changes course, so it needs none of the delay that smooths other
 * entities: each is drawn from the moment that it is known, and the player's own from the click.
 */
export class Bolts {
  /** @type {Map<Entity | symbol, Flight>} */
  #flights = new Map();
  #game;
  #effects;

  /**
   * @param {Game} game
   * @param {Effects} effects
   */
  constructor(game, effects) {
    this.#game = game;
    this.#effects = effects;
    game.onEntity("enter", "bolt", (bolt) => {
      const { position, destination } = bolt.confirmed;
      if (!bolt.owned) this.#flights.set(bolt, newFlight(position, destination, false));
    });
    game.onEntity("leave", "bolt", (bolt) => this.#end(bolt));
  }

  /**
   * @param {Point} from
   * @param {Point} to
   */
  addOwn(from, to) {
    this.#flights.set(Symbol(), newFlight(from, to, true));
  }

  /** @param {number} now */
  update(now) {
    const enemies = this.#game.enemies.map(({ pose }) => pose.position);
    for (const [key, flight] of this.#flights) {
      const { from, to, since, own } = flight;
      const flown = (Math.max(now - since, 0) * BOLT_SPEED) / 1000;
      const arrived = flown >= distanceBetween(from, to);
      flight.head = arrived ? to : pointAlong(from, radiansToward(from, to), flown);
      const strikes = (/** @type {Point} */ enemy) =>
        distanceBetween(enemy, flight.head) <= BODY_RADIUS + BOLT_RADIUS;
      if (arrived || (own && enemies.some(strikes))) this.#end(key);
    }
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    for (const { from, head, own } of this.#flights.values()) {
      const color = own ? OWN : HOSTILE;
      const length = Math.min(distanceBetween(head, from), TAIL_UNITS);
      const tail = pointAlong(head, radiansToward(head, from), length);
      const neck = pointAlong(head, radiansToward(head, from), length / 3);
      line(context, `${color}38`, 2.4 * BOLT_RADIUS, tail.x, tail.y, head.x, head.y);
      line(context, color, 1.5 * BOLT_RADIUS, neck.x, neck.y, head.x, head.y);
      line(context, "#fff", 0.6 * BOLT_RADIUS, neck.x, neck.y, head.x, head.y);
    }
  }

  /** @param {Entity | symbol} key */
  #end(key) {
    const flight = this.#flights.get(key);
    if (flight) this.#effects.sparks(flight.head, flight.own ? OWN : HOSTILE, 5, 26);
    this.#flights.delete(key);
  }
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {boolean} own
 * @returns {Flight}
 */
function newFlight(from, to, own) {
  return { from, to, own, head: from, since: performance.now() };
}
