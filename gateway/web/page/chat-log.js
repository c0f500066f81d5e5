import { element } from "./dom.js";
import { hueOf } from "./figures.js";

const LINES_MAX = 100;
const END_CSS_PIXELS = 8;

/** The lines of chat. It shows the newest, unless the player has scrolled back. */
export class ChatLog {
  element = element("div", { id: "chat-log", role: "log", ariaLabel: "Chat" });

  #following = true;
  #knownSize = "";

  constructor() {
    const log = this.element;
    // The browser also scrolls the log when its size changes or its lines wrap anew.
    log.addEventListener("scroll", () => {
      if (sizeOf(log) !== this.#knownSize) this.#keepUp();
      else this.#following = log.scrollHeight - log.scrollTop - log.clientHeight < END_CSS_PIXELS;
    });
    new ResizeObserver(() => this.#keepUp()).observe(log);
  }

  /** @param {import("./roles.js").ChatLine} line */
  addSpeech({ from, text, isPrivate }) {
    // <bdi> keeps a right-to-left name from reordering the rest of the line.
    const name = element("bdi", { className: "from" }, from);
    name.style.color = `hsl(${hueOf(from)} 90% 80%)`;
    const className = isPrivate ? "private" : "";
    this.add(element("p", { className }, name, " ", element("bdi", { className: "text" }, text)));
  }

  /** @param {HTMLElement} line */
  add(line) {
    this.element.append(line);
    if (this.element.childElementCount > LINES_MAX) this.element.firstElementChild?.remove();
    this.#keepUp();
  }

  showEnd() {
    this.#following = true;
    this.#keepUp();
  }

  #keepUp() {
    this.#knownSize = sizeOf(this.element);
    if (this.#following) this.element.scrollTop = this.element.scrollHeight;
  }
}

/** @param {HTMLElement} log */
function sizeOf({ clientWidth, clientHeight, scrollHeight }) {
  return `${clientWidth} ${clientHeight} ${scrollHeight}`;
}
