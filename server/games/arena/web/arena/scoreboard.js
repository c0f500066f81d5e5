// The match's code and scores, from the fields of its scoreboard entity.

import { byId, element, leaveFocus, ROOMY, setText, show } from "../page/dom.js";
import { onEntity, onMessage } from "./game.js";

const code = element("strong", { id: "match-code" });
const aim = element("span", { id: "match-goal" });
const head = ["Player", "Kills", "Deaths"].map((text) => element("th", { scope: "col" }, text));
const body = element("tbody");
const panel = element(
  "details",
  { id: "scores", className: "panel", hidden: true, open: ROOMY.matches },
  element("summary", { onmousedown: leaveFocus }, code, " ", aim),
  element("table", { ariaLabel: "Scores" }, element("thead", {}, element("tr", {}, ...head)), body),
);
byId("feed").before(panel);

/** @type {Record<string, any> | null} */
let board = null;
let ownName = "";
let isFinal = false;
let openInPlay = ROOMY.matches;

onEntity(["enter", "update"], "scoreboard", ({ fields }) => {
  board = fields;
  refresh();
});
onMessage("row", (name) => {
  ownName = name;
  refresh();
});
ROOMY.addEventListener("change", () => {
  openInPlay = ROOMY.matches;
  panel.open = ROOMY.matches || isFinal;
});

function refresh() {
  if (!board) return;
  const { match, goal, rows, winner } = board;
  const ranked = [...rows].sort((a, b) => b.kills - a.kills || a.deaths - b.deaths);
  setText(code, match);
  setText(aim, winner ? "final score" : `first to ${goal}`);
  body.replaceChildren(...ranked.map(newRow));
  show(panel);
  if (isFinal === (winner !== "")) return;
  // The panel opens for the result, and afterwards is as the player had it.
  isFinal = !isFinal;
  if (isFinal) openInPlay = panel.open;
  panel.open = isFinal || openInPlay;
  panel.scrollTop = 0;
}

/** @param {{name: string, kills: number, deaths: number}} row */
function newRow({ name, kills, deaths }) {
  const heading = element("th", { scope: "row" }, element("bdi", {}, name));
  const counts = [kills, deaths].map((count) => element("td", {}, String(count)));
  return element("tr", { className: name === ownName ? "own" : "" }, heading, ...counts);
}
