// The lines of chat. It shows the newest, unless the player has scrolled back.

import { element } from "./dom.js";
import { hueOf } from "./figures.js";

const LINES_MAX = 100;
const END_CSS_PIXELS = 8;

export const log = element("div", { id: "chat-log", role: "log", ariaLabel: "Chat" });

const sizeOfLog = () => `${log.clientWidth} ${log.clientHeight} ${log.scrollHeight}`;
let knownSize = "";
let following = true;

// The browser also scrolls the log when its size changes or its lines wrap anew.
log.addEventListener("scroll", () => {
  if (sizeOfLog() !== knownSize) keepUp();
  else following = log.scrollHeight - log.scrollTop - log.clientHeight < END_CSS_PIXELS;
});
new ResizeObserver(keepUp).observe(log);

/** @param {import("./roles.js").ChatLine} line */
export function addSpeech({ from, text, isPrivate }) {
  // <bdi> keeps a right-to-left name from reordering the rest of the line.
  const name = element("bdi", { className: "from" }, from);
  name.style.color = `hsl(${hueOf(from)} 90% 80%)`;
  const className = isPrivate ? "private" : "";
  addLine(element("p", { className }, name, " ", element("bdi", { className: "text" }, text)));
}

/** @param {string} text */
export function addNotice(text) {
  addLine(element("p", { className: "notice" }, text));
}

/** @param {HTMLElement} line */
export function addLine(line) {
  log.append(line);
  if (log.childElementCount > LINES_MAX) log.firstElementChild?.remove();
  keepUp();
}

export function showEnd() {
  following = true;
  keepUp();
}

function keepUp() {
  knownSize = sizeOfLog();
  if (following) log.scrollTop = log.scrollHeight;
}
