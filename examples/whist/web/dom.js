/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Strings become text, so a player's name is never read as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @param {"door" | "lobby" | "table"} shown */
export function showScreen(shown) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== shown;
}

export function notify(text = "") {
  byId("notice").textContent = text;
}

/**
 * A handler for a click or a form, which shows why its call failed.
 * @param {() => unknown} action
 */
export function attempt(action) {
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    notify();
    try {
      await action();
    } catch (error) {
      notify(/** @type {Error} */ (error).message);
    }
  };
}
