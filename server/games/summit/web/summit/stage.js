// The three.js scene, in the game's own axes: metres, with z up.

/** @import { Point } from "../lib/index.js" */

import { byId } from "../page/dom.js";
import * as THREE from "./three.js";

const PIXEL_RATIO_MAX = 2;
const HAZE = 0xf6d5d2;

THREE.Object3D.DEFAULT_UP.set(0, 0, 1);

export const canvas = /** @type {HTMLCanvasElement} */ (byId("world"));
export const scene = new THREE.Scene();
export const camera = new THREE.PerspectiveCamera(55, 1, 0.5, 900);

// The sky is the page's background, which shows through.
const renderer = new THREE.WebGLRenderer({ canvas, antialias: devicePixelRatio < 2, alpha: true });
byId("fault").remove();

const sun = new THREE.DirectionalLight(0xffe9cf, 1.9);
sun.position.set(3, -2, 4);
scene.add(sun, new THREE.HemisphereLight(0xeef2ff, 0xa98bb0, 1.9));
scene.fog = new THREE.Fog(HAZE, 25, 330);

new ResizeObserver(([{ contentRect }]) => {
  const { width, height } = contentRect;
  renderer.setPixelRatio(Math.min(devicePixelRatio, PIXEL_RATIO_MAX));
  renderer.setSize(width, height, false);
  camera.aspect = width / height;
  camera.fov = camera.aspect < 1 ? 78 : 58;
  camera.updateProjectionMatrix();
}).observe(canvas);

export function render() {
  renderer.render(scene, camera);
}

/** @param {Point} point */
export function vectorOf({ x, y, z = 0 }, raised = 0) {
  return new THREE.Vector3(x, y, z + raised);
}

/**
 * In CSS pixels, or null if it is not on the screen.
 * @param {THREE.Vector3} point
 */
export function toScreen(point) {
  const { x, y, z } = point.clone().project(camera);
  if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return null;
  return { x: ((1 + x) * innerWidth) / 2, y: ((1 - y) * innerHeight) / 2 };
}

/** @type {(seconds: number, rate: number) => number} The share of a gap that a frame closes. */
export const easing = (seconds, rate) => 1 - Math.exp(-rate * seconds);

/** @type {(from: number, to: number) => number} The short way round, in radians. */
export const turnBetween = (from, to) => Math.atan2(Math.sin(to - from), Math.cos(to - from));

/** @type {Map<number | string, THREE.Material>} */
const paints = new Map();

/**
 * Shapes and paints are shared and never freed, so a mesh costs nothing to make and to drop.
 * @param {THREE.BufferGeometry} shape
 * @param {number | string | THREE.Material} paint A color is lit.
 * @param {{at?: number[], scale?: number[]}} [place]
 */
export function mesh(shape, paint, { at = [0, 0, 0], scale = [1, 1, 1] } = {}) {
  if (typeof paint !== "object" && !paints.has(paint)) {
    paints.set(paint, new THREE.MeshLambertMaterial({ color: paint }));
  }
  const made = new THREE.Mesh(shape, typeof paint === "object" ? paint : paints.get(paint));
  made.position.fromArray(at);
  made.scale.fromArray(scale);
  return made;
}

/** @type {(color: number, opacity: number) => THREE.MeshBasicMaterial} Unlit, and seen through. */
export const glow = (color, opacity) =>
  new THREE.MeshBasicMaterial({ color, opacity, transparent: true, depthWrite: false });

/**
 * A faceted column of height 1 that hangs from the origin, with a radius of 1 at its wider end.
 * @type {(top: number, bottom: number, sides: number) => THREE.BufferGeometry}
 */
export function column(top, bottom, sides) {
  const shape = new THREE.CylinderGeometry(top, bottom, 1, sides).toNonIndexed();
  shape.rotateX(Math.PI / 2).translate(0, 0, -0.5);
  shape.computeVertexNormals();
  return shape;
}

export const SPHERE = new THREE.SphereGeometry(1, 14, 10);
export const PEBBLE = new THREE.IcosahedronGeometry(1, 0);
export const DISC = new THREE.CircleGeometry(1, 20);
export const RING = new THREE.RingGeometry(0.8, 1, 28);
