import { addLine } from "./chat-log.js";
import { element, setText } from "./dom.js";
import { onChat } from "./roles.js";

const CHECK_MS = 100;

/** On a working link a line is confirmed sooner than this, and is never shown as waiting. */
const SHOW_AFTER_MS = 700;

/**
 * Shows each of the player's lines that the server has not confirmed, and what became of it.
 * @param {import("../lib/index.js").Client} client
 * @param {HTMLInputElement} input If empty, it gets back the newest line that will never arrive.
 * @returns {(text: string) => void} Takes a line that has just been given to the client.
 */
export function watchUnsent(client, input) {
  /** @type {{text: string, sentAt: number, row: HTMLElement}[]} Oldest first. */
  const lines = [];

  /** @param {number} count Of the oldest lines. Less than one is none. */
  const confirm = (count) => {
    for (const { row } of lines.splice(0, count)) row.remove();
  };
  const check = () => {
    // Commands are confirmed in order, so those that wait are the newest.
    confirm(lines.length - client.stats.unconfirmedCommands);
    for (const { sentAt, row } of lines) {
      const late = client.state === "reconnecting" || performance.now() - sentAt > SHOW_AFTER_MS;
      if (late && !row.isConnected) addLine(row);
    }
  };
  const loseAll = () => {
    input.value ||= lines.at(-1)?.text ?? "";
    for (const { row } of lines.splice(0)) {
      setText(row.children[0], "Not sent:");
      row.classList.add("lost");
      addLine(row);
    }
  };

  onChat(client, ({ text }) => confirm(lines[0]?.text === text ? 1 : 0));
  client.on("reset", ({ lostCommands, resumed }) => {
    if (resumed) return;
    confirm(lines.length - lostCommands);
    loseAll();
  });
  client.on("closed", loseAll);
  setInterval(check, CHECK_MS);
  return (text) => {
    const mark = element("strong", {}, "Not sent yet:");
    const row = element("p", { className: "unsent" }, mark, " ", element("bdi", {}, text));
    lines.push({ text, sentAt: performance.now(), row });
    check();
  };
}
