/** @import { Entity } from "../lib/index.js" */
/** @import { Bolts } from "./bolts.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Game } from "./game.js" */
/** @import { TileMap } from "./map.js" */
/** @import { Weapons } from "./weapons.js" */

import { Caption } from "../page/captions.js";
import { REDUCED_MOTION } from "../page/dom.js";
import { Surface } from "../page/surface.js";
import { drawCharge, drawDrone, drawFighter, drawHealth, drawPickup } from "./figures.js";
import { paintGround } from "./ground.js";
import { DRONE_HEALTH, FIGHTER_HEALTH } from "./rules.js";
import { colorOf, NIGHT, OWN } from "./theme.js";

/** Keeps the picture of the ground within the largest canvas that phones allow. */
const GROUND_PIXELS_PER_UNIT_MAX = 2.5;
const TAG_HEIGHT_UNITS = 34;

/** @typedef {{game: Game, camera: Camera, bolts: Bolts, effects: Effects, weapons: Weapons, controls: Controls}} Parts */

/** Draws the match. */
export class Renderer {
  #parts;
  #surface;
  /** @type {{map: TileMap, scale: number, image: HTMLCanvasElement} | null} */
  #ground = null;
  /** @type {WeakMap<Entity, Caption>} */
  #tags = new WeakMap();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Parts} parts
   */
  constructor(canvas, parts) {
    this.#parts = parts;
    this.#surface = new Surface(canvas);
  }

  /** @param {number} now */
  draw(now) {
    const { game, camera, bolts, effects } = this.#parts;
    const context = this.#surface.begin();
    if (!context) return;
    const { width, height, pixelRatio } = this.#surface;
    context.clearRect(0, 0, width, height);
    if (!game.map) return;
    const timeMs = REDUCED_MOTION.matches ? 0 : now;

    camera.follow(game.client.view, this.#surface, now);
    context.fillStyle = NIGHT;
    context.fillRect(0, 0, width, height);
    context.scale(camera.zoom, camera.zoom);
    context.translate(-camera.left, -camera.top);
    this.#drawGround(context, game.map, camera.zoom * pixelRatio);
    for (const pickup of game.all("pickup")) this.#drawEntity(context, pickup, timeMs);
    bolts.draw(context);
    for (const enemy of game.enemies) this.#drawEntity(context, enemy, timeMs);
    if (game.avatar) this.#drawEntity(context, game.avatar, timeMs);
    effects.draw(context, now);

    context.resetTransform();
    for (const fighter of game.all("fighter")) this.#drawTag(context, fighter);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {TileMap} map
   * @param {number} pixelsPerUnit
   */
  #drawGround(context, map, pixelsPerUnit) {
    const scale = Math.min(pixelsPerUnit, GROUND_PIXELS_PER_UNIT_MAX);
    if (this.#ground?.map !== map || this.#ground.scale !== scale) {
      this.#ground = { map, scale, image: paintGround(map, scale) };
    }
    context.drawImage(this.#ground.image, 0, 0, map.sideUnits, map.sideUnits);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Entity} entity
   * @param {number} timeMs
   */
  #drawEntity(context, { kind, pose, fields, owned }, timeMs) {
    context.save();
    context.translate(pose.position.x, pose.position.y);
    if (fields.hidden) context.globalAlpha = 0.45;
    if (kind.name === "pickup") {
      drawPickup(context, fields.item, timeMs);
    } else if (kind.name === "drone") {
      drawDrone(context, pose.facingRadians, timeMs);
      if (fields.health < DRONE_HEALTH) drawHealth(context, fields.health / DRONE_HEALTH);
    } else if (owned) {
      drawCharge(context, this.#parts.weapons.railCharge);
      drawFighter(context, OWN, this.#parts.controls.aimRadians);
    } else {
      drawFighter(context, colorOf(fields.name), pose.facingRadians);
      drawHealth(context, fields.health / FIGHTER_HEALTH);
    }
    context.restore();
  }

  /**
   * @param {CanvasRenderingContext2D} context In device pixels.
   * @param {Entity} fighter
   */
  #drawTag(context, fighter) {
    const { fields, owned, pose } = fighter;
    const tag = this.#tags.get(fighter) ?? new Caption(fields.name, owned ? "own name" : "name");
    this.#tags.set(fighter, tag);
    const foot = { x: pose.position.x, y: pose.position.y - TAG_HEIGHT_UNITS };
    tag.draw(context, this.#parts.camera.toScreen(foot), this.#surface.pixelRatio);
  }
}
