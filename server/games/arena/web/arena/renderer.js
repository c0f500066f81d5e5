// Draws the match.

import { drawCaption } from "../page/captions.js";
import { REDUCED_MOTION } from "../page/dom.js";
import { context } from "../page/screen.js";
import { OWN_COLOR } from "../page/shapes.js";
import { drawGround } from "../page/tiles.js";
import { drawHostileBolts, drawOwnBolts } from "./bolts.js";
import { followView } from "./camera.js";
import { aimRadians } from "./controls.js";
import { drawEffects } from "./effects.js";
import { drawCharge, drawDrone, drawFighter, drawHealth, drawPickup } from "./figures.js";
import { all, client, enemies } from "./game.js";
import { paintGround } from "./ground.js";
import { DRONE_HEALTH, FIGHTER_HEALTH } from "./rules.js";
import { colorOf, NIGHT } from "./theme.js";
import { railCharge } from "./weapons.js";

const TAG_HEIGHT_UNITS = 34;

/**
 * @param {import("./map.js").TileMap} map
 * @param {number} now
 */
export function drawMatch(map, now) {
  const timeMs = REDUCED_MOTION.matches ? 0 : now;
  const { view } = client;
  followView(view, now);
  drawGround(map, NIGHT, (tile, area) => paintGround(tile, area, map));
  for (const pickup of all("pickup")) drawEntity(pickup, timeMs);
  drawHostileBolts();
  drawOwnBolts(now);
  for (const enemy of enemies()) drawEntity(enemy, timeMs);
  if (view.avatar) drawEntity(view.avatar, timeMs);
  drawEffects(now);

  context.resetTransform();
  for (const { fields, owned, pose } of all("fighter")) {
    const { x, y } = pose.position;
    drawCaption(fields.name, owned ? "own" : "name", { x, y: y - TAG_HEIGHT_UNITS });
  }
}

/**
 * @param {import("../lib/index.js").Entity} entity
 * @param {number} timeMs
 */
function drawEntity({ kind, pose, fields, owned }, timeMs) {
  context.save();
  context.translate(pose.position.x, pose.position.y);
  if (fields.hidden) context.globalAlpha = 0.45;
  if (kind.name === "pickup") {
    drawPickup(fields.item, timeMs);
  } else if (kind.name === "drone") {
    drawDrone(pose.facingRadians, timeMs);
    if (fields.health < DRONE_HEALTH) drawHealth(fields.health / DRONE_HEALTH);
  } else if (owned) {
    drawCharge(railCharge());
    drawFighter(OWN_COLOR, aimRadians);
  } else {
    drawFighter(colorOf(fields.name), pose.facingRadians);
    drawHealth(fields.health / FIGHTER_HEALTH);
  }
  context.restore();
}
