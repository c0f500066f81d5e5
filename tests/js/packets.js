// Writes the sync stream as a server does. Records and events are given as freshet.v1 spells them.

import { readSchema } from "../../gateway/web/lib/wire/schema.js";

const [REST, WALK, VELOCITY] = [0, 1, 2];
const CELL_EIGHTHS = 256;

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
      if (out.flag(item)) writeValue(out, { type: "struct", members }, item);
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

function writePoint(out, point, whole) {
  for (const axis of point) out.bits((axis % CELL_EIGHTHS) >> (whole ? 3 : 0), whole ? 5 : 8);
}

function writeMotion(out, { kinds }, [type, age, fromX, fromY, x, y, speed, facing, teleport]) {
  const whole = x % 8 === 0 && y % 8 === 0;
  const kind = kinds.findIndex((each) => round(8 * each.speed) === speed);
  out.varying(age, 1);
  writePoint(out, [fromX, fromY], false);
  if (out.flag(type === WALK && whole && kind === 0 && facing === null && !teleport)) {
    return writePoint(out, [x, y], true);
  }
  out.bits(type, 2);
  out.flag(teleport);
  if (out.flag(facing !== null)) out.bits(facing, 16);
  if (type === VELOCITY) for (const axis of [x, y]) out.signed(axis, 9);
  if (type === REST || type === VELOCITY) return;
  writePoint(out, [x, y], out.flag(whole));
  if (out.flag(kind >= 0)) out.bits(kind, width(kinds.length - 1));
  else out.varying(speed, 9);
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

function cellsOf({ motion }) {
  if (!motion) return [];
  return motion.slice(2, motion[0] === WALK ? 6 : 4).map((at) => Math.floor(at / CELL_EIGHTHS));
}

function packRecords(wires, schema) {
  const out = new BitWriter();
  if (wires.length === 0) return out.finish();
  const records = wires.map((wire) => recordOf(wire, schema));
  const cells = records.flatMap(cellsOf);
  const first = [0, 1].map((axis) =>
    cells.length ? Math.min(...cells.filter((_, i) => i % 2 === axis)) : 0,
  );
  const cellBits = width(Math.max(0, ...cells.map((cell, i) => cell - first[i % 2])));
  const slotBits = width(Math.max(1, ...records.map(({ slot }) => slot)));
  out.bits(slotBits - 1, 4);
  out.bits(cellBits, 4);
  for (const cell of first) out.varying(cell, 3);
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
    for (const [i, cell] of cellsOf(record).entries()) out.bits(cell - first[i % 2], cellBits);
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
