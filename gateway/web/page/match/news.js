// A feed of who did what to whom, and one headline.

import { byId, element } from "../dom.js";

const LINES_MAX = 4;
const LINE_MS = 5000;

const feed = byId("feed");
new ResizeObserver(trimFeed).observe(feed);

/**
 * @param {[string, string, string]} words A name, a verb and a name.
 * @param {boolean} own Whether it concerns this page's player.
 */
export function addToFeed([doer, deed, victim], own) {
  const parts = [nameOf(doer), element("span", {}, ` ${deed} `), nameOf(victim)];
  const line = element("p", { className: own ? "own" : "" }, ...parts);
  feed.append(line);
  trimFeed();
  setTimeout(() => line.remove(), LINE_MS);
}

/** @param {{name?: string, text: string, note?: string, good?: boolean, ms: number}} headline */
export function announce({ name = "", text, note = "", good = false, ms }) {
  const parts = [nameOf(name), text, element("small", {}, note)];
  const line = element("p", { className: good ? "own" : "" }, ...parts);
  byId("headline").replaceChildren(line);
  setTimeout(() => line.remove(), ms);
}

/** Old lines make way, so that the newest is not the one to be cut off. */
function trimFeed() {
  const linesMax = () => (feed.scrollHeight > feed.clientHeight ? 1 : LINES_MAX);
  while (feed.childElementCount > linesMax()) feed.firstElementChild?.remove();
}

/** @param {string} name */
function nameOf(name) {
  return element("bdi", {}, name);
}
