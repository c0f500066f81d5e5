// Rings, sparks and flashes, each of which ends by itself.

import { byId } from "../page/dom.js";
import { glow, mesh, PEBBLE, RING, scene } from "./stage.js";
import * as THREE from "./three.js";

const EFFECTS_MAX = 300;

/** @type {Set<{object: THREE.Mesh, age: number, life: number, update(seconds: number, gone: number): void}>} */
const running = new Set();

/** @type {(object: THREE.Mesh, life: number, update: (seconds: number, gone: number) => void) => void} */
function start(object, life, update) {
  if (running.size >= EFFECTS_MAX) return;
  running.add({ object, age: 0, life, update });
  scene.add(object);
}

/** @param {number} seconds */
export function drawEffects(seconds) {
  for (const effect of running) {
    effect.age += seconds;
    effect.update(seconds, Math.min(effect.age / effect.life, 1));
    if (effect.age < effect.life) continue;
    running.delete(effect);
    scene.remove(effect.object);
  }
}

/** @type {Map<number, THREE.Material>} */
const lights = new Map();

/** @param {number} color */
function light(color) {
  if (!lights.has(color)) lights.set(color, glow(color, 0.85));
  return /** @type {THREE.Material} */ (lights.get(color));
}

/** @type {(at: THREE.Vector3, color: number, radius: number) => void} */
export function showRing(at, color, radius) {
  const ring = mesh(RING, light(color), { at: [at.x, at.y, at.z + 0.06] });
  start(ring, 0.28, (_, gone) => ring.scale.setScalar(radius * Math.sqrt(gone + 0.01)));
}

/**
 * @param {THREE.Vector3} at
 * @param {number} color
 * @param {{count?: number, speed?: number, life?: number, size?: number}} [options]
 */
export function showSparks(at, color, { count = 10, speed = 6, life = 0.5, size = 0.13 } = {}) {
  const spread = () => speed * (2 * Math.random() - 1);
  for (let i = 0; i < count; i++) {
    const spark = mesh(PEBBLE, light(color), { at: at.toArray() });
    const velocity = new THREE.Vector3(spread(), spread(), Math.abs(spread()));
    start(spark, life, (seconds, gone) => {
      velocity.z -= speed * seconds;
      spark.position.addScaledVector(velocity, seconds);
      spark.scale.setScalar(size * (1.01 - gone));
    });
  }
}

/** @param {string} color */
export function flash(color) {
  byId("flash").style.setProperty("--color", color);
  byId("flash").animate({ opacity: [1, 0] }, 500);
}
