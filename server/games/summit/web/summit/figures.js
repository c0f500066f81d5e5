// The climbers, each with a shadow and a name.

/** @import { Entity } from "../lib/index.js" */
/** @import { Platform } from "./step.js" */

import { byId, element } from "../page/dom.js";
import { hashText } from "../page/noise.js";
import { showRing, showSparks } from "./effects.js";
import { all, client, pointOf } from "./game.js";
import { CHEST_HEIGHT } from "./rules.js";
import {
  camera,
  DISC,
  easing,
  glow,
  mesh,
  RING,
  SPHERE,
  scene,
  toScreen,
  vectorOf,
} from "./stage.js";
import { FOOT_RADIUS, METRE, platformAt, RUN_SPEED, TICK_RATE } from "./step.js";
import * as THREE from "./three.js";

const TAGS_MAX = 8;
const TAG_DISTANCE_MAX = 26;
const SHADOW_DISTANCE_MAX = 8;
const RUNNING = (RUN_SPEED * TICK_RATE) / METRE;
const [GOLD, INK, WHITE] = [0xffcf3d, 0x2b2350, 0xffffff];
const SHADOW = glow(INK, 0.42);
const OWN_RING = glow(0xff9d00, 0.95);
const BUBBLE = glow(0xd8f6ff, 0.22);

class Figure {
  root = new THREE.Group();
  trunk = new THREE.Group();
  shadow = mesh(DISC, SHADOW);
  bubble = mesh(SPHERE, BUBBLE, { at: [0, 0, 0.6], scale: [0.8, 0.8, 0.8] });
  shift = new THREE.Vector3();
  stride = 0;
  rise = 0;

  /** @param {Entity} entity */
  constructor(entity) {
    const { name } = entity.fields;
    // Any hue but the yellows, which are the player's own.
    const hue = (80 + 10 * Math.floor(30 * hashText(name, 1))) % 360;
    const color = entity.owned ? GOLD : `hsl(${hue}, 75%, 60%)`;
    this.entity = entity;
    this.tag = element("bdi", { hidden: true }, name);
    this.feet = [-0.2, 0.2].map((y) =>
      mesh(SPHERE, INK, { at: [0, y, 0.1], scale: [0.22, 0.14, 0.12] }),
    );
    this.trunk.add(
      mesh(SPHERE, color, { at: [0, 0, 0.66], scale: [0.42, 0.44, 0.54] }),
      mesh(SPHERE, WHITE, { at: [0.24, 0, 0.8], scale: [0.23, 0.31, 0.21] }),
      mesh(SPHERE, 0x7a5c4a, { at: [-0.38, 0, 0.66], scale: [0.17, 0.26, 0.27] }),
      mesh(SPHERE, WHITE, { at: [0, 0, 1.25], scale: [0.12, 0.12, 0.12] }),
      ...[-0.11, 0.11].map((y) =>
        mesh(SPHERE, INK, { at: [0.44, y, 0.82], scale: [0.04, 0.045, 0.08] }),
      ),
    );
    this.root.add(this.trunk, this.bubble, ...this.feet);
    if (entity.owned) this.shadow.add(mesh(RING, OWN_RING, { scale: [1.25, 1.25, 1] }));
    scene.add(this.root, this.shadow);
    byId("tags").append(this.tag);
  }

  get chest() {
    return vectorOf(this.root.position, CHEST_HEIGHT);
  }

  remove() {
    scene.remove(this.root, this.shadow);
    this.tag.remove();
  }

  /**
   * @param {Platform[]} course
   * @param {number} seconds
   */
  draw(course, seconds) {
    const { pose, fields, owned } = this.entity;
    if (!owned) this.shift.lerp(riderShift(this.entity, course), easing(seconds, 14));
    const at = this.root.position.copy(vectorOf(pose.position)).add(this.shift);
    const { x, y, z, w } = pose.rotation;
    this.root.quaternion.slerp(new THREE.Quaternion(x, y, z, w), easing(seconds, 16));
    this.bubble.visible = fields.shielded;

    const floor = floorUnder(at, course);
    this.shadow.visible = at.z - floor < SHADOW_DISTANCE_MAX;
    this.shadow.position.set(at.x, at.y, floor + 0.04);
    this.shadow.scale.setScalar(0.3 + 0.2 / (1 + 0.4 * Math.max(at.z - floor, 0)));
    this.animate(vectorOf(pose.velocity), at.z - floor < 0.15, seconds);
  }

