import { takesText } from "./dom.js";

/** The keys that are down, by position on the keyboard, so that WASD suits any layout. */
export class HeldKeys {
  /** @type {Set<string>} */
  #down = new Set();
  #onChange;

  /**
   * @param {string[]} codes The KeyboardEvent codes to take from the browser.
   * @param {() => void} onChange
   */
  constructor(codes, onChange) {
    this.#onChange = onChange;
    addEventListener("keydown", (event) => {
      // macOS sends no keyup for a key that is let go while Command is down.
      if (event.key === "Meta") this.release();
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (!codes.includes(event.code) || takesText(event.target)) return;
      event.preventDefault();
      if (this.#down.has(event.code)) return;
      this.#down.add(event.code);
      onChange();
    });
    addEventListener("keyup", ({ code }) => {
      if (this.#down.delete(code)) onChange();
    });
    addEventListener("blur", () => this.release());
    addEventListener("contextmenu", () => this.release());
    addEventListener("focusin", ({ target }) => {
      if (takesText(target)) this.release();
    });
  }

  /** @param {string[]} codes */
  any(...codes) {
    return codes.some((code) => this.#down.has(code));
  }

  /** From the arrows and WASD: each axis is -1, 0 or 1. */
  get direction() {
    return {
      x: Number(this.any("ArrowRight", "KeyD")) - Number(this.any("ArrowLeft", "KeyA")),
      y: Number(this.any("ArrowDown", "KeyS")) - Number(this.any("ArrowUp", "KeyW")),
    };
  }

  release() {
    if (this.#down.size === 0) return;
    this.#down.clear();
    this.#onChange();
  }
}

export const DIRECTION_KEYS = [
  ...["ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight"],
  ...["KeyW", "KeyA", "KeyS", "KeyD"],
];
