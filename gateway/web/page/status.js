// The state of the connection, the zone and the player count, which are always on show. Below them,
// a player who took a name from the server is told that they are not saved, and offered a choice.

import { createLeaveButton, linkStateOf } from "./connection.js";
import { element, hide, leaveFocus, setText } from "./dom.js";
import { client } from "./game.js";
import { givenName } from "./name-prompt.js";

const REFRESH_MS = 100;

const STATE_NAMES = {
  connecting: "Connecting",
  connected: "Watching",
  playing: "Online",
  reconnecting: "Reconnecting",
  transferring: "Travelling",
  closed: "Disconnected",
  stale: "No answer",
};

const state = element("span", { id: "status-state" });
const zone = element("span", { id: "zone", title: "Zone" });
const count = element("span", { id: "player-count" });
export const statusBar = element("header", { id: "status", className: "panel" });
statusBar.append(element("strong", {}, "Freshet"), state, zone, count, createLeaveButton(client));

function refresh() {
  const { players, synced } = client.stats;
  const link = linkStateOf(client);
  statusBar.dataset.state = link;
  zone.hidden = client.zone === null;
  count.hidden = !synced || (link !== "connected" && link !== "playing");
  setText(state, STATE_NAMES[link]);
  setText(zone, client.zone ?? "");
  setText(count, `${players} ${players === 1 ? "player" : "players"}`);
}
refresh();
client.on("welcome", refresh);
setInterval(refresh, REFRESH_MS);

const text = element("p");
const rename = element("button", { id: "unsaved-rename" }, "Choose a name");
const dismiss = element("button", { id: "unsaved-dismiss", ariaLabel: "Dismiss" }, "×");
export const saveNotice = element("div", { id: "unsaved", className: "panel", role: "status" });
saveNotice.append(text, rename, dismiss);
hide(saveNotice);

let dismissedAs = "";
client.on("welcome", ({ name }) => {
  setText(text, `You are ${name}, and are not saved.`);
  saveNotice.hidden = client.saved || !givenName.read() || name === dismissedAs;
});
client.on("reconnecting", () => hide(saveNotice));
client.on("refused", () => hide(saveNotice));
client.on("closed", () => hide(saveNotice));
rename.onclick = () => client.leave();
dismiss.onmousedown = leaveFocus;
dismiss.onclick = () => {
  dismissedAs = client.name ?? "";
  hide(saveNotice);
};