  /**
   * All of it follows from the velocity, so it costs no bandwidth.
   * @param {THREE.Vector3} velocity
   * @param {boolean} stands
   * @param {number} seconds
   */
  animate(velocity, stands, seconds) {
    const pace = Math.hypot(velocity.x, velocity.y) / RUNNING;
    const runs = stands && pace > 0.45;
    this.stride = runs ? this.stride + 20 * seconds : 0;
    for (const [i, foot] of this.feet.entries()) {
      foot.position.x = (i ? 0.26 : -0.26) * (stands ? Math.sin(this.stride) : 0.7);
    }
    const lands = stands && this.rise < -4;
    const stretch = stands ? 1 : 1 + Math.min(Math.abs(velocity.z) / 55, 0.22);
    const height = lands
      ? 0.62
      : THREE.MathUtils.lerp(this.trunk.scale.z, stretch, easing(seconds, 14));
    this.trunk.scale.set(height ** -0.5, height ** -0.5, height);
    this.trunk.rotation.y = 0.2 * Math.min(pace, 2.5);

    const at = this.root.position;
    if (lands) showSparks(at, WHITE, { count: 4, speed: 2, life: 0.3 });
    if (velocity.z > this.rise + 5 && velocity.z > 5) showRing(at, WHITE, 1);
    if (pace > 1.8)
      showSparks(this.chest, 0x9fe8ff, { count: 1, speed: 0.6, life: 0.3, size: 0.3 });
    this.rise = velocity.z;
  }
}

/** @type {Map<number, Figure>} By entity. */
export const figures = new Map();

/** @type {(course: Platform[], seconds: number) => void} */
export function drawFigures(course, seconds) {
  const climbers = all("climber");
  for (const [id, figure] of figures) {
    if (climbers.includes(figure.entity)) continue;
    figure.remove();
    figures.delete(id);
  }
  for (const entity of climbers) {
    if (!figures.has(entity.id)) figures.set(entity.id, new Figure(entity));
    figures.get(entity.id)?.draw(course, seconds);
  }
}

/**
 * Names the nearest rivals, and the one that a throw would go for.
 * @param {Entity | undefined} marked
 */
export function drawTags(marked) {
  const away = (/** @type {Figure} */ { root }) => root.position.distanceTo(camera.position);
  let shown = 0;
  for (const figure of [...figures.values()].sort((a, b) => away(a) - away(b))) {
    const { tag, entity, root } = figure;
    const fits = shown < TAGS_MAX && away(figure) < TAG_DISTANCE_MAX && !entity.owned;
    const at = (fits || entity === marked) && toScreen(vectorOf(root.position, 1.55));
    tag.hidden = !at;
    if (!at) continue;
    shown++;
    tag.classList.toggle("marked", entity === marked);
    tag.style.transform = `translate(${at.x}px, ${at.y}px)`;
  }
}

/**
 * Platforms are drawn in the player's present, and rivals in the past. So one who rides a platform
 * is moved by as much as the platform has moved since.
 * @type {(rival: Entity, course: Platform[]) => THREE.Vector3}
 */
function riderShift({ pose, fields }, course) {
  const platform = course[fields.stage];
  const then = vectorOf(pointOf(platformAt(platform, client.view.renderTick)));
  const now = vectorOf(pointOf(platformAt(platform, client.view.tick)));
  return isOver(vectorOf(pose.position), then, platform) ? now.sub(then) : new THREE.Vector3();
}

/** @type {(at: THREE.Vector3, course: Platform[]) => number} */
function floorUnder(at, course) {
  const heights = course.map((platform) => {
    const top = pointOf(platformAt(platform, client.view.tick));
    return isOver(at, top, platform) ? top.z : -Infinity;
  });
  return Math.max(...heights);
}

/** @type {(at: THREE.Vector3, top: {x: number, y: number, z: number}, platform: Platform) => boolean} */
function isOver(at, top, { radius }) {
  const reach = (radius + FOOT_RADIUS) / METRE;
  return at.z > top.z - 0.4 && Math.hypot(at.x - top.x, at.y - top.y) <= reach;
}
