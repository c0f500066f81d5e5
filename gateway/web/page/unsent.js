/** @import { Client } from "../lib/index.js" */
/** @import { ChatLog } from "./chat-log.js" */

import { element, setText } from "./dom.js";
import { onChat } from "./roles.js";

const CHECK_MS = 100;

/** On a working link a line is confirmed sooner than this, and is never shown as waiting. */
const SHOW_AFTER_MS = 700;

/** @typedef {{text: string, sentAt: number, mark: HTMLElement, row: HTMLElement}} Line */

/** Shows each of the player's lines that the server has not confirmed, and what became of it. */
export class UnsentLines {
  /** @type {Line[]} Oldest first. */
  #lines = [];
  #client;
  #log;
  #onLost;

  /**
   * @param {Client} client
   * @param {ChatLog} log
   * @param {(text: string) => void} onLost Is given the newest of the lines that will never arrive.
   */
  constructor(client, log, onLost) {
    this.#client = client;
    this.#log = log;
    this.#onLost = onLost;
    onChat(client, ({ text }) => this.#confirm(this.#lines[0]?.text === text ? 1 : 0));
    client.on("reset", ({ lostCommands, resumed }) => {
      if (resumed) return;
      this.#confirm(this.#lines.length - lostCommands);
      this.#loseAll();
    });
    client.on("closed", () => this.#loseAll());
    setInterval(() => this.#check(), CHECK_MS);
  }

  /** @param {string} text It has just been given to the client. */
  add(text) {
    const mark = element("strong", {}, "Not sent yet:");
    const row = element("p", { className: "unsent" }, mark, " ", element("bdi", {}, text));
    this.#lines.push({ text, sentAt: performance.now(), mark, row });
    this.#check();
  }

  #check() {
    const { state, stats } = this.#client;
    // Commands are confirmed in order, so those that wait are the newest.
    this.#confirm(this.#lines.length - stats.unconfirmedCommands);
    for (const { sentAt, row } of this.#lines) {
      const late = state === "reconnecting" || performance.now() - sentAt > SHOW_AFTER_MS;
      if (late && !row.isConnected) this.#log.add(row);
    }
  }

  /** @param {number} count Of the oldest lines. Less than one is none. */
  #confirm(count) {
    for (const { row } of this.#lines.splice(0, count)) row.remove();
  }

  #loseAll() {
    const lost = this.#lines.splice(0);
    for (const { mark, row } of lost) {
      setText(mark, "Not sent:");
      row.classList.add("lost");
      this.#log.add(row);
    }
    if (lost.length) this.#onLost(lost[lost.length - 1].text);
  }
}
