/** @import { Client } from "../lib/index.js" */

import { element, hide, setText, show } from "./dom.js";

/** The server sends a browser something every second, even when nothing happens. */
const STALE_MS = 1600;

/**
 * The client's state, or "stale" for a link that has gone silent and is not yet given up.
 * @param {Client} client
 */
export function linkStateOf({ state, stats }) {
  const open = state === "connected" || state === "playing";
  return open && stats.silentMs >= STALE_MS ? "stale" : state;
}

/**
 * Takes the character out at once, where closing the tab would leave it standing for a while.
 * @param {Client} client
 */
export function createLeaveButton(client) {
  const onclick = () => client.leave();
  const button = element("button", { id: "leave", hidden: true, onclick }, "Leave");
  client.on("welcome", () => show(button));
  client.on("refused", () => hide(button));
  client.on("closed", () => hide(button));
  return button;
}

/**
 * Says why the game has stopped, and what happens next.
 * @param {Client} client
 */
export function createBanner(client) {
  const title = element("strong", { id: "banner-title" });
  const reason = element("span", { id: "banner-reason" });
  const rejoin = element(
    "button",
    { id: "banner-rejoin", onclick: () => location.reload() },
    "Rejoin",
  );
  const banner = element("div", { id: "banner", className: "panel", role: "alert", hidden: true });
  banner.append(element("p", {}, title, " ", reason), rejoin);

  const tell = (/** @type {string} */ text) => {
    rejoin.hidden = client.state !== "closed";
    setText(title, rejoin.hidden ? "Reconnecting…" : "Disconnected");
    setText(reason, text);
    show(banner);
  };
  client.on("reconnecting", ({ text }) => tell(text));
  client.on("closed", async ({ code, text }) => {
    // A client logs in once, so the way back to the name prompt is a fresh page.
    if (code === "left" && (await canReload())) location.reload();
    else tell(text);
  });
  for (const type of /** @type {const} */ (["connected", "welcome", "refused"])) {
    client.on(type, () => client.state === "reconnecting" || hide(banner));
  }
  return banner;
}

/** With the gateway down, a reload would swap the game for the browser's error page. */
async function canReload() {
  const reply = await fetch(location.href, { cache: "no-store" }).catch(() => null);
  return reply?.ok ?? false;
}
