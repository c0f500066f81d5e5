/** @import { Client } from "../lib/index.js" */

import { addNotice, addSpeech, log, showEnd } from "./chat-log.js";
import { element, hide, leaveFocus, TOUCH } from "./dom.js";
import { commandFor, onChat } from "./roles.js";
import { watchUnsent } from "./unsent.js";

/**
 * The chat log and its input. Enter opens it, and Enter or Escape goes back to the game.
 * @param {Client} client
 */
export function createChat(client) {
  const input = element("input", {
    id: "chat-input",
    ariaLabel: "Chat message",
    placeholder: TOUCH.matches ? "Say something" : "Press Enter to chat",
    autocomplete: "off",
    enterKeyHint: "send",
    oninput: () => input.setCustomValidity(""),
    onblur: showEnd,
  });
  const form = element("form", { id: "chat-form", className: "panel", hidden: true });
  form.append(input, element("button", { id: "chat-send", onmousedown: leaveFocus }, "Say"));

  const awaitConfirmation = watchUnsent(client, input);
  onChat(client, addSpeech);
  announceNews(client);
  client.on("welcome", () => form.toggleAttribute("hidden", !commandFor(client, "chat")));
  client.on("refused", () => hide(form));

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const command = commandFor(client, "chat");
    const text = input.value.trim();
    if (command && text) {
      if (new Blob([text]).size > command.maxLength) {
        input.setCustomValidity(`That is too long: ${command.maxLength} bytes at most.`);
        return input.reportValidity();
      }
      const result = client.send(command.name, text);
      if (result !== "ok") return addNotice("That was not sent. Try again in a moment.");
      awaitConfirmation(text);
    }
    input.value = "";
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) input.blur();
    const inGame = event.target === document.body || event.target instanceof HTMLCanvasElement;
    if (event.key !== "Enter" || event.repeat || !inGame || form.hidden) return;
    event.preventDefault();
    input.focus();
  });
  return element("section", { id: "chat" }, log, form);
}

/** @param {Client} client */
function announceNews(client) {
  let interrupted = false;
  client.on("error", ({ text }) => addNotice(text));
  client.on("announcement", ({ text }) => addNotice(text));
  client.on("reset", ({ reloaded, resumed }) => {
    if (resumed) addNotice("Your connection fell behind, so some messages were skipped.");
    else interrupted = !reloaded;
  });
  client.on("refused", () => {
    interrupted = false;
  });
  client.on("welcome", () => {
    const loss = client.saved ? "" : " You were not saved, so you start afresh.";
    if (interrupted) addNotice(`Reconnected.${loss}`);
    interrupted = false;
  });
}
