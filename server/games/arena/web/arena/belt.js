/** @import { Game } from "./game.js" */
/** @import { Weapons } from "./weapons.js" */

import { byId, element, setText } from "../page/dom.js";
import { offscreen } from "../page/surface.js";
import { FIGHTER_HEALTH } from "./rules.js";
import { ITEMS } from "./theme.js";

const ICON_PIXELS = 96;

/** The player's health and inventory. */
export class Belt {
  #health = element("progress", { id: "health", max: FIGHTER_HEALTH, ariaLabel: "Health" });
  #state = element("span", { id: "stealth", hidden: true }, "Hidden");
  element = element("section", { id: "belt", className: "panel", hidden: true });

  #game;
  #slots;

  /**
   * @param {Game} game
   * @param {Weapons} weapons
   */
  constructor(game, weapons) {
    this.#game = game;
    this.#slots = Object.keys(ITEMS).map((item, index) => newSlot(item, index + 1, weapons));
    this.element.append(
      element("div", { id: "vitals" }, this.#health, this.#state),
      ...this.#slots.map(({ button }) => button),
    );
    for (const type of /** @type {const} */ (["enter", "update", "leave"])) {
      game.onEntity(type, "fighter", ({ owned }) => owned && this.#refresh());
    }
  }

  #refresh() {
    const fields = this.#game.avatar?.fields;
    const health = fields?.health ?? 0;
    if (health < this.#health.value) flinch();
    this.#health.value = health;
    this.#state.hidden = !fields?.hidden;
    this.element.hidden = !fields;
    for (const { item, button, count } of this.#slots) {
      button.disabled = this.#game.countOf(item) === 0;
      setText(count, button.disabled ? "" : String(this.#game.countOf(item)));
    }
  }
}

function flinch() {
  byId("wound").animate({ opacity: [1, 0] }, 450);
}

/**
 * @param {string} item
 * @param {number} key
 * @param {Weapons} weapons
 */
function newSlot(item, key, weapons) {
  const icon = offscreen(ICON_PIXELS, ICON_PIXELS);
  icon.setTransform(ICON_PIXELS / 22, 0, 0, ICON_PIXELS / 22, ICON_PIXELS / 2, ICON_PIXELS / 2);
  ITEMS[item].paint(icon);
  const count = element("b");
  const button = element(
    "button",
    { id: `use-${item}`, title: item, ariaLabel: `Use a ${item}` },
    element("kbd", {}, String(key)),
    icon.canvas,
    count,
  );
  // A finger makes no click while another is on a stick, and the keys must stay with the game.
  button.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    weapons.use(item);
  });
  button.addEventListener("click", ({ pointerType }) => pointerType || weapons.use(item));
  return { item, button, count };
}
