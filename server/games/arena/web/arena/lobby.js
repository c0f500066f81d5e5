/** @import { Game } from "./game.js" */

import { pageStore, Stored } from "../lib/storage.js";
import { byId, setText } from "../page/dom.js";
import { NamePrompt } from "../page/name-prompt.js";

// Leaving a match reloads the page. These tell the next page to join at once, and as whom.
const typedName = new Stored(pageStore("sessionStorage"), "arena.name");
const changingMatch = new Stored(pageStore("sessionStorage"), "arena.changing");

/**
 * The stock prompt, which makes a field of each join argument, in arena's words.
 * @param {Game} game
 */
export function createLobby(game) {
  const prompt = new NamePrompt(game.client);
  setText(prompt.element.children[0], "Arena");
  game.client.on("connected", () => {
    setText(byId("join-game"), "Friends who type the same code meet");
    const code = inputById("join-argument-match");
    code.value ||= codeInAddress();
    code.placeholder = "Leave empty for an open match";
    code.autocapitalize = "off";
    code.onchange = () => {
      code.value = code.value.trim();
    };
    if (code.previousSibling) setText(code.previousSibling, "Match code");
    if (!changingMatch.read()) return;
    changingMatch.write(null);
    inputById("join-name").value = typedName.read() ?? "";
    prompt.element.requestSubmit();
  });
  prompt.element.addEventListener("submit", () => {
    typedName.write(inputById("join-name").value);
    showInAddress(inputById("join-argument-match").value);
  });
  followAddress(game);
  return prompt;
}

/**
 * The page's address names the match, so it is also the invitation. A player who is in any other
 * match than the one that it names leaves for that one.
 * @param {Game} game
 */
function followAddress(game) {
  const { client } = game;
  let match = "";
  const follow = () => {
    if ([match, ""].includes(codeInAddress().toLowerCase())) return showInAddress(match);
    changingMatch.write("yes");
    client.leave();
  };
  game.onEntity("enter", "scoreboard", ({ fields }) => {
    match = fields.match;
    // After a restart, a login with no code could be given another match than the friends'.
    client.join = { match };
    follow();
  });
  addEventListener("hashchange", () => {
    if (client.name !== null) follow();
    else if (client.state === "closed") location.reload();
    else if (client.schema) inputById("join-argument-match").value = codeInAddress();
  });
}

function codeInAddress() {
  const parts = [...new URLSearchParams(location.hash.slice(1))];
  // A part with a value, such as a token, is for the stock modules.
  return parts.find(([, value]) => value === "")?.[0].trim() ?? "";
}

/** @param {string} code */
function showInAddress(code) {
  history.replaceState(null, "", `#${code}`);
}

/** @param {string} id */
function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}
