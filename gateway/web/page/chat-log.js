import { element } from "./dom.js";
import { hueOf } from "./figures.js";

const LINES_MAX = 100;
const END_CSS_PIXELS = 8;

/** The lines of chat. It shows the newest, unless the player has scrolled back. */
export class ChatLog {
  element = element("div", { id: "chat-log", role: "log", ariaLabel: "Chat" });

  #following = true;
  #endScrollTop = 0;

  constructor() {
    const log = this.element;
    // A window that shrinks also hides the end, so only a move upwards counts as scrolling back.
    log.addEventListener("scroll", () => {
      const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < END_CSS_PIXELS;
      if (atEnd || log.scrollTop < this.#endScrollTop) this.#following = atEnd;
      if (atEnd) this.#endScrollTop = log.scrollTop;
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
    if (!this.#following) return;
    this.element.scrollTop = this.element.scrollHeight;
    this.#endScrollTop = this.element.scrollTop;
  }
}
