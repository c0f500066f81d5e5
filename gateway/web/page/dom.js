/**
 * Strings among the children become text nodes, so nothing that a player types is ever markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [properties]
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...children);
  return node;
}

/** @param {string} id */
export function byId(id) {
  const node = document.getElementById(id);
  if (!node) throw new Error(`The page has no #${id}`);
  return node;
}

/** @param {HTMLElement} node */
export function show(node) {
  node.hidden = false;
}

/** @param {HTMLElement} node */
export function hide(node) {
  node.hidden = true;
}

/**
 * Leaves equal text alone, which spares a layout and keeps screen readers quiet.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {EventTarget | null} target */
export function takesText(target) {
  return target instanceof HTMLElement && target.matches("input, textarea, select");
}

/**
 * For the `mousedown` of a button, so that a click on it leaves the keyboard with the game.
 * @param {Event} event
 */
export function leaveFocus(event) {
  event.preventDefault();
}

export const TOUCH = matchMedia("(pointer: coarse)");
export const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/** A screen with room for open panels. */
export const ROOMY = matchMedia("(min-width: 700px) and (min-height: 481px)");
