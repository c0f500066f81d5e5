// The game as the server describes it, with every default filled in.

/** @import { Point } from "./vector.js" */

import { RESOLUTION_DEFAULT, TICKS_PER_SECOND } from "./space.js";

export const DEFAULT_MIN = -(2 ** 31);
export const DEFAULT_MAX = 2 ** 31 - 1;

/**
 * A named, typed value: an entity's field, a struct's member, a command or an event.
 * @typedef {object} Field
 * @property {string} name
 * @property {"none"|"bool"|"int"|"number"|"string"|"bytes"|"entity"|"struct"|"list"} type
 * @property {number} min
 * @property {number} max
 * @property {number} step
 * @property {number} maxLength Bytes of a string or of bytes; items of a list.
 * @property {Field[]} members Of a struct, or of each item of a list.
 * @property {string | null} role
 * @property {boolean} optional
 * @property {boolean} ownerOnly
 * @property {boolean} predicted
 * @property {boolean} smoothed
 * @property {number} expiresMs Above 0 for an event that may be dropped.
 * @property {Field | null} item Of a list of plain values.
 * @property {Field | null} answer Of a command.
 */

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {Field[]} fields
 * @property {number} speed Units a second when it walks or steers.
 * @property {number} radius
 * @property {string | null} role
 * @property {boolean} rewind
 */

/**
 * @typedef {object} Schema
 * @property {string} id
 * @property {number} version
 * @property {number} tickRate Ticks a second.
 * @property {number} axes 2, or 3 with height.
 * @property {number} resolution Positions are rounded to this many steps in a unit.
 * @property {Point} gravity Units a second squared.
 * @property {boolean} rotation Entities may have a full rotation.
 * @property {boolean} inputPerTick
 * @property {Kind[]} kinds
 * @property {Field[]} commands
 * @property {Field[]} events
 * @property {Field} input A struct: what a player holds down.
 * @property {Field} join A struct: the arguments of a login.
 */

/**
 * @param {any} wire
 * @returns {Schema}
 */
export function readSchema(wire) {
  const {
    tick_rate: tickRate = TICKS_PER_SECOND,
    axes = 2,
    resolution = RESOLUTION_DEFAULT,
  } = wire;
  if (!(tickRate >= 10 && tickRate <= 240) || (axes !== 2 && axes !== 3) || !(resolution >= 1)) {
    throw new RangeError(
      `no game has ${tickRate} ticks a second, ${axes} axes and a resolution of ${resolution}`,
    );
  }
  const [x = 0, y = 0, z = 0] = wire.gravity ?? [];
  const input = readField({ ...wire.input, name: "input", type: "struct" });
  for (const member of input.members) member.optional = true;
  return {
    id: wire.id,
    version: wire.version ?? 0,
    tickRate,
    axes,
    resolution,
    gravity: axes === 3 ? { x, y, z } : { x, y },
    rotation: wire.rotation ?? false,
    inputPerTick: wire.input_per_tick ?? false,
    kinds: (wire.kinds ?? []).map(readKind),
    commands: (wire.commands ?? []).map(readField),
    events: (wire.events ?? []).map(readField),
    input,
    join: readField({ ...wire.join, name: "join", type: "struct" }),
  };
}

/**
 * @param {any} wire
 * @returns {Kind}
 */
function readKind(wire) {
  return {
    name: wire.name,
    fields: (wire.fields ?? []).map(readField),
    speed: wire.speed ?? 100,
    radius: wire.radius ?? 16,
    role: wire.role ?? null,
    rewind: wire.rewind ?? false,
  };
}

/**
 * @param {any} wire
 * @returns {Field}
 */
function readField(wire) {
  return {
    name: wire.name,
    type: wire.type ?? "none",
    min: wire.min ?? DEFAULT_MIN,
    max: wire.max ?? DEFAULT_MAX,
    step: wire.step ?? 0.001,
    maxLength: wire.max_length ?? (wire.type === "list" ? 16 : 64),
    members: (wire.members ?? []).map(readField),
    role: wire.role ?? null,
    optional: wire.optional ?? false,
    ownerOnly: wire.owner_only ?? false,
    predicted: wire.predicted ?? false,
    smoothed: wire.smoothed ?? false,
    expiresMs: wire.expires_ms ?? 0,
    item: wire.item ? readField(wire.item) : null,
    answer: wire.answer ? readField(wire.answer) : null,
  };
}
