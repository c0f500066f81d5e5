// Who got whom, and a headline when that is the player or a round is won.

import { addNotice } from "../page/chat-log.js";
import { byId, element } from "../page/dom.js";
import { client, onMessage } from "./game.js";
import { RESPAWN_MS, RESULT_MS } from "./rules.js";

const LINES_MAX = 4;
const LINE_MS = 5000;

const feed = byId("feed");
onMessage("kill", addKill);
onMessage("win", announceWin);
new ResizeObserver(trimFeed).observe(feed);

// A player who was away for too long to be resumed is told what became of their score.
let wasHere = false;
client.on("reset", ({ resumed }) => {
  wasHere ||= !resumed;
});
onMessage("joined", ({ score_kept: kept }) => {
  if (kept) addNotice("Welcome back. Your score was kept.");
  else if (wasHere) addNotice("Your score is gone, and starts again from 0.");
});

/** @param {{killer: string, victim: string}} kill */
export function addKill({ killer, victim }) {
  const line = element("p", {}, nameOf(killer), element("span", {}, " got "), nameOf(victim));
  line.classList.toggle("own", killer === client.name || victim === client.name);
  feed.append(line);
  trimFeed();
  setTimeout(() => line.remove(), LINE_MS);
  if (victim !== client.name) return;
  const note = element("small", {}, "You will be back in a moment");
  announce(RESPAWN_MS, element("p", {}, nameOf(killer), " got you", note));
}

/** @param {string} winner */
export function announceWin(winner) {
  const note = element("small", {}, "The next one starts soon");
  announce(RESULT_MS, element("p", { className: "own" }, nameOf(winner), " wins the round", note));
}

/** Old lines make way, so that the newest is not the one to be cut off. */
function trimFeed() {
  const linesMax = () => (feed.scrollHeight > feed.clientHeight ? 1 : LINES_MAX);
  while (feed.childElementCount > linesMax()) feed.firstElementChild?.remove();
}

/**
 * @param {number} durationMs
 * @param {HTMLElement} line
 */
function announce(durationMs, line) {
  byId("headline").replaceChildren(line);
  setTimeout(() => line.remove(), durationMs);
}

/** @param {string} name Empty for a drone. */
function nameOf(name) {
  return element("bdi", {}, name || "A drone");
}
