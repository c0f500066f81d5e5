// Writes the sync stream as a server does. Records and events are given as freshet.v1 spells them.

import { readSchema } from "../../gateway/web/lib/wire/schema.js";

const [REST, WALK, VELOCITY, ACCELERATED] = [0, 1, 2, 3];
const CELL_STEPS = 256;

const width = (number) => (number ? BigInt(number).toString(2).length : 0);
const round = (number) => Math.sign(number) * Math.round(Math.abs(number));

class BitWriter {
  #bits = [];

  bits(value, count) {
    for (let i = 0n; i < count; i++) this.#bits.push(Number((BigInt(value) >> i) & 1n));
  }

  /** Returns the value, so that what it announces can follow under an `if`. */
  flag(value) {
    this.bits(Boolean(value), 1);
    return value;
  }

  unary(zeros) {
    this.bits(1n << BigInt(zeros), zeros + 1);
  }

  varying(value, order) {
    const shifted = BigInt(value) + (1n << BigInt(order));
    this.unary(width(shifted) - 1 - order);
    this.bits(shifted, width(shifted) - 1);
  }

  signed(value, order) {
    this.varying(value < 0 ? -2 * value - 1 : 2 * value, order);
  }

  finish() {
    const bytes = new Uint8Array(Math.ceil(this.#bits.length / 8));
    for (const [at, bit] of this.#bits.entries()) bytes[at >> 3] |= bit << (at & 7);
    return bytes;
  }
}

function writeNumber(out, { type, min, max, step }, value) {
  const [low, high, steps] = [min, max, value].map((number) =>
    round(type === "int" ? number : number * (1 / step)),
  );
  if (min === -(2 ** 31) && max === 2 ** 31 - 1) out.signed(steps, 5);
  else out.bits(BigInt(steps) - BigInt(low), width(BigInt(high) - BigInt(low)));
}

function writeValue(out, field, value) {
  const { type, members, maxLength } = field;
  if (type === "bool") out.flag(value);
  if (type === "int" || type === "number") writeNumber(out, field, value);
  if (type === "entity") out.varying(value, 7);
  if (type === "struct") for (const [i, each] of members.entries()) writeValue(out, each, value[i]);
  if (type === "string" || type === "bytes") {
    const bytes = Buffer.from(value, type === "bytes" ? "base64" : "utf8");
    out.bits(bytes.length, width(maxLength));
    for (const byte of bytes) out.bits(byte, 8);
  }
  if (type === "list") {
    out.bits(value.length, width(maxLength));
    for (const item of value)
      if (out.flag(item !== undefined))
        writeValue(out, field.item ?? { type: "struct", members }, item);
  }
}

/** From [index, value, index, value, ...], with gaps. */
function spread(pairs, length) {
  const values = Array.from({ length });
  for (let i = 0; i < pairs.length; i += 2) values[pairs[i]] = pairs[i + 1];
  return values;
}

function writeFields(out, { fields }, pairs) {
  for (const [i, value] of spread(pairs, fields.length).entries()) {
    if (!out.flag(value !== undefined)) continue;
    const isList = fields[i].type === "list";
    writeValue(out, fields[i], isList ? spread(value.slice(1), value[0]) : value);
  }
}

function writePoint(out, point, whole, { resolution }) {
  const dropped = whole ? Math.min(width(resolution - 1), 8) : 0;
  for (const axis of point) out.bits((axis % CELL_STEPS) >> dropped, 8 - dropped);
}

function writeVector(out, vector, { tickRate }) {
  const unit = out.flag(vector.every((axis) => axis % tickRate === 0)) ? tickRate : 1;
  const folded = vector.map((axis) => (axis < 0 ? (-2 * axis) / unit - 1 : (2 * axis) / unit));
  const count = width(Math.max(...folded));
  out.bits(count, 5);
  for (const [i, axis] of folded.entries()) if (i < 2 || out.flag(axis)) out.bits(axis, count);
}

function pointsOf(motion, { axes }) {
  const pointAt = (...indexes) => indexes.slice(0, axes).map((i) => motion[i] ?? 0);
  return { from: pointAt(2, 3, 9), vector: pointAt(4, 5, 10), acceleration: pointAt(11, 12, 13) };
}

function writeMotion(out, schema, motion) {
  const { kinds, axes, resolution, gravity } = schema;
  const { 0: type, 1: age, 6: speed, 7: facing, 8: teleport, 14: rotation } = motion;
  const { from, vector, acceleration } = pointsOf(motion, schema);
  const whole = vector.every((axis) => axis % resolution === 0);
  const kind = kinds.findIndex((each) => round(resolution * each.speed) === speed);
  const isTurned = facing !== null || rotation;
  out.varying(age, 1);
  writePoint(out, from, false, schema);
  if (out.flag(type === WALK && whole && kind === 0 && !isTurned && !teleport)) {
    return writePoint(out, vector, true, schema);
  }
  out.bits(type, 2);
  out.flag(teleport);
  if (out.flag(isTurned)) {
    if (schema.rotation && out.flag(rotation)) out.bits(rotation, 32);
    else out.bits(axes === 3 ? facing >> 6 : facing, axes === 3 ? 10 : 16);
  }
  if (type === REST) return;
  if (type === WALK) {
    writePoint(out, vector, out.flag(whole), schema);
    if (out.flag(kind >= 0)) out.bits(kind, width(kinds.length - 1));
    else out.varying(speed, 9);
  } else if (type === VELOCITY && axes === 2) {
    for (const axis of vector) out.signed(axis, 9);
  } else {
    writeVector(out, vector, schema);
  }
  const falls = Object.values(gravity).every((axis, i) => resolution * axis === acceleration[i]);
  if (type === ACCELERATED && !out.flag(falls)) writeVector(out, acceleration, schema);
}

/** A change does not say its kind, so slots take the schema's kinds in turn. */
function recordOf(wire, { kinds }) {
  if (typeof wire === "number") return { zeros: 3, slot: wire };
  if (typeof wire[1] === "number") {
    const [slot, age, fromX, fromY, toX, toY] = wire;
    const speed = round(8 * kinds[0].speed);
    return { zeros: 0, slot, motion: [WALK, age, fromX, fromY, 8 * toX, 8 * toY, speed, null, 0] };
  }
  const [slot, motion, fields, id, kind = slot % kinds.length, owned] = wire;
  return { zeros: id ? 2 : fields ? 1 : 0, slot, motion, fields, id, kind, owned };
}

function cellsOf({ motion }, schema) {
  if (!motion) return [];
  const { from, vector } = pointsOf(motion, schema);
  const points = motion[0] === WALK ? [from, vector] : [from];
  return points.map((point) => point.map((axis) => Math.floor(axis / CELL_STEPS)));
}

function packRecords(wires, schema) {
  const out = new BitWriter();
  if (wires.length === 0) return out.finish();
  const records = wires.map((wire) => recordOf(wire, schema));
  const cells = records.flatMap((record) => cellsOf(record, schema));
  const along = [0, 1, 2].map((axis) => (cells[0] ? cells.map((cell) => cell[axis] ?? 0) : [0]));
  const first = along.map((numbers) => Math.min(...numbers));
  const [xBits, yBits, zBits] = along.map((numbers, i) => width(Math.max(...numbers) - first[i]));
  const cellBits = [Math.max(xBits, yBits), Math.max(xBits, yBits), zBits];
  const slotBits = width(Math.max(1, ...records.map(({ slot }) => slot)));
  out.bits(slotBits - 1, 4);
  for (const [axis, cell] of first.slice(0, schema.axes).entries()) {
    if (axis !== 1) out.bits(cellBits[axis], 4);
    out.varying(cell, 3);
  }
  for (const record of records) {
    const { zeros, slot, motion, fields, id, kind, owned } = record;
    out.unary(zeros);
    out.bits(slot, slotBits);
    if (id) out.flag(owned);
    if (id) out.varying(id, 7);
    if (fields) out.bits(kind, width(schema.kinds.length - 1));
    if (fields && !id) out.flag(motion);
    if (motion) writeMotion(out, schema, motion);
    if (fields) writeFields(out, schema.kinds[kind], fields);
    for (const cell of cellsOf(record, schema)) {
      for (const [i, axis] of cell.entries()) out.bits(axis - first[i], cellBits[i]);
    }
  }
  return out.finish();
}

function packEvents(events, schema) {
  const out = new BitWriter();
  for (const [i, [age, index, value]] of events.entries()) {
    out.varying(i ? events[i - 1][0] - age : age, 0);
    out.bits(index, width(schema.events.length - 1));
    writeValue(out, schema.events[index], value);
  }
  return out.finish();
}

function pack(value) {
  if (value === null || value === undefined) return [0xc0];
  if (Array.isArray(value)) return [0x90 + value.length, ...value.flatMap(pack)];
  if (value instanceof Uint8Array) return [0xc5, value.length >> 8, value.length & 0xff, ...value];
  if (value < 0x80) return [value];
  const doublings = [0, 1, 2, 3].find((each) => value < 256 ** (2 ** each));
  const hex = value.toString(16).padStart(2 << doublings, "0");
  return [0xcc + doublings, ...Buffer.from(hex, "hex")];
}

/** `wireSchema` is the schema as the server sends it. */
export function syncPacket(wireSchema, items) {
  const schema = readSchema(wireSchema);
  const [sequence, epoch, tick, records, echo, view, status, events] = items;
  const packed = [sequence, epoch, tick, packRecords(records, schema), echo, view, status];
  return Uint8Array.from(pack([16, ...packed, events && packEvents(events, schema)]));
}

export const probePacket = (sequence) => Uint8Array.from(pack([22, sequence]));

/** Of an avatar of the first kind. `fields` are its predicted ones, in order. */
export function stepReport(wireSchema, { waiting = 0, early, position, velocity, fields = [] }) {
  const { kinds } = readSchema(wireSchema);
  const out = new BitWriter();
  out.varying(waiting, 1);
  if (out.flag(early !== undefined)) out.signed(early, 2);
  out.flag(true);
  out.bits(0, width(kinds.length - 1));
  for (const units of position) out.signed(units * 2 ** 16, 20);
  for (const units of velocity) out.signed(units * 2 ** 16, 16);
  const predicted = kinds[0].fields.filter((field) => field.predicted);
  for (const [i, field] of predicted.entries()) writeValue(out, field, fields[i]);
  return out.finish();
}
