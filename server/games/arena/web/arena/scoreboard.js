/** @import { Entity } from "../lib/index.js" */
/** @import { Game } from "./game.js" */

import { element, setText } from "../page/dom.js";
import { SCORE_NAME_BYTES_MAX } from "./rules.js";

/** @typedef {{name: string, kills: number, deaths: number}} Row */

/** The match's code and scores, from the fields of its scoreboard entity. */
export class Scoreboard {
  #code = element("strong", { id: "match-code" });
  #goal = element("span", { id: "match-goal" });
  #rows = element("tbody");
  element = element(
    "details",
    { id: "scores", className: "panel", hidden: true },
    element("summary", {}, this.#code, this.#goal),
    element("table", { ariaLabel: "Kills and deaths" }, this.#rows),
  );

  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    this.element.open = matchMedia("(min-width: 700px) and (min-height: 481px)").matches;
    game.onEntity("enter", "scoreboard", (board) => this.#show(board));
    game.onEntity("update", "scoreboard", (board) => this.#show(board));
  }

  /** @param {Entity} board */
  #show({ fields }) {
    /** @type {Row[]} */
    const rows = [...fields.rows].sort((a, b) => b.kills - a.kills || a.deaths - b.deaths);
    const ownName = cutToFit(this.#game.client.name ?? "");
    setText(this.#code, fields.match);
    setText(this.#goal, `first to ${fields.goal}`);
    this.#rows.replaceChildren(
      ...rows.map(({ name, kills, deaths }) =>
        element(
          "tr",
          { className: name === ownName ? "own" : "" },
          element("th", { scope: "row" }, element("bdi", {}, name)),
          element("td", { title: "Kills" }, String(kills)),
          element("td", { title: "Deaths" }, String(deaths)),
        ),
      ),
    );
    this.element.hidden = false;
  }
}

/** @param {string} name */
function cutToFit(name) {
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(SCORE_NAME_BYTES_MAX));
  return name.slice(0, read);
}
