// The player's health and inventory.

import { byId, element, setText } from "../page/dom.js";
import { offscreen } from "../page/surface.js";
import { client, countOf, onEntity } from "./game.js";
import { FIGHTER_HEALTH } from "./rules.js";
import { ITEMS } from "./theme.js";
import { useItem } from "./weapons.js";

const ICON_PIXELS = 96;

const health = /** @type {HTMLProgressElement} */ (byId("health"));
health.max = FIGHTER_HEALTH;

const slots = Object.keys(ITEMS).map((item, index) => {
  const icon = offscreen(ICON_PIXELS, ICON_PIXELS);
  icon.setTransform(ICON_PIXELS / 22, 0, 0, ICON_PIXELS / 22, ICON_PIXELS / 2, ICON_PIXELS / 2);
  ITEMS[item].paint(icon);
  const count = element("b");
  const button = element("button", { id: `use-${item}`, title: item, ariaLabel: `Use a ${item}` });
  button.append(element("kbd", {}, String(index + 1)), icon.canvas, count);
  // A finger makes no click while another is on a stick, and the keys must stay with the game.
  button.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    useItem(item);
  });
  button.addEventListener("click", ({ pointerType }) => pointerType || useItem(item));
  byId("belt").append(button);
  return { item, button, count };
});

onEntity(["enter", "update", "leave"], "fighter", ({ owned }) => {
  if (!owned) return;
  const fields = client.view.avatar?.fields;
  if ((fields?.health ?? 0) < health.value) byId("wound").animate({ opacity: [1, 0] }, 450);
  health.value = fields?.health ?? 0;
  byId("stealth").hidden = !fields?.hidden;
  byId("belt").hidden = !fields;
  for (const { item, button, count } of slots) {
    button.disabled = countOf(item) === 0;
    setText(count, button.disabled ? "" : String(countOf(item)));
  }
});
