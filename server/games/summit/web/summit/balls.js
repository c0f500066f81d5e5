// Aiming, throwing, and the balls in the air.

/** @import { Entity, Point } from "../lib/index.js" */

import { showSparks } from "./effects.js";
import { figures } from "./figures.js";
import { all, client } from "./game.js";
import { CHEST_HEIGHT, FLIGHT_TICKS, THROW_CYCLE_TICKS, THROW_RANGE } from "./rules.js";
import { camera, mesh, SPHERE, scene, toScreen, vectorOf } from "./stage.js";
import { GRAVITY, METRE } from "./step.js";
import * as THREE from "./three.js";

const ASSIST_CSS_PIXELS = 90;
const SIZE = [0.26, 0.26, 0.26];
const [SNOW, DANGER] = [0xffffff, 0xff3355];

/** @type {Map<number, THREE.Mesh>} Rivals' balls, by entity. */
const balls = new Map();
const ownBall = mesh(SPHERE, SNOW, { scale: SIZE });
let thrown = { tick: -Infinity, from: new THREE.Vector3(), to: () => new THREE.Vector3() };
scene.add(ownBall);

/** From 0 just after a throw to 1. */
export function throwReadiness() {
  const ticks = client.view.tick - thrown.tick;
  // A restarted server counts from zero.
  return ticks < 0 ? 1 : Math.min(ticks / THROW_CYCLE_TICKS, 1);
}

/**
 * The rival in range who is nearest to the pointer, or with none, to the player.
 * @param {Point | null} pointer
 * @returns {Entity | undefined}
 */
export function markedRival(pointer) {
  const own = figures.get(client.view.avatar?.id ?? 0);
  let best;
  let least = pointer ? ASSIST_CSS_PIXELS : Infinity;
  for (const { entity, chest } of own ? figures.values() : []) {
    const [distance, at] = [own?.chest.distanceTo(chest) ?? 0, toScreen(chest)];
    if (entity.owned || !at || distance > THROW_RANGE) continue;
    const cost = pointer
      ? Math.hypot(at.x - pointer.x, at.y - pointer.y)
      : distance + (entity.fields.shielded ? THROW_RANGE : 0);
    if (cost < least) [best, least] = [entity, cost];
  }
  return best;
}

/** @param {Point | null} pointer */
export function throwBall(pointer) {
  const own = figures.get(client.view.avatar?.id ?? 0);
  if (!own || throwReadiness() < 1) return;
  const rival = markedRival(pointer);
  // The server judges the aim by the rival's pose, and knows nothing of a rider's shift.
  const aim = rival ? vectorOf(rival.pose.position, CHEST_HEIGHT) : groundAim(own.chest, pointer);
  if (client.send("throw", { ...aim, rival: rival?.id ?? 0 }) !== "ok") return;
  const to = () => figures.get(rival?.id ?? 0)?.chest ?? aim;
  thrown = { tick: client.view.tick, from: own.chest, to };
}

/** @type {(from: THREE.Vector3, pointer: Point | null) => THREE.Vector3} */
function groundAim(from, pointer) {
  const [x, y] = pointer ? [pointer.x / innerWidth, pointer.y / innerHeight] : [0.5, 0.3];
  const caster = new THREE.Raycaster();
  caster.setFromCamera(new THREE.Vector2(2 * x - 1, 1 - 2 * y), camera);
  const aim = caster.ray.at(4 * THROW_RANGE, new THREE.Vector3());
  caster.ray.intersectPlane(new THREE.Plane(new THREE.Vector3(0, 0, -1), from.z), aim);
  return aim.sub(from).clampLength(0, THROW_RANGE).add(from);
}

export function drawBalls() {
  const flying = all("ball").filter(({ owned }) => !owned);
  for (const [id, ball] of balls) {
    if (flying.some((entity) => entity.id === id)) continue;
    scene.remove(ball);
    balls.delete(id);
  }
  for (const { id, pose, fields } of flying) {
    const threatens = fields.target === client.view.avatar?.id;
    const ball = balls.get(id) ?? mesh(SPHERE, threatens ? DANGER : SNOW, { scale: SIZE });
    if (!balls.has(id)) scene.add(ball);
    balls.set(id, ball);
    ball.position.copy(vectorOf(pose.position));
    if (threatens) showSparks(ball.position, DANGER, { count: 1, speed: 0.3, size: 0.2 });
  }
  drawOwnBall();
}

/** It leaves the hand at once, and takes longer than the server's so as to land when that does. */
function drawOwnBall() {
  const { tick, renderTick } = client.view;
  const gone = (tick - thrown.tick) / (FLIGHT_TICKS + (tick - renderTick) / 2);
  ownBall.visible = gone >= 0 && gone < 1;
  if (!ownBall.visible) return;
  ownBall.position.lerpVectors(thrown.from, thrown.to(), gone);
  ownBall.position.z += (gone * (1 - gone) * GRAVITY * FLIGHT_TICKS ** 2) / (2 * METRE);
  showSparks(ownBall.position, SNOW, { count: 1, speed: 0.3, life: 0.25 });
}
