// A game's schema as TypeScript declarations, in the shape of GameTypes.

/** @import { Field, Kind, Schema } from "./schema.js" */

import { itemOf } from "./values.js";

/**
 * What the compiler knows of a game. This itself allows any.
 * @typedef {object} GameTypes
 * @property {Record<string, Record<string, any>>} kinds The fields of each.
 * @property {Record<string, any>} fields Those of an entity whose kind is not known.
 * @property {Record<string, {args: [args?: unknown], answer: any}>} commands
 * @property {Record<string, any>} events
 * @property {object} input
 * @property {object} join
 */

const SCALARS = {
  none: "null",
  bool: "boolean",
  int: "number",
  number: "number",
  string: "string",
  bytes: "Uint8Array",
  entity: "number",
};

/** @type {(name: string) => string} */
const keyOf = (name) => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));

/** @param {string[]} members */
function objectOf(members) {
  if (members.length === 0) return "Record<never, never>";
  return `{\n${members.map((member) => `${member};`.replace(/^/gm, "  ")).join("\n")}\n}`;
}

/**
 * @param {Field} field
 * @param {boolean} [isSent] Only a sender may leave a member out.
 * @returns {string}
 */
function typeOf(field, isSent = false) {
  if (field.type === "list") {
    return `${isSent ? "readonly " : ""}${typeOf(itemOf(field), isSent)}[]`;
  }
  if (field.type !== "struct") return SCALARS[field.type];
  if (isSent && field.members.length === 0) return "Record<string, never>";
  return objectOf(
    field.members.map(
      (member) =>
        `${keyOf(member.name)}${isSent && member.optional ? "?" : ""}: ${typeOf(member, isSent)}`,
    ),
  );
}

/** @type {(field: Field) => string} */
const fieldTypeOf = (field) => typeOf(field) + (field.ownerOnly ? " | null" : "");

/**
 * @template {{name: string}} Entry
 * @param {Entry[]} entries
 * @param {(entry: Entry) => string} describe
 */
function tableOf(entries, describe) {
  return objectOf(entries.map((entry) => `${keyOf(entry.name)}: ${describe(entry)}`));
}

/** @param {Kind[]} kinds */
function anyKindsFields(kinds) {
  const fields = kinds.flatMap((kind) => kind.fields);
  const names = new Set(fields.map(({ name }) => name));
  return objectOf(
    [...names].map((name) => {
      const types = fields.filter((field) => field.name === name).map(fieldTypeOf);
      const mark = types.length < kinds.length ? "?" : "";
      return `${keyOf(name)}${mark}: ${[...new Set(types)].join(" | ")}`;
    }),
  );
}

/** @param {Field} command */
function commandOf(command) {
  const { type, members, answer } = command;
  const mayLack = type === "none" || (type === "struct" && members.every((m) => m.optional));
  return objectOf([
    `args: [args${mayLack ? "?" : ""}: ${typeOf(command, true)}]`,
    `answer: ${answer ? typeOf(answer) : "null"}`,
  ]);
}

/** @param {Schema} schema */
export function declarationsOf({ kinds, commands, events, input, join }) {
  const game = objectOf([
    `kinds: ${tableOf(kinds, (kind) => tableOf(kind.fields, fieldTypeOf))}`,
    `fields: ${anyKindsFields(kinds)}`,
    `commands: ${tableOf(commands, commandOf)}`,
    `events: ${tableOf(events, (event) => typeOf(event))}`,
    `input: ${typeOf(input, true)}`,
    `join: ${typeOf(join, true)}`,
  ]);
  return `// Made by freshet-types from the game's --print-schema.\n\nexport type Game = ${game};\n`;
}
