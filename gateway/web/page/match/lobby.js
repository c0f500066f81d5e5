// The stock prompt, for a game whose join argument `match` is a code.
//
// The page's address names the match, so it is also the invitation. A player who is in any other
// match than the one that it names leaves for that one.

import { pageStore, Stored } from "../../lib/storage.js";
import { byId, setText } from "../dom.js";
import { showNamePrompt } from "../name-prompt.js";

// Leaving a match reloads the page. These tell the next page to join at once, and as whom.
const typedName = new Stored(pageStore("sessionStorage"), "freshet.typed-name");
const changingMatch = new Stored(pageStore("sessionStorage"), "freshet.changing-match");

const codeField = () => /** @type {HTMLInputElement} */ (byId("join-argument-match"));

/**
 * The game tells a player which match they are in by an entity with the field `match`.
 * @param {import("../../lib/index.js").Client} client
 * @param {string} title
 */
export function showLobby(client, title) {
  const subtitleOf = () => "Friends who type the same code meet";
  const prompt = showNamePrompt(client, { title, subtitleOf });
  let match = "";
  const followAddress = () => {
    if ([match, ""].includes(codeInAddress().toLowerCase())) return showInAddress(match);
    changingMatch.write("yes");
    client.leave();
  };

  client.on("connected", () => {
    dressCodeField();
    if (!changingMatch.read()) return;
    changingMatch.write(null);
    prompt.name.value = typedName.read() ?? "";
    prompt.form.requestSubmit();
  });
  prompt.form.addEventListener("submit", () => {
    typedName.write(prompt.name.value);
    showInAddress(codeField().value);
  });
  client.on("enter", ({ entity }) => {
    if (!entity.fields.match) return;
    match = entity.fields.match;
    // After a restart, a login with no code could be given another match than the friends'.
    client.join = { match };
    followAddress();
  });
  addEventListener("hashchange", () => {
    if (client.name !== null) followAddress();
    else if (client.state === "closed") location.reload();
    else if (client.schema) codeField().value = codeInAddress();
  });
}

function dressCodeField() {
  const code = codeField();
  code.value ||= codeInAddress();
  code.placeholder = "Leave empty for an open match";
  code.autocapitalize = "off";
  code.onchange = () => {
    code.value = code.value.trim();
  };
  if (code.previousSibling) setText(code.previousSibling, "Match code");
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
