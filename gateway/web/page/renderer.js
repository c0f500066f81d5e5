/** @import { Client, Entity, Pose } from "../lib/index.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Look } from "./figures.js" */

import { Caption } from "./captions.js";
import { REDUCED_MOTION } from "./dom.js";
import {
  drawCreature,
  drawDistantCreature,
  drawOwnRing,
  drawPortal,
  drawToken,
  FIGURE_HEIGHT,
  FIGURE_RADIUS,
  lookOf,
  OWN_COLOR,
  PORTAL_HEIGHT,
  tokenLookOf,
} from "./figures.js";
import { SEA } from "./ground.js";
import { hasIsland, labelOf, onChat, portalZoneOf } from "./roles.js";
import { INK, line, oval, polygon, TAU } from "./shapes.js";
import { Surface } from "./surface.js";
import { Tiles } from "./tiles.js";

const BUBBLES_MAX = 32;
const BUBBLE_MS = 6000;
const BUBBLE_FADE_MS = 300;
const TAG_CSS_PIXELS = 20;

/** In a crowd, others lose their faces and name tags. Two limits keep that from flickering. */
const CROWD_STARTS = 200;
const CROWD_ENDS = 160;

/** @typedef {{label: string | null, owned: boolean, look: Look, tag: Caption | null}} Appearance */

/** Draws the world. */
export class Renderer {
  #client;
  #camera;
  #surface;
  #tiles = new Tiles();
  /** @type {WeakMap<Entity, Appearance>} */
  #appearances = new WeakMap();
  /** @type {Map<string, {caption: Caption, until: number}>} By speaker, oldest first. */
  #bubbles = new Map();
  #crowded = false;

