// Turns the game's events into effects. An event may name an entity that is not in view.

import { OWN_COLOR } from "../page/shapes.js";
import { showBeam, showRing, showSparks, showText } from "./effects.js";
import { client, INTERPOLATION_MS, onEntity, onMessage } from "./game.js";
import { HOSTILE, ITEMS } from "./theme.js";

/** News of an entity's end comes while the entity is still being drawn. */
const whenDrawn = (/** @type {() => void} */ show) => setTimeout(show, INTERPOLATION_MS);

onMessage("beam", ({ by, x, y }) => {
  const shooter = client.entities.get(by);
  if (shooter && !shooter.owned) showBeam(shooter.pose.position, { x, y }, HOSTILE);
});
onMessage("hit", ({ target, damage }) => {
  const position = client.entities.get(target)?.pose.position;
  if (position) showText(position, String(damage));
});
onMessage("blast", (at) => {
  whenDrawn(() => {
    showRing(at, "#fff", 90);
    showSparks(at, "#ff9a4d", 26, 90);
    showSparks(at, OWN_COLOR, 12, 55);
  });
});
onMessage("used", ({ by, item }) => {
  const position = client.entities.get(by)?.pose.position;
  if (position) showRing(position, ITEMS[item].color, 60);
});
onEntity(["leave"], "pickup", ({ confirmed, fields }) => {
  whenDrawn(() => showRing(confirmed.position, ITEMS[fields.item].color, 30));
});
onEntity(["enter"], "fighter", ({ owned, confirmed }) => {
  if (owned) showRing(confirmed.position, OWN_COLOR, 120);
});
