// Carries a player across a page reload.
//
// A duplicated tab starts with a copy of sessionStorage. So the bookmark is there only between one
// page's end and the next one's start, and a copy of a live tab finds nothing to fight over.

/** @import { Bookmark } from "./session/login.js" */

import { keyFor, pageStore, Stored } from "./storage.js";

export class Reload {
  #stored;
  #listening = new AbortController();

  /** @param {string | URL} url */
  constructor(url) {
    this.#stored = new Stored(pageStore("sessionStorage"), keyFor("resume", url));
  }

  /** @returns {Bookmark | null} What the tab's last page left. */
  take() {
    const text = this.#stored.read();
    this.#stored.write(null);
    try {
      return JSON.parse(text ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {() => Bookmark | null} current */
  watch(current) {
    const options = { signal: this.#listening.signal };
    const leaveBookmark = () => {
      const bookmark = current();
      if (bookmark) this.#stored.write(JSON.stringify(bookmark));
    };
    globalThis.addEventListener?.("pagehide", leaveBookmark, options);
    // A page that returns from the back-forward cache still has its player in memory.
    globalThis.addEventListener?.("pageshow", () => this.take(), options);
  }

  stop() {
    this.#listening.abort();
  }
}