  /**
   * @param {Client} client
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(client, canvas, camera) {
    this.#client = client;
    this.#camera = camera;
    this.#surface = new Surface(canvas, { alpha: false });
    onChat(client, ({ from, text, isPrivate }) => {
      if (!isPrivate) this.#addBubble(from, text);
    });
  }

  /** @param {number} now */
  draw(now) {
    const context = this.#surface.begin();
    if (!context) return;
    const { view } = this.#client;
    const camera = this.#camera;
    if (view.worldSize.x === 0) {
      context.fillStyle = SEA;
      context.fillRect(0, 0, this.#surface.width, this.#surface.height);
      return;
    }
    camera.follow(view, this.#surface);
    this.#tiles.draw(context, camera, this.#surface.pixelRatio, {
      size: view.worldSize,
      island: hasIsland(this.#client),
    });

    // The avatar goes on top, so that it is never lost in a crowd. Portals lie on the ground.
    const depth = (/** @type {Entity} */ entity) => {
      if (entity === view.avatar) return Infinity;
      return portalZoneOf(entity) === null ? entity.pose.position.y : -1;
    };
    const visible = [...this.#client.visible]
      .filter(({ kind }) => kind.role !== "hidden")
      .filter(({ kind, pose }) => camera.sees(pose.position, 2 * kind.radius + 100))
      .sort((a, b) => depth(a) - depth(b));
    this.#crowded = visible.length > (this.#crowded ? CROWD_ENDS : CROWD_STARTS);
    const timeMs = REDUCED_MOTION.matches ? 0 : now;

    context.scale(camera.zoom, camera.zoom);
    context.translate(-camera.left, -camera.top);
    if (view.avatar?.pose.walking) drawDestination(context, view.avatar.pose, timeMs);
    for (const entity of visible) this.#drawFigure(context, entity, timeMs);

    context.resetTransform();
    for (const entity of visible) {
      const matters = entity.owned || portalZoneOf(entity) !== null;
      if (!this.#crowded || matters) this.#drawTag(context, entity);
    }
    for (const entity of visible) this.#drawBubble(context, entity, now);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Entity} entity
   * @param {number} timeMs
   */
  #drawFigure(context, entity, timeMs) {
    const { pose, kind, owned } = entity;
    const { label, look } = this.#appearanceOf(entity);
    context.save();
    context.translate(pose.position.x, pose.position.y);
    context.scale(kind.radius / FIGURE_RADIUS, kind.radius / FIGURE_RADIUS);
    if (owned) drawOwnRing(context);
    if (portalZoneOf(entity) !== null) drawPortal(context, look, timeMs);
    else if (label === null) drawToken(context, look, pose);
    else if (!this.#crowded || owned) drawCreature(context, look, pose, timeMs);
    else drawDistantCreature(context, look, pose);
    context.restore();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Entity} entity
   */
  #drawTag(context, entity) {
    this.#appearanceOf(entity).tag?.draw(context, this.#above(entity), this.#surface.pixelRatio);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Entity} entity
   * @param {number} now
   */
  #drawBubble(context, entity, now) {
    const { label } = this.#appearanceOf(entity);
    const bubble = label && this.#bubbles.get(label);
    if (!bubble || now > bubble.until) return;
    const { x, y } = this.#above(entity);
    context.globalAlpha = Math.min((bubble.until - now) / BUBBLE_FADE_MS, 1);
    bubble.caption.draw(context, { x, y: y - TAG_CSS_PIXELS }, this.#surface.pixelRatio);
    context.globalAlpha = 1;
  }

  /** @param {Entity} entity */
  #above(entity) {
    const { pose, kind } = entity;
    const ownHeight = portalZoneOf(entity) === null ? FIGURE_HEIGHT : PORTAL_HEIGHT;
    const height = (ownHeight * kind.radius) / FIGURE_RADIUS;
    return this.#camera.toScreen({ x: pose.position.x, y: pose.position.y - height });
  }

  /** @param {Entity} entity */
  #appearanceOf(entity) {
    const { owned, kind } = entity;
    const zone = portalZoneOf(entity);
    const label = zone === null ? labelOf(entity) : `To ${zone}`;
    let appearance = this.#appearances.get(entity);
    if (!appearance || appearance.label !== label || appearance.owned !== owned) {
      const tag = label ? new Caption(label, owned ? "own name" : "name") : null;
      appearance = {
        label,
        owned,
        look: label === null ? tokenLookOf(kind.name) : lookOf(label),
        tag,
      };
      this.#appearances.set(entity, appearance);
    }
    return appearance;
  }

  /**
   * @param {string} from
   * @param {string} text
   */
  #addBubble(from, text) {
    const bubbles = this.#bubbles;
    bubbles.delete(from);
    bubbles.set(from, {
      caption: new Caption(text, "speech"),
      until: performance.now() + BUBBLE_MS,
    });
    const [oldest] = bubbles.keys();
    if (bubbles.size > BUBBLES_MAX) bubbles.delete(oldest);
  }
}

/**
 * A flag, and a dotted way to it.
 * @param {CanvasRenderingContext2D} context
 * @param {Pose} pose
 * @param {number} timeMs
 */
function drawDestination(context, { position, destination: { x, y } }, timeMs) {
  context.save();
  // From the far end, so that the dots stay put as the avatar passes them.
  context.setLineDash([0, 13]);
  line(context, "#ffffffc0", 3.5, x, y, position.x, position.y);
  context.setLineDash([]);

  context.translate(x, y);
  const ripple = (timeMs / 1000) % 1;
  context.beginPath();
  context.ellipse(0, 0, 8 + 14 * ripple, 4 + 7 * ripple, 0, 0, TAU);
  Object.assign(context, { strokeStyle: `rgb(255 255 255 / ${1 - ripple})`, lineWidth: 2 });
  context.stroke();

  const flag = [0, -28, 17, -22 + 1.5 * Math.sin(timeMs / 160), 0, -15];
  oval(context, "#1d2f3850", 0, 0, 6, 3);
  line(context, INK, 2.5, ...flag);
  polygon(context, OWN_COLOR, ...flag);
  line(context, INK, 2, 0, 0, 0, -29);
  context.restore();
}
