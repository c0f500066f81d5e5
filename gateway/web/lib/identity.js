// What a login proves about its player.

/** @import { Credentials } from "./session/login.js" */
/** @import { Store } from "./storage.js" */

import { keyFor, pageStore, Stored } from "./storage.js";

const SECRET_BYTES = 32;

/**
 * @typedef {object} IdentityOptions
 * @property {Store | null} [storage] Where the secret that claims a guest's name is kept
 *   (localStorage in a page). With none, the guest has no secret.
 * @property {string} [secret] Used instead of a stored one.
 * @property {string | (() => string | Promise<string>)} [token] A JWT from the game's backend. A
 *   function is called for each login, reconnections included, so it can supply a fresh one.
 */

/**
 * @param {IdentityOptions} options
 * @param {string | URL} url
 * @returns {Promise<Credentials>}
 */
export async function credentialsFor(options, url) {
  const { storage = pageStore("localStorage"), token } = options;
  return {
    secret: options.secret ?? (storage ? keptSecret(storage, url) : undefined),
    token: typeof token === "function" ? await token() : token,
  };
}

/**
 * Each server gets its own, so that none can pose as its players on another.
 * @param {Store} storage
 * @param {string | URL} url
 */
function keptSecret(storage, url) {
  const stored = new Stored(storage, keyFor("secret", url));
  if (!stored.read()) {
    const bytes = crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
    stored.write(Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""));
  }
  // Read back, because a secret that was not kept would lock its own player out of the name.
  return stored.read() ?? undefined;
}
