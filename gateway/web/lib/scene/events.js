/** @import { GameTypes } from "../wire/declarations.js" */
/** @import { Point } from "../wire/vector.js" */
/** @import { Schema } from "../wire/schema.js" */
/** @import { Entity } from "./entity.js" */

/**
 * A code from docs/protocol.md, and a sentence for the player.
 * @typedef {{code: string, text: string}} Reason
 */

/**
 * @template Values
 * @typedef {{[Op in keyof Values]: {op: Op, value: Values[Op], tick: number}}[keyof Values]} MessageOf
 */

/**
 * What each listener receives. Ticks are the server's, modulo 2³².
 * @template {GameTypes} [Game=GameTypes]
 * @typedef {object} Events
 * @property {{schema: Schema}} connected The schema arrived.
 * @property {{name: string, resumed: boolean}} welcome Logged in, or resumed.
 * @property {Reason} refused Log in again to retry.
 * @property {{size: Point, origin: Point}} world A new world. Every entity of the old one has left.
 * @property {{entity: Entity<Game>, tick: number}} enter
 * @property {{entity: Entity<Game>, tick: number, moved: boolean, changedFields: string[]}} update
 * @property {{entity: Entity<Game>, tick: number}} leave
 * @property {MessageOf<Game["events"]>} message One of the game's events.
 * @property {{name: string, bytes: Uint8Array}} blob
 * @property {{command: number, text: string}} error The server rejected a command.
 * @property {{text: string}} announcement From the server's operator, for the player to read.
 * @property {Reason & {delayMs: number}} reconnecting The next attempt comes after the delay.
 * @property {{lostCommands: number, reloaded: boolean, resumed?: true}} reset Events were lost.
 *   With `resumed`, too many were waiting, and all else carries on. Otherwise the page was reloaded
 *   or no resume was possible, and each lost command was applied once or not at all.
 * @property {{zone: string}} transfer On the way to that zone. A welcome follows from there.
 * @property {Reason} closed The last event.
 */

/** @typedef {<Type extends keyof Events>(type: Type, event: Events[Type]) => void} Emit */

/**
 * Holds events back until the library has finished with a message. A listener therefore sees whole
 * packets, may call the client freely, and breaks nothing if it throws.
 */
export class EventQueue {
  /** @type {Map<string, Set<(event: any) => void>>} */
  #listeners = new Map();
  /** @type {[string, unknown][]} Never more than one message's worth. */
  #waiting = [];
  #dispatching = false;

  /**
   * @param {string} type
   * @param {(event: any) => void} listener
   */
  on(type, listener) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** @type {Emit} */
  emit = (type, event) => {
    this.#waiting.push([type, event]);
  };

  dispatch() {
    if (this.#dispatching) return;
    this.#dispatching = true;
    // This loop also reaches whatever a listener causes.
    for (const [type, event] of this.#waiting) {
      for (const listener of [...(this.#listeners.get(type) ?? [])]) call(listener, event);
    }
    this.#waiting.length = 0;
    this.#dispatching = false;
  }
}

/**
 * @param {(event: unknown) => void} listener
 * @param {unknown} event
 */
function call(listener, event) {
  try {
    listener(event);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
