// Follows from behind and turns with the spiral, so that forward always leads on up the course.

import { REDUCED_MOTION } from "../page/dom.js";
import { camera, easing, turnBetween } from "./stage.js";
import * as THREE from "./three.js";

const BEHIND = 8.5;
const ABOVE = 6.2;
const AHEAD = 3.5;
const INWARD_RADIANS = 0.26; // Towards the next platform, which is on a chord of the spiral.

/** Where forward is, on the ground. */
export let headingRadians = Math.PI / 2 + INWARD_RADIANS;

/** @type {THREE.Vector3 | null} */
let focus = null;
let shaking = 0;

export function shake() {
  if (!REDUCED_MOTION.matches) shaking = 0.35;
}

/**
 * @param {THREE.Vector3} at
 * @param {number} seconds
 */
export function follow(at, seconds) {
  focus ??= at.clone();
  // Height follows loosely, so that a jump moves the climber and not the world.
  const z = THREE.MathUtils.lerp(focus.z, at.z, easing(seconds, at.z < focus.z - 1 ? 7 : 3));
  focus.lerp(at, easing(seconds, 9)).setZ(z);

  // Near the axis, a small move would swing the view round.
  const grip = THREE.MathUtils.smoothstep(Math.hypot(at.x, at.y), 5, 10);
  const wanted = Math.atan2(at.y, at.x) + Math.PI / 2 + INWARD_RADIANS;
  headingRadians += turnBetween(headingRadians, wanted) * easing(seconds, 6 * grip);

  const forward = new THREE.Vector3(Math.cos(headingRadians), Math.sin(headingRadians), 0);
  camera.position.copy(focus).addScaledVector(forward, -BEHIND);
  camera.position.z += ABOVE;
  shaking *= 1 - easing(seconds, 7);
  const gaze = focus.clone().addScaledVector(forward, AHEAD);
  camera.lookAt(gaze.x, gaze.y, gaze.z + 1.4 + shaking * Math.sin(performance.now() / 18));
  camera.updateMatrixWorld();
}
