// Who got whom, and a headline when that is the player or a round is won.

import { addNotice } from "../page/chat-log.js";
import { addToFeed, announce } from "../page/match/news.js";
import { client, onMessage } from "./game.js";
import { RESPAWN_MS, RESULT_MS } from "./rules.js";

onMessage("kill", addKill);
onMessage("win", announceWin);

// A player who was away for too long to be resumed is told what became of their score.
let wasHere = false;
client.on("reset", ({ resumed }) => {
  wasHere ||= !resumed;
});
onMessage("joined", ({ score_kept: kept }) => {
  if (kept) addNotice("Welcome back. Your score was kept.");
  else if (wasHere) addNotice("Your score is gone, and starts again from 0.");
});

/** @param {{killer: string, victim: string}} kill The killer is empty for a drone. */
export function addKill({ killer, victim }) {
  const name = killer || "A drone";
  addToFeed([name, "got", victim], killer === client.name || victim === client.name);
  if (victim !== client.name) return;
  announce({ name, text: " got you", note: "You will be back in a moment", ms: RESPAWN_MS });
}

/** @param {string} name */
export function announceWin(name) {
  const note = "The next one starts soon";
  announce({ name, text: " wins the round", note, good: true, ms: RESULT_MS });
}
