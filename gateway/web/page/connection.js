/** @import { Client } from "../lib/index.js" */

import { element, setText } from "./dom.js";

const REFRESH_MS = 100;

/** The server sends a browser something every second, even when nothing happens. */
const STALE_MS = 1600;

const STATE_NAMES = {
  connecting: "Connecting",
  connected: "Watching",
  playing: "Online",
  reconnecting: "Reconnecting",
  transferring: "Travelling",
  closed: "Disconnected",
  stale: "No answer",
};

/**
 * The client's state, or "stale" for a link that has gone silent and is not yet given up.
 * @param {Client} client
 */
export function linkStateOf({ state, stats }) {
  const open = state === "connected" || state === "playing";
  return open && stats.silentMs >= STALE_MS ? "stale" : state;
}

/** The state of the connection, the zone and the player count, always on show. */
export class StatusBar {
  #state = element("span", { id: "status-state" });
  #zone = element("span", { id: "zone", title: "Zone" });
  #players = element("span", { id: "player-count" });
  element = element(
    "header",
    { id: "status", className: "panel" },
    element("strong", {}, "Freshet"),
    this.#state,
    this.#zone,
    this.#players,
  );

  /** @param {Client} client */
  constructor(client) {
    const refresh = () => {
      const { stats } = client;
      const state = linkStateOf(client);
      const counted = stats.synced && (state === "connected" || state === "playing");
      this.element.dataset.state = state;
      this.#zone.hidden = client.zone === null;
      setText(this.#zone, client.zone ?? "");
      this.#players.hidden = !counted;
      setText(this.#state, STATE_NAMES[state]);
      setText(this.#players, `${stats.players} ${stats.players === 1 ? "player" : "players"}`);
    };
    this.element.append(createLeaveButton(client));
    refresh();
    client.on("welcome", refresh);
    setInterval(refresh, REFRESH_MS);
  }
}

/**
 * Takes the character out at once, where closing the tab would leave it standing for a while.
 * @param {Client} client
 */
export function createLeaveButton(client) {
  const onclick = () => client.leave();
  const button = element("button", { id: "leave", hidden: true, onclick }, "Leave");
  for (const type of /** @type {const} */ (["welcome", "refused", "closed"])) {
    client.on(type, () => {
      button.hidden = type !== "welcome";
    });
  }
  return button;
}

/** Says why the game has stopped, and what happens next. */
export class ConnectionBanner {
  #title = element("strong", { id: "banner-title" });
  #reason = element("span", { id: "banner-reason" });
  #rejoin = element("button", { id: "banner-rejoin", onclick: () => location.reload() }, "Rejoin");
  element = element(
    "div",
    { id: "banner", className: "panel", role: "alert", hidden: true },
    element("p", {}, this.#title, " ", this.#reason),
    this.#rejoin,
  );

  /** @param {Client} client */
  constructor(client) {
    client.on("reconnecting", ({ text }) => this.#show("Reconnecting…", text, false));
    client.on("closed", async ({ code, text }) => {
      // A client logs in once, so the way back to the name prompt is a fresh page.
      if (code === "left" && (await canReload())) location.reload();
      else this.#show("Disconnected", text, true);
    });
    for (const type of /** @type {const} */ (["connected", "welcome", "refused"])) {
      client.on(type, () => {
        if (client.state !== "reconnecting") this.element.hidden = true;
      });
    }
  }

  /**
   * @param {string} title
   * @param {string} reason
   * @param {boolean} final
   */
  #show(title, reason, final) {
    setText(this.#title, title);
    setText(this.#reason, reason);
    this.#rejoin.hidden = !final;
    this.element.hidden = false;
  }
}

/** With the gateway down, a reload would swap the game for the browser's error page. */
async function canReload() {
  const reply = await fetch(location.href, { cache: "no-store" }).catch(() => null);
  return reply?.ok ?? false;
}
