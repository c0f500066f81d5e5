/** @import { Entity, Point } from "../lib/index.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Game } from "./game.js" */

import { line } from "../page/shapes.js";
import { distanceBetween, pointAlong, radiansToward } from "./geometry.js";
import { BODY_RADIUS, BOLT_RADIUS, BOLT_SPEED } from "./rules.js";
import { HOSTILE, OWN } from "./theme.js";

const TAIL_UNITS = 34;

/** @typedef {{from: Point, head: Point}} Trail */

/**
 * Bolts in flight. Those of others are drawn where the library has them. The player's own must
 * leave at the click, so the page flies them itself and leaves out the server's.
 */
export class Bolts {
  /** @type {Map<Entity, Trail>} */
  #hostile = new Map();
  /** @type {Set<Trail & {to: Point, since: number}>} */
  #own = new Set();
  #game;
  #effects;

  /**
   * @param {Game} game
   * @param {Effects} effects
   */
  constructor(game, effects) {
    this.#game = game;
    this.#effects = effects;
  }

  /**
   * @param {Point} from
   * @param {Point} to
   */
  addOwn(from, to) {
    this.#own.add({ from, to, head: from, since: performance.now() });
  }

  /** @param {number} now */
  update(now) {
    this.#followHostile();
    this.#flyOwn(now);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    for (const trail of this.#hostile.values()) drawTrail(context, trail, HOSTILE);
    for (const trail of this.#own) drawTrail(context, trail, OWN);
  }

  #followHostile() {
    const before = this.#hostile;
    this.#hostile = new Map();
    for (const bolt of this.#game.all("bolt")) {
      const head = bolt.pose.position;
      if (!bolt.owned) this.#hostile.set(bolt, { from: before.get(bolt)?.from ?? head, head });
    }
    for (const [bolt, { head }] of before) {
      if (!this.#hostile.has(bolt)) this.#effects.sparks(head, HOSTILE, 5, 26);
    }
  }

  /** @param {number} now */
  #flyOwn(now) {
    const enemies = this.#game.enemies.map(({ pose }) => pose.position);
    for (const flight of this.#own) {
      const { from, to, since } = flight;
      const flown = (Math.max(now - since, 0) * BOLT_SPEED) / 1000;
      const arrived = flown >= distanceBetween(from, to);
      flight.head = arrived ? to : pointAlong(from, radiansToward(from, to), flown);
      const strikes = (/** @type {Point} */ enemy) =>
        distanceBetween(enemy, flight.head) <= BODY_RADIUS + BOLT_RADIUS;
      if (!arrived && !enemies.some(strikes)) continue;
      this.#effects.sparks(flight.head, OWN, 5, 26);
      this.#own.delete(flight);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Trail} trail
 * @param {string} color
 */
function drawTrail(context, { from, head }, color) {
  const length = Math.min(distanceBetween(head, from), TAIL_UNITS);
  const tail = pointAlong(head, radiansToward(head, from), length);
  const neck = pointAlong(head, radiansToward(head, from), length / 3);
  line(context, `${color}38`, 2.4 * BOLT_RADIUS, tail.x, tail.y, head.x, head.y);
  line(context, color, 1.5 * BOLT_RADIUS, neck.x, neck.y, head.x, head.y);
  line(context, "#fff", 0.6 * BOLT_RADIUS, neck.x, neck.y, head.x, head.y);
}
