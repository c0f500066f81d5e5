/** @import { Game } from "./game.js" */

import { element, leaveFocus, ROOMY, setText } from "../page/dom.js";

/** @typedef {{name: string, kills: number, deaths: number}} Row */

/** The match's code and scores, from the fields of its scoreboard entity. */
export class Scoreboard {
  #code = element("strong", { id: "match-code" });
  #goal = element("span", { id: "match-goal" });
  #rows = element("tbody");
  element = element(
    "details",
    { id: "scores", className: "panel", hidden: true, open: ROOMY.matches },
    element("summary", { onmousedown: leaveFocus }, this.#code, " ", this.#goal),
    element("table", { ariaLabel: "Scores" }, newHeadings("Player", "Kills", "Deaths"), this.#rows),
  );

  /** @type {Record<string, any> | null} */
  #fields = null;
  #ownName = "";
  #final = false;
  #openInPlay = false;

  /** @param {Game} game */
  constructor(game) {
    for (const type of /** @type {const} */ (["enter", "update"])) {
      game.onEntity(type, "scoreboard", ({ fields }) => {
        this.#fields = fields;
        this.#refresh();
      });
    }
    game.onMessage("row", (name) => {
      this.#ownName = name;
      this.#refresh();
    });
    ROOMY.addEventListener("change", () => {
      this.#openInPlay = ROOMY.matches;
      this.element.open = ROOMY.matches || this.#final;
    });
  }

  #refresh() {
    if (!this.#fields) return;
    const { match, goal, rows, winner } = this.#fields;
    /** @type {Row[]} */
    const ranked = [...rows].sort((a, b) => b.kills - a.kills || a.deaths - b.deaths);
    setText(this.#code, match);
    setText(this.#goal, winner ? "final score" : `first to ${goal}`);
    this.#rows.replaceChildren(...ranked.map((row) => newRow(row, row.name === this.#ownName)));
    this.element.hidden = false;
    this.#setFinal(winner !== "");
  }

  /**
   * The panel opens for the result, and afterwards is as the player had it.
   * @param {boolean} final
   */
  #setFinal(final) {
    if (final === this.#final) return;
    this.#final = final;
    if (final) this.#openInPlay = this.element.open;
    this.element.open = final || this.#openInPlay;
    this.element.scrollTop = 0;
  }
}

/** @param {string[]} texts */
function newHeadings(...texts) {
  const cells = texts.map((text) => element("th", { scope: "col" }, text));
  return element("thead", {}, element("tr", {}, ...cells));
}

/**
 * @param {Row} row
 * @param {boolean} own
 */
function newRow({ name, kills, deaths }, own) {
  return element(
    "tr",
    { className: own ? "own" : "" },
    element("th", { scope: "row" }, element("bdi", {}, name)),
    element("td", {}, String(kills)),
    element("td", {}, String(deaths)),
  );
}
