import { takesText } from "./dom.js";

/** By position on the keyboard, so that WASD suits any layout. */
const [LEFT, RIGHT, UP, DOWN] = [
  ["ArrowLeft", "KeyA"],
  ["ArrowRight", "KeyD"],
  ["ArrowUp", "KeyW"],
  ["ArrowDown", "KeyS"],
];

/**
 * Follows the arrows and WASD.
 * @param {() => void} onChange
 * @returns Their direction, which is kept up to date. Each axis is -1, 0 or 1.
 */
export function followKeys(onChange) {
  const direction = { x: 0, y: 0 };
  const down = new Set();
  const held = (/** @type {string[]} */ codes) => Number(codes.some((code) => down.has(code)));
  const update = () => {
    Object.assign(direction, { x: held(RIGHT) - held(LEFT), y: held(DOWN) - held(UP) });
    onChange();
  };
  const release = () => {
    down.clear();
    update();
  };
  addEventListener("keydown", (event) => {
    // macOS sends no keyup for a key that is let go while Command is down.
    if (event.key === "Meta") release();
    if (!isForGame(event) || ![LEFT, RIGHT, UP, DOWN].flat().includes(event.code)) return;
    event.preventDefault();
    down.add(event.code);
    update();
  });
  addEventListener("keyup", ({ code }) => down.delete(code) && update());
  addEventListener("blur", release);
  addEventListener("contextmenu", release);
  addEventListener("focusin", ({ target }) => takesText(target) && release());
  return direction;
}

/** @param {KeyboardEvent} event */
export function isForGame({ ctrlKey, metaKey, altKey, target }) {
  return !ctrlKey && !metaKey && !altKey && !takesText(target);
}
