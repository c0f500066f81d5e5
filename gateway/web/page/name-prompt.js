/** @import { Client, Field } from "../lib/index.js" */

import { zeroValue } from "../lib/index.js";
import { pageStore, Stored } from "../lib/storage.js";
import { byId, element, hide, setText, show } from "./dom.js";

const lastName = new Stored(pageStore("localStorage"), "freshet.name");

/** Set if this tab's player left the choice of a name to the server. It holds across a reload. */
export const givenName = new Stored(pageStore("sessionStorage"), "freshet.given-name");

/**
 * Asks for a name and the game's join arguments, until the server takes them.
 * @param {Client} client
 * @param {{title: string, subtitleOf(game: string): string}} words
 */
export function showNamePrompt(client, { title, subtitleOf }) {
  const subtitle = element("p", { id: "join-game" }, "Looking for the server…");
  const name = element("input", {
    id: "join-name",
    value: lastName.read() ?? "",
    placeholder: "Leave empty to be given one",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
    enterKeyHint: "go",
  });
  const fields = element("div", { id: "join-arguments" });
  const error = element("p", { id: "join-error", role: "alert" });
  const button = element("button", { id: "join-button", disabled: true }, "Play");
  const form = element("form", { id: "join", className: "panel", ariaLabel: "Join the game" });
  const label = element("label", {}, "Your name", name);
  form.append(element("h1", {}, title), subtitle, label, fields, error, button);

  const ask = () => {
    show(form);
    name.focus();
    name.select();
  };
  /** @type {(() => unknown)[]} One for each join argument. */
  let readers = [];
  let shownJoin = "";
  client.on("connected", ({ schema: { id, join } }) => {
    setText(subtitle, subtitleOf(id));
    // A reconnection must not wipe what the player has typed.
    if (shownJoin === JSON.stringify(join)) return;
    shownJoin = JSON.stringify(join);
    fields.replaceChildren();
    readers = join.members.map((member) => addField(fields, member));
    button.disabled = false;
  });
  client.on("welcome", () => {
    if (!form.hidden) lastName.write(name.value.trim());
    hide(form);
  });
  client.on("closed", () => hide(form));
  client.on("refused", ({ text }) => {
    setText(error, text);
    button.disabled = false;
    ask();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    setText(error, "");
    button.disabled = true;
    const join = readers.map((read) => read());
    givenName.write(name.value.trim() ? null : "yes");
    client.login(name.value.trim() || null, join);
  });
  byId("hud").append(form);
  if (client.returning) hide(form);
  else ask();
  return { form, name };
}

/**
 * @param {HTMLElement} parent
 * @param {Field} field
 * @returns {() => unknown} Reads it.
 */
function addField(parent, field) {
  const { name, type, min, max, optional } = field;
  if (!["string", "bool", "int", "number"].includes(type)) return () => zeroValue(field);
  const input = element("input", { id: `join-argument-${name}`, autocomplete: "off" });
  parent.append(element("label", {}, name, input));
  if (type === "string") {
    input.maxLength = field.maxLength;
    return () => input.value;
  }
  if (type === "bool") {
    input.type = "checkbox";
    return () => input.checked;
  }
  const step = type === "int" ? 1 : "any";
  Object.assign(input, { type: "number", min, max, step, required: !optional });
  input.value = zeroValue(field);
  return () => (input.value === "" ? null : input.valueAsNumber);
}
