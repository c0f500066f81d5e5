/** @import { Effects } from "./effects.js" */
/** @import { Game } from "./game.js" */

import { INTERPOLATION_MS } from "./game.js";
import { HOSTILE, ITEMS, OWN } from "./theme.js";

/**
 * Turns the game's events into effects. An event may name an entity that is not in view.
 * @param {Game} game
 * @param {Effects} effects
 */
export function showCues(game, effects) {
  const { client } = game;
  game.onMessage("beam", ({ by, x, y }) => {
    const shooter = client.entities.get(by);
    if (shooter && !shooter.owned) effects.beam(shooter.pose.position, { x, y }, HOSTILE);
  });
  game.onMessage("hit", ({ target, damage }) => {
    const position = client.entities.get(target)?.pose.position;
    if (position) effects.float(position, String(damage), OWN);
  });
  game.onMessage("blast", (at) => {
    whenDrawn(() => {
      effects.ring(at, "#fff", 90);
      effects.sparks(at, "#ff9a4d", 26, 90);
      effects.sparks(at, OWN, 12, 55);
    });
  });
  game.onMessage("used", ({ by, item }) => {
    const position = client.entities.get(by)?.pose.position;
    if (position) effects.ring(position, ITEMS[item].color, 60);
  });
  game.onEntity("leave", "pickup", ({ confirmed, fields }) => {
    whenDrawn(() => effects.ring(confirmed.position, ITEMS[fields.item].color, 30));
  });
  game.onEntity("enter", "fighter", ({ owned, confirmed }) => {
    if (owned) effects.ring(confirmed.position, OWN, 120);
  });
}

/**
 * News of an entity's end comes while the entity is still being drawn.
 * @param {() => void} show
 */
function whenDrawn(show) {
  setTimeout(show, INTERPOLATION_MS);
}
