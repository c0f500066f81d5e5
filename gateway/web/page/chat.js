/** @import { Client } from "../lib/index.js" */

import { ChatLog } from "./chat-log.js";
import { element, leaveFocus } from "./dom.js";
import { commandFor, onChat } from "./roles.js";
import { UnsentLines } from "./unsent.js";

/** The chat log and its input. Enter opens it, and Enter or Escape goes back to the game. */
export class Chat {
  #log = new ChatLog();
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
    element("button", { id: "chat-send", onmousedown: leaveFocus }, "Say"),
  );
  element = element("section", { id: "chat" }, this.#log.element, this.#form);

  #client;
  #unsent;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    this.#unsent = new UnsentLines(client, this.#log, (text) => {
      this.#input.value ||= text;
    });
    onChat(client, (line) => this.#log.addSpeech(line));
    client.on("error", ({ text }) => this.addNotice(text));
    client.on("announcement", ({ text }) => this.addNotice(text));
    this.#announceFreshStarts(client);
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
    this.#input.addEventListener("blur", () => this.#log.showEnd());
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** @param {string} text */
  addNotice(text) {
    this.#log.add(element("p", { className: "notice" }, text));
  }

  /** @param {Client} client */
  #announceFreshStarts(client) {
    let interrupted = false;
    client.on("reset", ({ reloaded, resumed }) => {
      if (resumed) this.addNotice("Your connection fell behind, so some messages were skipped.");
      else interrupted = !reloaded;
    });
    client.on("refused", () => {
      interrupted = false;
    });
    client.on("welcome", () => {
      const loss = client.saved ? "" : " You were not saved, so you start afresh.";
      if (interrupted) this.addNotice(`Reconnected.${loss}`);
      interrupted = false;
    });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "Escape" && !event.isComposing) this.#input.blur();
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
      this.#unsent.add(text);
    }
    this.#input.value = "";
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  }
}
