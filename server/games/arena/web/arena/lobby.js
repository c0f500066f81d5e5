// The stock prompt, which makes a field of each join argument, in arena's words.
//
// The page's address names the match, so it is also the invitation. A player who is in any other
// match than the one that it names leaves for that one.

import { pageStore, Stored } from "../lib/storage.js";
import { byId, setText } from "../page/dom.js";
import { showNamePrompt } from "../page/name-prompt.js";
import { client, onEntity } from "./game.js";

// Leaving a match reloads the page. These tell the next page to join at once, and as whom.
const typedName = new Stored(pageStore("sessionStorage"), "arena.name");
const changingMatch = new Stored(pageStore("sessionStorage"), "arena.changing");

const subtitleOf = () => "Friends who type the same code meet";
const prompt = showNamePrompt(client, { title: "Arena", subtitleOf });
const codeField = () => /** @type {HTMLInputElement} */ (byId("join-argument-match"));
let match = "";

client.on("connected", () => {
  const code = codeField();
  code.value ||= codeInAddress();
  code.placeholder = "Leave empty for an open match";
  code.autocapitalize = "off";
  code.onchange = () => {
    code.value = code.value.trim();
  };
  if (code.previousSibling) setText(code.previousSibling, "Match code");
  if (!changingMatch.read()) return;
  changingMatch.write(null);
  prompt.name.value = typedName.read() ?? "";
  prompt.form.requestSubmit();
});
prompt.form.addEventListener("submit", () => {
  typedName.write(prompt.name.value);
  showInAddress(codeField().value);
});
onEntity(["enter"], "scoreboard", ({ fields }) => {
  match = fields.match;
  // After a restart, a login with no code could be given another match than the friends'.
  client.join = { match };
  followAddress();
});
addEventListener("hashchange", () => {
  if (client.name !== null) followAddress();
  else if (client.state === "closed") location.reload();
  else if (client.schema) codeField().value = codeInAddress();
});

function followAddress() {
  if ([match, ""].includes(codeInAddress().toLowerCase())) return showInAddress(match);
  changingMatch.write("yes");
  client.leave();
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
