/** @import { Client } from "../lib/index.js" */

import { element, leaveFocus, setText } from "./dom.js";
import { wasGivenName } from "./name-prompt.js";

/** Tells a player who took a name from the server that they are not saved, and offers a choice. */
export class SaveNotice {
  #text = element("p");
  #rename = element("button", { id: "unsaved-rename" }, "Choose a name");
  #dismiss = element(
    "button",
    { id: "unsaved-dismiss", ariaLabel: "Dismiss", onmousedown: leaveFocus },
    "×",
  );
  element = element(
    "div",
    { id: "unsaved", className: "panel", role: "status", hidden: true },
    this.#text,
    this.#rename,
    this.#dismiss,
  );

  /** @param {Client} client */
  constructor(client) {
    let dismissedAs = "";
    client.on("welcome", ({ name }) => {
      setText(this.#text, `You are ${name}, and are not saved.`);
      this.element.hidden = client.saved || !wasGivenName() || name === dismissedAs;
    });
    for (const type of /** @type {const} */ (["reconnecting", "refused", "closed"])) {
      client.on(type, () => {
        this.element.hidden = true;
      });
    }
    this.#rename.addEventListener("click", () => client.leave());
    this.#dismiss.addEventListener("click", () => {
      dismissedAs = client.name ?? "";
      this.element.hidden = true;
    });
  }
}
