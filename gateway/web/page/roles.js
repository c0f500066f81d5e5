// What the page knows about a game: only what the roles in its schema say, and a few names.

/** @import { Client, Entity, Field, Point } from "../lib/index.js" */

import { zeroValue } from "../lib/index.js";
import { clamp } from "../lib/wire/numbers.js";

/**
 * @param {Client} client
 * @param {string} role
 */
export function commandFor(client, role) {
  return client.schema?.commands.find((command) => command.role === role);
}

/**
 * @param {Entity} entity
 * @returns {string | null}
 */
export function labelOf({ kind, fields }) {
  const field = kind.fields.find(({ role }) => role === "label");
  return field ? fields[field.name] : null;
}

/**
 * @param {Entity} entity
 * @returns {string | null} The zone that it leads to, if it is a portal.
 */
export function portalZoneOf({ kind, fields }) {
  return kind.name === "portal" && typeof fields.zone === "string" ? fields.zone : null;
}

/**
 * A struct whose first two members are a point, as near to it as they allow. A third may be z.
 * @param {Field} struct
 * @param {Point} point
 */
export function withPoint({ members }, { x, y, z = 0 }) {
  return members.map((member, index) => {
    if (index > (member.name === "z" ? 2 : 1)) return zeroValue(member);
    const value = clamp([x, y, z][index], member.min, member.max);
    return member.type === "int" ? Math.round(value) : value;
  });
}

/** @typedef {{from: string, text: string, isPrivate: boolean}} ChatLine */

/**
 * @param {Client} client
 * @param {(line: ChatLine) => void} listener
 */
export function onChat(client, listener) {
  client.on("message", ({ op, value }) => {
    const event = client.schema?.events.find(({ name }) => name === op);
    if (event?.role !== "chat" || event.members.length < 2) return;
    const [sender, text] = event.members;
    const speaker = sender.type === "entity" ? client.entities.get(value[sender.name]) : undefined;
    listener({
      from: String((speaker && labelOf(speaker)) ?? value[sender.name]),
      text: String(value[text.name]),
      isPrivate: value.private === true,
    });
  });
}
