/** @import { Client, Field, Schema } from "../lib/index.js" */

import { zeroValue } from "../lib/index.js";
import { pageStore, Stored } from "../lib/storage.js";
import { element, setText } from "./dom.js";

const lastName = new Stored(pageStore("localStorage"), "freshet.name");
const givenName = new Stored(pageStore("sessionStorage"), "freshet.given-name");

/** Whether this tab's player left the choice of a name to the server. It holds across a reload. */
export function wasGivenName() {
  return givenName.read() !== null;
}

/** Asks for a name and the game's join arguments, until the server takes them. */
export class NamePrompt {
  #game = element("p", { id: "join-game" }, "Looking for the server…");
  #name = element("input", {
    id: "join-name",
    value: lastName.read() ?? "",
    placeholder: "Leave empty to be given one",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    enterKeyHint: "go",
  });
  #arguments = element("div", { id: "join-arguments" });
  #error = element("p", { id: "join-error", role: "alert" });
  #button = element("button", { id: "join-button", disabled: true }, "Play");
  element = element(
    "form",
    { id: "join", className: "panel", ariaLabel: "Join the game" },
    element("h1", {}, "Freshet"),
    this.#game,
    element("label", {}, "Your name", this.#name),
    this.#arguments,
    this.#error,
    this.#button,
  );

  /** @type {(() => unknown)[]} One for each join argument. */
  #readers = [];
  #shownJoin = "";

  /** @param {Client} client */
  constructor(client) {
    this.element.hidden = client.returning;
    client.on("connected", ({ schema }) => this.#describe(schema));
    client.on("welcome", () => {
      if (!this.element.hidden) lastName.write(this.#name.value.trim());
      this.element.hidden = true;
    });
    client.on("closed", () => {
      this.element.hidden = true;
    });
    client.on("refused", ({ text }) => {
      setText(this.#error, text);
      this.element.hidden = false;
      this.#button.disabled = false;
      this.focus();
    });
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      setText(this.#error, "");
      this.#button.disabled = true;
      const name = this.#name.value.trim() || null;
      givenName.write(name === null ? "yes" : null);
      client.login(
        name,
        this.#readers.map((read) => read()),
      );
    });
  }

  focus() {
    this.#name.focus();
    this.#name.select();
  }

  /** @param {Schema} schema */
  #describe({ id, join }) {
    // A reconnection must not wipe what the player has typed.
    setText(this.#game, `Join the world of ${id}`);
    if (this.#shownJoin === JSON.stringify(join)) return;
    this.#shownJoin = JSON.stringify(join);
    this.#arguments.replaceChildren();
    this.#readers = join.members.map((member) => this.#addField(member));
    this.#button.disabled = false;
  }

  /**
   * @param {Field} field
   * @returns {() => unknown} Reads it.
   */
  #addField(field) {
    const { name, type, min, max, optional } = field;
    const input = element("input", { id: `join-argument-${name}`, autocomplete: "off" });
    let read;
    if (type === "string") {
      input.maxLength = field.maxLength;
      read = () => input.value;
    } else if (type === "bool") {
      input.type = "checkbox";
      read = () => input.checked;
    } else if (type === "int" || type === "number") {
      const step = type === "int" ? 1 : "any";
      Object.assign(input, { type: "number", min, max, step, required: !optional });
      input.value = zeroValue(field);
      read = () => (input.value === "" ? null : input.valueAsNumber);
    } else {
      return () => zeroValue(field);
    }
    this.#arguments.append(element("label", {}, name, input));
    return read;
  }
}
