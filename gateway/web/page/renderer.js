// Draws the world.

/** @import { Entity, Pose } from "../lib/index.js" */

import { clamp } from "../lib/wire/numbers.js";
import { BUBBLES_MAX, drawCaption } from "./captions.js";
import { REDUCED_MOTION } from "./dom.js";
import * as figures from "./figures.js";
import { client } from "./game.js";
import { GRASS, isIsland, landName, paintGround } from "./ground.js";
import { plan, toPlan } from "./plan.js";
import { RecentMap } from "./recent.js";
import { labelOf, onChat, portalZoneOf } from "./roles.js";
import { paintScenery } from "./scenery.js";
import { camera, context, surface, toScreen } from "./screen.js";
import { INK, line, OWN_COLOR, oval, polygon, ring } from "./shapes.js";
import { drawGround } from "./tiles.js";

const BUBBLE_MS = 6000;
const BUBBLE_FADE_MS = 300;
const CELL_UNITS = 6;

/** How far the camera looks past the world's edge, to keep the avatar clear of the panels. */
const OVERHANG_UNITS = 130;

/** In a crowd, others lose their faces and name tags. Two limits keep that from flickering. */
const CROWD_STARTS = 200;
const CROWD_ENDS = 160;

/** By speaker. */
const bubbles = new RecentMap(BUBBLES_MAX);
let crowded = false;

onChat(client, ({ from, text, isPrivate }) => {
  if (!isPrivate) bubbles.use(from, { text, until: performance.now() + BUBBLE_MS });
});

/** @param {number} now */
export function drawWorld(now) {
  const { avatar } = client.view;
  const center = toPlan(client.view.center);
  camera.zoom = surface.width < 700 ? 1 : 1.25;
  camera.left = screenStart(center.x, surface.width / camera.zoom, plan.size.x);
  camera.top = screenStart(center.y, surface.height / camera.zoom, plan.size.y);
  drawGround(landName(), GRASS, (tile, area) => {
    paintGround(tile, area, CELL_UNITS);
    if (isIsland()) paintScenery(tile, area);
  });

  // The avatar goes on top, so that it is never lost in a crowd. Portals lie on the ground.
  const depth = (/** @type {Entity} */ entity) => {
    if (entity === avatar) return Infinity;
    return portalZoneOf(entity) === null ? toPlan(entity.pose.position).y : -1;
  };
  const visible = client.visible.filter(isOnScreen).sort((a, b) => depth(a) - depth(b));
  crowded = visible.length > (crowded ? CROWD_ENDS : CROWD_STARTS);
  const timeMs = REDUCED_MOTION.matches ? 0 : now;
  if (avatar?.pose.walking) drawDestination(avatar.pose, timeMs);
  for (const entity of visible) drawFigure(entity, timeMs);

  context.resetTransform();
  for (const entity of visible) {
    const label = captionOf(entity);
    const matters = !crowded || entity.owned || portalZoneOf(entity) !== null;
    if (label && matters) drawCaption(label, entity.owned ? "own" : "name", topOf(entity));
  }
  for (const entity of visible) {
    const bubble = bubbles.get(captionOf(entity));
    if (!bubble || now > bubble.until) continue;
    context.globalAlpha = Math.min((bubble.until - now) / BUBBLE_FADE_MS, 1);
    drawCaption(bubble.text, "speech", topOf(entity));
    context.globalAlpha = 1;
  }
}

/**
 * Along one axis. It stops a little past the world's edge.
 * @param {number} center
 * @param {number} span
 * @param {number} worldSpan
 */
function screenStart(center, span, worldSpan) {
  const first = -Math.min(OVERHANG_UNITS, span / 4);
  const last = worldSpan - span - first;
  return first < last ? clamp(center - span / 2, first, last) : (worldSpan - span) / 2;
}

/** @param {Entity} entity */
function isOnScreen({ kind, pose }) {
  const { x, y } = toScreen(toPlan(pose.position));
  const outside = Math.max(-x, -y, x - surface.width, y - surface.height) / camera.zoom;
  return kind.role !== "hidden" && outside < 2 * kind.radius * plan.scale + 100;
}

/** @param {Entity} entity */
function captionOf(entity) {
  const zone = portalZoneOf(entity);
  return zone === null ? labelOf(entity) : `To ${zone}`;
}

/** @param {Entity} entity */
function topOf(entity) {
  const { x, y } = toPlan(entity.pose.position);
  const height = portalZoneOf(entity) === null ? figures.FIGURE_HEIGHT : figures.PORTAL_HEIGHT;
  return { x, y: y - (height * entity.kind.radius * plan.scale) / figures.FIGURE_RADIUS };
}

/**
 * @param {Entity} entity
 * @param {number} timeMs
 */
function drawFigure(entity, timeMs) {
  const { pose, kind, owned } = entity;
  const label = captionOf(entity);
  const look = label === null ? figures.tokenLookOf(kind.name) : figures.lookOf(label);
  const size = (kind.radius * plan.scale) / figures.FIGURE_RADIUS;
  const { x, y } = toPlan(pose.position);
  context.save();
  context.translate(x, y);
  context.scale(size, size);
  if (owned) figures.drawOwnRing(context);
  if (portalZoneOf(entity) !== null) figures.drawPortal(context, look, timeMs);
  else if (label === null) figures.drawToken(context, look, pose);
  else if (!crowded || owned) figures.drawCreature(context, look, pose, timeMs);
  else figures.drawDistantCreature(context, look, pose);
  context.restore();
}

/**
 * A flag, and a dotted way to it.
 * @param {Pose} pose
 * @param {number} timeMs
 */
function drawDestination(pose, timeMs) {
  const [position, { x, y }] = [pose.position, pose.destination].map(toPlan);
  context.save();
  // From the far end, so that the dots stay put as the avatar passes them.
  context.setLineDash([0, 13]);
  line(context, "#ffffffc0", 3.5, x, y, position.x, position.y);
  context.setLineDash([]);

  context.translate(x, y);
  const ripple = (timeMs / 1000) % 1;
  ring(context, `rgb(255 255 255 / ${1 - ripple})`, 2, 0, 0, 8 + 14 * ripple, 4 + 7 * ripple);
  const flag = [0, -28, 17, -22 + 1.5 * Math.sin(timeMs / 160), 0, -15];
  oval(context, "#1d2f3850", 0, 0, 6, 3);
  line(context, INK, 2.5, ...flag);
  polygon(context, OWN_COLOR, ...flag);
  line(context, INK, 2, 0, 0, 0, -29);
  context.restore();
}
