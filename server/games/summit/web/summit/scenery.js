// The platforms, the spire and the land around them.

/** @import { Platform } from "./step.js" */

import { hash } from "../page/noise.js";
import { pointOf } from "./game.js";
import { column, glow, mesh, SPHERE, scene, vectorOf } from "./stage.js";
import { CHECKPOINT, METRE, platformAt, SPIRE_RADIUS, SPRING } from "./step.js";
import * as THREE from "./three.js";

const SLAB = column(1, 0.96, 12);
const ROOT = column(0.92, 0.12, 6);
const PEAK = column(0, 1, 6);
const SPIRE = column(0.9, 1, 7);
const BEAM = glow(0xffe9a0, 0.3);
const [GRASS, SLIDER, LIFT, BOUNCY, SNOW] = [0x7fd36b, 0x4fc3f0, 0xffab52, 0xff6fa8, 0xfffaf4];
const [ROCK, DARK_ROCK, GOLD] = [0xb79c9c, 0x8f82c4, 0xffd75e];
const CLOUDS_Z = -18;
const PUFFS = 160;

/** @type {{course: Platform[], root: THREE.Group, islands: THREE.Group[]} | null} */
let built = null;

addDistance();

/**
 * @param {Platform[]} course
 * @param {number} tick
 * @param {number} checkpoint Flags are raised up to this one.
 */
export function drawCourse(course, tick, checkpoint) {
  if (built?.course !== course) {
    if (built) scene.remove(built.root);
    const islands = course.map((platform, i) => newIsland(platform, i === course.length - 1));
    built = { course, islands, root: new THREE.Group().add(...islands) };
    scene.add(built.root);
  }
  for (const [i, island] of built.islands.entries()) {
    island.position.copy(vectorOf(pointOf(platformAt(course[i], tick))));
    const flag = island.getObjectByName("flag");
    if (!flag) continue;
    flag.position.z = i <= checkpoint || i === course.length - 1 ? 2.5 : 0.6;
    flag.rotation.z = 0.35 * Math.sin(tick / 14 + i);
  }
}

/**
 * @param {Platform} platform
 * @param {boolean} isSummit
 */
function newIsland(platform, isSummit) {
  const { home, sort } = platform;
  const radius = platform.radius / METRE + 0.12;
  const root = mesh(ROOT, ROCK, { at: [0, 0, -0.35], scale: [radius, radius, 0.5 + 0.6 * radius] });
  root.rotation.z = home.z;
  const slab = mesh(SLAB, colorOf(platform), { scale: [radius, radius, 0.35] });
  const island = new THREE.Group().add(slab, root);
  if (sort === SPRING) {
    island.add(mesh(SLAB, SNOW, { at: [0, 0, 0.02], scale: [radius / 2, radius / 2, 0.1] }));
  }
  if (sort === CHECKPOINT) island.add(newFlag(platform, isSummit));
  if (isSummit) island.add(newSpire(home.z / METRE - CLOUDS_Z + 4));
  return island;
}

/** @param {Platform} platform */
function colorOf({ sort, velocity, ticks }) {
  if (sort === CHECKPOINT) return SNOW;
  if (sort === SPRING) return BOUNCY;
  return velocity.z ? LIFT : ticks ? SLIDER : GRASS;
}

/** @type {(platform: Platform, isSummit: boolean) => THREE.Group} */
function newFlag({ home, radius }, isSummit) {
  const cloth = mesh(PEAK, GOLD, { at: [1.1, 0, 0], scale: [0.42, 0.05, 1.1] });
  cloth.rotation.y = Math.PI / 2;
  const flag = Object.assign(new THREE.Group().add(cloth), { name: "flag" });
  const pole = mesh(SLAB, DARK_ROCK, { at: [0, 0, 3], scale: [0.06, 0.06, 3] });
  const stand = new THREE.Group().add(pole, flag);
  stand.rotation.z = Math.atan2(home.y, home.x);
  if (isSummit) stand.scale.setScalar(1.8);
  else stand.translateX(radius / METRE - 0.3);
  return stand;
}

/** @param {number} height */
function newSpire(height) {
  const beam = mesh(SLAB, BEAM, { at: [0, 0, 120], scale: [0.9, 0.9, 120] });
  const spire = new THREE.Group().add(beam);
  for (let depth = 0.4, i = 0; depth < height; depth += 5, i++) {
    const radius = (SPIRE_RADIUS / METRE) * (0.88 + 0.12 * hash(i, 0, 1));
    const color = i < 2 ? SNOW : i % 2 ? ROCK : DARK_ROCK;
    const drum = mesh(SPIRE, color, { at: [0, 0, -depth], scale: [radius, radius, 5] });
    drum.rotation.z = 1.3 * i;
    spire.add(drum);
  }
  return spire;
}

/** Far peaks and a sea of clouds, which show how high the player is. */
function addDistance() {
  /** @type {(i: number, near: number, far: number) => number[]} */
  const around = (i, near, far) => {
    const distance = near + (far - near) * hash(i, 1, 2);
    return [distance * Math.cos(2.4 * i), distance * Math.sin(2.4 * i)];
  };
  for (let i = 0; i < 26; i++) {
    const [at, height] = [around(i, 140, 260), 50 + 50 * hash(i, 2, 2)];
    /** @type {(color: number, share: number, width: number) => THREE.Mesh} */
    const cone = (color, share, width) =>
      mesh(PEAK, color, {
        at: [...at, CLOUDS_Z - 22 + height],
        scale: [width * share * height, width * share * height, share * height],
      });
    scene.add(cone(DARK_ROCK, 1, 0.7), cone(SNOW, 0.3, 0.72));
  }
  const vapor = new THREE.MeshLambertMaterial({ color: 0x77707a, emissive: 0xd9d0e6 });
  const puffs = new THREE.InstancedMesh(SPHERE, vapor, PUFFS);
  for (let i = 0; i < PUFFS; i++) {
    // Each cloud is four puffs.
    const [x, y] = around(i >> 2, 4, 125);
    const size = 3 + 4 * hash(i, 3, 2) + Math.hypot(x, y) / 25;
    const at = [x + 2.4 * size * hash(i, 5, 2), y + 2.4 * size * hash(i, 6, 2), CLOUDS_Z];
    const puff = mesh(SPHERE, vapor, { at, scale: [size, size, 0.5 * size] });
    puff.updateMatrix();
    puffs.setMatrixAt(i, puff.matrix);
  }
  scene.add(puffs);
}
