/**
 * The part of the Web Storage API that the library uses.
 * @typedef {Pick<Storage, "getItem" | "setItem" | "removeItem">} Store
 */

/**
 * @param {"localStorage" | "sessionStorage"} name
 * @returns {Store | null} Null outside a page, and where the browser blocks storage.
 */
export function pageStore(name) {
  try {
    return globalThis.document ? globalThis[name] : null;
  } catch {
    return null;
  }
}

/** One stored string. A store that is missing, full or blocked simply holds nothing. */
export class Stored {
  #store;
  #key;

  /**
   * @param {Store | null} store
   * @param {string} key
   */
  constructor(store, key) {
    this.#store = store;
    this.#key = key;
  }

  read() {
    try {
      return this.#store?.getItem(this.#key) ?? null;
    } catch {
      return null;
    }
  }

  /** @param {string | null} text Null removes it. */
  write(text) {
    try {
      if (text === null) this.#store?.removeItem(this.#key);
      else this.#store?.setItem(this.#key, text);
    } catch {}
  }
}

/**
 * The scheme is part of it, so that what was made for wss never travels in the clear.
 * @param {string} kind
 * @param {string | URL} url
 */
export function keyFor(kind, url) {
  const { protocol, host, pathname } = new URL(url, globalThis.location?.href);
  return `freshet.${kind} ${protocol}//${host}${pathname}`;
}
