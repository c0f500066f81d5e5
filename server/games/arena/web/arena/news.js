/** @import { Chat } from "../page/chat.js" */
/** @import { Game } from "./game.js" */

import { element } from "../page/dom.js";
import { RESPAWN_MS, RESULT_MS } from "./rules.js";

const LINES_MAX = 4;
const LINE_MS = 5000;

/** Who got whom, and a headline when that is the player or a round is won. */
export class News {
  feed = element("div", { id: "feed", role: "log", ariaLabel: "Kills" });
  headline = element("div", { id: "headline", role: "status" });

  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    game.onMessage("kill", (kill) => this.addKill(kill));
    game.onMessage("win", (winner) => this.announceWin(winner));
    new ResizeObserver(() => this.#trimFeed()).observe(this.feed);
  }

  /** @param {{killer: string, victim: string}} kill */
  addKill({ killer, victim }) {
    const { name } = this.#game.client;
    const line = element("p", {}, nameOf(killer), element("span", {}, " got "), nameOf(victim));
    line.classList.toggle("own", killer === name || victim === name);
    this.feed.append(line);
    this.#trimFeed();
    setTimeout(() => line.remove(), LINE_MS);
    if (victim !== name) return;
    const note = element("small", {}, "You will be back in a moment");
    this.#announce(RESPAWN_MS, element("p", {}, nameOf(killer), " got you", note));
  }

  /** @param {string} winner */
  announceWin(winner) {
    const note = element("small", {}, "The next one starts soon");
    const line = element("p", { className: "own" }, nameOf(winner), " wins the round", note);
    this.#announce(RESULT_MS, line);
  }

  /** Old lines make way, so that the newest is not the one to be cut off. */
  #trimFeed() {
    const { feed } = this;
    const linesMax = () => (feed.scrollHeight > feed.clientHeight ? 1 : LINES_MAX);
    while (feed.childElementCount > linesMax()) feed.firstElementChild?.remove();
  }

  /**
   * @param {number} durationMs
   * @param {HTMLElement} line
   */
  #announce(durationMs, line) {
    this.headline.replaceChildren(line);
    setTimeout(() => line.remove(), durationMs);
  }
}

/**
 * Tells a player who was away for too long to be resumed what became of their score.
 * @param {Game} game
 * @param {Chat} chat
 */
export function explainReturns(game, chat) {
  let wasHere = false;
  game.client.on("reset", ({ resumed }) => {
    wasHere ||= !resumed;
  });
  game.onMessage("joined", ({ score_kept: kept }) => {
    if (kept) chat.addNotice("Welcome back. Your score was kept.");
    else if (wasHere) chat.addNotice("Your score is gone, and starts again from 0.");
  });
}

/** @param {string} name Empty for a drone. */
function nameOf(name) {
  return element("bdi", {}, name || "A drone");
}
