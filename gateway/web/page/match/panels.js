// What the page of any match game has around its picture. layout.css gives each panel its place.

import { createChat } from "../chat.js";
import { createBanner, createLeaveButton } from "../connection.js";
import { byId, element, leaveFocus, ROOMY, setText, show } from "../dom.js";
import { createNetworkPanel } from "../network-panel.js";
import { showLobby } from "./lobby.js";

/**
 * @param {import("../../lib/index.js").Client} client
 * @param {string} title
 */
export function addPanels(client, title) {
  showLobby(client, title);
  byId("menu").before(createChat(client));
  byId("menu").append(createNetworkPanel(client), createLeaveButton(client));
  byId("menu").after(createBanner(client));
}

/** @typedef {{name: string, counts: (number | string)[], own: boolean}} Row */

/**
 * A table of players under the match's code. It opens for a round's result, and afterwards is as
 * the player had it.
 * @param {string[]} headings
 * @returns {(scores: {match: string, goal: string, rows: Row[], final: boolean}) => void}
 */
export function addScores(headings) {
  const code = element("strong", { id: "match-code" });
  const aim = element("span", { id: "match-goal" });
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)));
  const body = element("tbody");
  const panel = element(
    "details",
    { id: "scores", className: "panel", hidden: true, open: ROOMY.matches },
    element("summary", { onmousedown: leaveFocus }, code, " ", aim),
    element("table", { ariaLabel: "Scores" }, element("thead", {}, head), body),
  );
  byId("feed").before(panel);

  let isFinal = false;
  let openInPlay = ROOMY.matches;
  ROOMY.addEventListener("change", () => {
    openInPlay = ROOMY.matches;
    panel.open = ROOMY.matches || isFinal;
  });
  return ({ match, goal, rows, final }) => {
    setText(code, match);
    setText(aim, goal);
    body.replaceChildren(...rows.map(newRow));
    show(panel);
    if (isFinal === final) return;
    isFinal = final;
    if (isFinal) openInPlay = panel.open;
    panel.open = isFinal || openInPlay;
    panel.scrollTop = 0;
  };
}

/** @param {Row} row */
function newRow({ name, counts, own }) {
  const heading = element("th", { scope: "row" }, element("bdi", {}, name));
  const cells = counts.map((count) => element("td", {}, String(count)));
  return element("tr", { className: own ? "own" : "" }, heading, ...cells);
}
