/** @import { Client, Entity } from "../../lib/index.js" */

/**
 * A client's entities and events, picked by the names in its game's schema.
 * @param {Client} client
 */
export function byName(client) {
  return {
    /** @type {(...kinds: string[]) => Entity[]} What is to be drawn in this frame. */
    all: (...kinds) => client.visible.filter(({ kind }) => kinds.includes(kind.name)),

    /** @type {(op: string, listener: (value: any) => void) => void} */
    onMessage(op, listener) {
      client.on("message", (message) => message.op === op && listener(message.value));
    },

    /**
     * @param {("enter" | "update" | "leave")[]} types
     * @param {string} kind
     * @param {(entity: Entity) => void} listener
     */
    onEntity(types, kind, listener) {
      for (const type of types) {
        client.on(type, ({ entity }) => entity.kind.name === kind && listener(entity));
      }
    },
  };
}
