// What a player has under way when the schema changes, as between zones of two releases. Members
// travel by position, and the new schema may have them in another order.

/** @import { Field, Schema } from "../wire/schema.js" */

import { CALL_MARK, frameOf } from "../wire/frames.js";
import { checkInputSize } from "../wire/limits.js";
import { conform, itemOf, sameValue } from "../wire/values.js";

/**
 * @param {string} frame
 * @param {Schema} from
 * @param {Schema} to
 * @returns {string} If the command has changed, with structs as objects, which are read by name.
 */
export function carryCommand(frame, from, to) {
  if (frame.startsWith(CALL_MARK)) return CALL_MARK + carryCommand(frame.slice(1), from, to);
  const [op] = frame.split("|", 1);
  const [before, after] = [from, to].map(({ commands }) =>
    commands.find(({ name }) => name === op),
  );
  if (!before || sameValue(before, after)) return frame;
  return frameOf(op, withNames(before, JSON.parse(frame.slice(op.length + 1))));
}

/**
 * @param {object} held
 * @param {Schema} to
 * @returns {object | null} Null if it no longer fits.
 */
export function carryInput(held, to) {
  try {
    const carried = conform(to.input, held, { clamps: true });
    checkInputSize(to.input, carried);
    return carried;
  } catch {
    return null;
  }
}

/**
 * @param {Field} field
 * @param {any} wire
 * @returns {unknown}
 */
function withNames(field, wire) {
  if (!Array.isArray(wire)) return wire;
  if (field.type === "list") return wire.map((item) => withNames(itemOf(field), item));
  return Object.fromEntries(field.members.map((each, i) => [each.name, withNames(each, wire[i])]));
}
