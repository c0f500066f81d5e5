/** @import { Client } from "../lib/index.js" */

import { element } from "./dom.js";
import { hueOf } from "./figures.js";
import { commandFor, onChat } from "./roles.js";

const LINES_MAX = 100;

/** The chat log and its input. Enter opens it, and Enter or Escape goes back to the game. */
export class Chat {
  #log = element("div", { id: "chat-log", role: "log", ariaLabel: "Chat" });
  #input = element("input", {
    id: "chat-input",
    ariaLabel: "Chat message",
    placeholder: matchMedia("(pointer: coarse)").matches ? "Say something" : "Press Enter to chat",
    autocomplete: "off",
    enterKeyHint: "send",
  });
  #form = element(
    "form",
    { id: "chat-form", className: "panel", hidden: true },
    this.#input,
    element("button", { id: "chat-send" }, "Say"),
  );
  element = element("section", { id: "chat" }, this.#log, this.#form);

  #client;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    onChat(client, (from, text) => this.#addSpeech(from, text));
    client.on("error", ({ text }) => this.addNotice(text));
    client.on("announcement", ({ text }) => this.addNotice(text));
    client.on("reset", ({ reloaded }) => {
      if (!reloaded) this.addNotice("The game could not be resumed, so you start afresh.");
    });
    client.on("welcome", () => {
      this.#form.hidden = !commandFor(client, "chat");
    });
    client.on("refused", () => {
      this.#form.hidden = true;
    });

    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    this.#input.addEventListener("input", () => this.#input.setCustomValidity(""));
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** @param {string} text */
  addNotice(text) {
    this.#add(element("p", { className: "notice" }, text));
  }

  /**
   * @param {string} from
   * @param {string} text
   */
  #addSpeech(from, text) {
    // <bdi> keeps a right-to-left name from reordering the rest of the line.
    const name = element("bdi", { className: "from" }, from);
    name.style.color = `hsl(${hueOf(from)} 90% 80%)`;
    this.#add(element("p", {}, name, " ", element("bdi", { className: "text" }, text)));
  }

  /** @param {HTMLElement} line */
  #add(line) {
    const log = this.#log;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    log.append(line);
    if (log.childElementCount > LINES_MAX) log.firstElementChild?.remove();
    if (following) log.scrollTop = log.scrollHeight;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "Escape") this.#input.blur();
    const inGame = event.target === document.body || event.target instanceof HTMLCanvasElement;
    if (event.key !== "Enter" || event.repeat || !inGame || this.#form.hidden) return;
    event.preventDefault();
    this.#input.focus();
  }

  #submit() {
    const command = commandFor(this.#client, "chat");
    const text = this.#input.value.trim();
    if (command && text) {
      if (new Blob([text]).size > command.maxLength) {
        this.#input.setCustomValidity(`That is too long: ${command.maxLength} bytes at most.`);
        this.#input.reportValidity();
        return;
      }
      if (this.#client.send(command.name, text) !== "ok") {
        this.addNotice("That was not sent. Try again in a moment.");
        return;
      }
    }
    this.#input.value = "";
    this.#input.blur();
  }
}
