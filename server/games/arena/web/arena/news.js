/** @import { Game } from "./game.js" */

import { element } from "../page/dom.js";
import { RESPAWN_MS } from "./rules.js";

const LINES_MAX = 4;
const LINE_MS = 5000;

/** Who got whom, and a headline when that is the player or a round is won. */
export class News {
  feed = element("div", { id: "feed", role: "log", ariaLabel: "Kills" });
  headline = element("div", { id: "headline", role: "status" });

  /** @param {Game} game */
  constructor(game) {
    game.onMessage("kill", ({ killer, victim }) => {
      const line = element("p", {}, nameOf(killer), element("span", {}, " got "), nameOf(victim));
      line.classList.toggle("own", [killer, victim].includes(game.client.name));
      showFor(LINE_MS, this.feed, line);
      if (victim !== game.client.name) return;
      const note = element("small", {}, "You will be back in a moment");
      showFor(RESPAWN_MS, this.headline, element("p", {}, nameOf(killer), " got you", note));
    });
    game.onMessage("win", (winner) => {
      const line = element("p", { className: "own" }, nameOf(winner), " wins the round");
      showFor(LINE_MS, this.headline, line);
    });
  }
}

/** @param {string} name Empty for a drone. */
function nameOf(name) {
  return element("bdi", {}, name || "A drone");
}

/**
 * @param {number} durationMs
 * @param {HTMLElement} parent
 * @param {HTMLElement} line
 */
function showFor(durationMs, parent, line) {
  parent.append(line);
  if (parent.childElementCount > LINES_MAX) parent.firstElementChild?.remove();
  setTimeout(() => line.remove(), durationMs);
}
