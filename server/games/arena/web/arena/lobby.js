/** @import { Game } from "./game.js" */

import { byId, setText } from "../page/dom.js";
import { NamePrompt } from "../page/name-prompt.js";

/**
 * The stock prompt, which makes a field of each join argument, in arena's words. The page's address
 * carries the match code, so that it is also the invitation.
 * @param {Game} game
 */
export function createLobby(game) {
  const prompt = new NamePrompt(game.client);
  setText(prompt.element.children[0], "Arena");
  game.client.on("connected", () => {
    setText(byId("join-game"), "Friends who type the same code meet");
    const code = /** @type {HTMLInputElement} */ (byId("join-argument-match"));
    code.value ||= location.hash.slice(1);
    code.placeholder = "Leave empty for an open match";
    if (code.previousSibling) setText(code.previousSibling, "Match code");
  });
  game.onEntity("enter", "scoreboard", ({ fields }) => {
    history.replaceState(null, "", `#${fields.match}`);
  });
  return prompt;
}
