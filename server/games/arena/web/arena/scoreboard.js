// The match's code and scores, from the fields of its scoreboard entity.

import { addScores } from "../page/match/panels.js";
import { onEntity, onMessage } from "./game.js";

const showScores = addScores(["Player", "Kills", "Deaths"]);

/** @type {Record<string, any> | null} */
let board = null;
let ownName = "";

onEntity(["enter", "update"], "scoreboard", ({ fields }) => {
  board = fields;
  refresh();
});
onMessage("row", (name) => {
  ownName = name;
  refresh();
});

function refresh() {
  if (!board) return;
  const { match, goal, winner } = board;
  const rows = [...board.rows]
    .sort((a, b) => b.kills - a.kills || a.deaths - b.deaths)
    .map(({ name, kills, deaths }) => ({ name, counts: [kills, deaths], own: name === ownName }));
  showScores({ match, goal: winner ? "final score" : `first to ${goal}`, rows, final: !!winner });
}
