// Seeded sync packets for a schema with every type, sound and damaged, and the way back from what
// the library reads to freshet.v1's spelling.

import { headingRadians } from "../../gateway/web/lib/wire/motion.js";
import { facingFromRadians } from "../../gateway/web/lib/wire/rotation.js";
import { readSchema } from "../../gateway/web/lib/wire/schema.js";
import { Space } from "../../gateway/web/lib/wire/space.js";

const SAFE = Number.MAX_SAFE_INTEGER;
const ITEM = [{ name: "count", type: "int", min: -3, max: 9 }];
const TEXTS = ["", "bo", "\ufeffé", "😀\n"];

export const SAMPLE_SCHEMA = {
  id: "samples",
  version: 1,
  kinds: [
    {
      name: "hero",
      fields: [
        { name: "name", type: "string", max_length: 6 },
        { name: "alive", type: "bool" },
        { name: "score", type: "int" },
        { name: "target", type: "entity" },
        { name: "bag", type: "list", max_length: 2, members: ITEM },
      ],
    },
    {
      name: "chest",
      speed: 33.3,
      fields: [
        { name: "mass", type: "number" },
        { name: "tilt", type: "number", min: -1.25, max: 1.25, step: 0.1 },
        { name: "gold", type: "int", min: -SAFE, max: SAFE },
        { name: "skin", type: "bytes", max_length: 2 },
        { name: "locks", type: "list", max_length: 3, item: { type: "bool" } },
        { name: "notes", type: "list", max_length: 2, item: { type: "string", max_length: 6 } },
        {
          name: "lid",
          type: "struct",
          members: [{ name: "keys", type: "list", max_length: 2, members: ITEM }],
        },
      ],
    },
    { name: "dot", speed: 7 },
  ],
  events: [
    { name: "flash", expires_ms: 100 },
    { name: "scored", type: "int" },
    { name: "hits", type: "list", max_length: 3, members: ITEM, expires_ms: 100 },
  ],
};

/** The same game with measures of its own. */
export const SPACE_SCHEMA = {
  ...SAMPLE_SCHEMA,
  tick_rate: 240,
  axes: 3,
  resolution: 64,
  gravity: [0, 0, -25],
  rotation: true,
};

const schema = readSchema(SAMPLE_SCHEMA);

export class Samples {
  #state;
  #hasHeight;

  constructor(seed, { axes } = SAMPLE_SCHEMA) {
    this.#hasHeight = axes === 3;
    this.#state = seed;
  }

  #fraction() {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  below(count) {
    return Math.floor(this.#fraction() * count);
  }

  #pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** The ends are drawn often, and so are small numbers. */
  #within(low, high) {
    const small = Math.min(Math.max(this.below(600) - 300, low), high);
    return this.#pick([low, high, high - 1, small, small, low + this.below(high - low)]);
  }

  #some(countMax, make) {
    return Array.from({ length: this.below(countMax + 1) }, make);
  }

  /** As [index, value, index, value, ...], with gaps. */
  #someOf(all, make) {
    return all.flatMap((each, index) => (this.below(3) ? [index, make(each)] : []));
  }

  #value(field) {
    const { type, min, max, step, maxLength, members } = field;
    const scale = 1 / step;
    const struct = () => members.map((member) => this.#value(member));
    const makers = {
      none: () => null,
      bool: () => this.below(2) === 1,
      int: () => this.#within(min, max),
      number: () => this.#within(Math.ceil(min * scale), Math.floor(max * scale)) / scale,
      string: () => this.#pick(TEXTS),
      bytes: () => Buffer.from(this.#some(maxLength, () => this.below(256))).toString("base64"),
      entity: () => this.#within(0, SAFE),
      struct,
      list: () => this.#some(maxLength, field.item ? () => this.#value(field.item) : struct),
    };
    return makers[type]();
  }

  #fields(kind) {
    return this.#someOf(schema.kinds[kind].fields, (field) => {
      const value = this.#value(field);
      return field.type === "list" ? [value.length, ...this.#someOf(value, (item) => item)] : value;
    });
  }

  #motionInSpace() {
    const triple = (low, high, unit) => [0, 1, 2].map(() => unit * this.#within(low, high));
    const anyVector = () =>
      this.below(2) ? triple(-(2 ** 20), 2 ** 20, 1) : triple(-4369, 4369, 240);
    const anyPoint = () => (this.below(2) ? triple(0, 2 ** 22, 1) : triple(0, 2 ** 16, 64));
    const [type, turn] = [this.below(4), this.below(3)];
    const [fromX, fromY, fromZ] = anyPoint();
    const [x, y, z] = [[0, 0, 0], anyPoint(), anyVector(), anyVector()][type];
    const speed = type === 1 ? this.#pick([6400, 6400, 448, this.below(700)]) : 0;
    const facing = turn === 1 ? 64 + 128 * this.below(512) : null;
    const acceleration = type === 3 ? this.#pick([[0, 0, -1600], anyVector()]) : [0, 0, 0];
    const more = [
      fromZ,
      this.below(4) ? z : 0,
      ...acceleration,
      turn === 2 ? 1 + this.below(2 ** 32 - 1) : 0,
    ];
    const flat = [type, this.#within(0, 2 ** 31 - 1), fromX, fromY, x, y, speed, facing];
    return [...flat, this.below(2), ...more.slice(0, more.findLastIndex(Boolean) + 1)];
  }

  #motion() {
    if (this.#hasHeight) return this.#motionInSpace();
    const pair = (low, high) => [this.#within(low, high), this.#within(low, high)];
    const type = this.below(3);
    const vector = [[0, 0], pair(0, 2 ** 22), pair(-(2 ** 20), 2 ** 20)][type];
    const speed = type === 1 ? this.#pick([266, 56, 2 ** 20, this.below(700)]) : 0;
    const facing = this.below(2) ? 1 + 2 * this.below(32768) : null;
    const age = this.#within(0, 2 ** 31 - 1);
    return [type, age, ...pair(0, 2 ** 22), ...vector, speed, facing, this.below(2)];
  }

  #record() {
    const slot = this.#pick([this.below(8), this.below(65536)]);
    const kind = slot % schema.kinds.length;
    const plain = (eighths) => this.#within(0, 2 ** 22 / eighths);
    return this.#pick([
      () => slot,
      () =>
        this.#hasHeight
          ? [slot, this.#motion()]
          : [slot, this.below(9), plain(1), plain(1), plain(8), plain(8)],
      () => [slot, this.#motion()],
      () => [slot, this.below(2) ? this.#motion() : null, this.#fields(kind)],
      () => [slot, this.#motion(), this.#fields(kind), this.#within(1, SAFE), kind, this.below(2)],
    ])();
  }

  /** The items of a sync. */
  sync() {
    const note = (...limits) => (this.below(3) ? null : limits.map((max) => this.#within(0, max)));
    const events = this.#some(2, () => this.#pick([0, 2])).map((index, i) => [
      40 - 9 * i,
      index,
      this.#value(schema.events[index]),
    ]);
    return trimmed([
      this.#within(0, 65535),
      this.below(128),
      this.#within(0, 2 ** 32 - 1),
      this.#some(3, () => this.#record()),
      note(2 ** 32 - 1, 999, 99),
      note(SAFE, 2 ** 22, 2 ** 22, 9999)?.concat(
        this.#hasHeight ? [1 + this.below(2 ** 22)] : [],
      ) ?? null,
      note(9999, 999, 1000, 2 ** 32 - 1, 400),
      events.length > 0 ? events : null,
    ]);
  }

  /** A copy with a bit flipped, a byte replaced or its end cut off. */
  damage(packet) {
    const bytes = packet.slice();
    const at = this.below(bytes.length);
    const way = this.below(8);
    if (way === 0) return bytes.subarray(0, at);
    bytes[at] = way < 4 ? this.below(256) : bytes[at] ^ (1 << this.below(8));
    return bytes;
  }
}

const trimmed = (items) => items.slice(0, items.findLastIndex((item) => item !== null) + 1);

const pairsOf = (values, spell) =>
  values.flatMap((value, index) => (value === undefined ? [] : [index, spell(value, index)]));

function spellValue(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  return value && typeof value === "object" ? Object.values(value).map(spellValue) : value;
}

/** The library keeps only the angle, so a facing that is the heading reads as none. */
function spellMotion(segment, tick) {
  const { type, start, from, vector, acceleration, speed, facingRadians, rotation, teleport } =
    segment;
  const isHeading = facingRadians === headingRadians(type, from, vector);
  const facing = isHeading || rotation ? null : facingFromRadians(facingRadians, new Space());
  const more = [from.z, vector.z, acceleration.x, acceleration.y, acceleration.z, rotation];
  const flat = [type, tick - start, from.x, from.y, vector.x, vector.y, speed, facing, +teleport];
  return [...flat, ...more.slice(0, more.findLastIndex(Boolean) + 1).map((each) => each ?? 0)];
}

function spellRecord({ type, slot, segment, kind, fields, id, owned }, tick) {
  if (type === "leave") return slot;
  const motion = segment && spellMotion(segment, tick);
  if (type === "move") {
    const [form, age, fromX, fromY, x, y, speed, facing, teleport] = motion;
    const isPlain = form === 1 && speed === 800 && facing === null && !teleport && !((x | y) % 8);
    return isPlain && segment.from.z === undefined
      ? [slot, age, fromX, fromY, x / 8, y / 8]
      : [slot, motion];
  }
  const pairs = pairsOf(fields, (value) =>
    Array.isArray(value) ? [value.length, ...pairsOf(value, spellValue)] : spellValue(value),
  );
  if (type === "change") return [slot, motion, pairs];
  return [
    slot,
    motion,
    pairs,
    id,
    schema.kinds.findIndex(({ name }) => name === kind.name),
    +owned,
  ];
}

/** The items of a sync that the library has read with the samples' schema, or else null. */
export function spellSync(packet) {
  if (packet?.type !== "sync") return null;
  const { sequence, epoch, tick, records, echo = null, view = null, status = null } = packet;
  const events = packet.events.map((event) => [
    (tick - event.tick) >>> 0,
    schema.events.findIndex(({ name }) => name === event.op),
    spellValue(event.value),
  ]);
  const spelled = records.map((record) => spellRecord(record, tick));
  return trimmed([sequence, epoch, tick, spelled, echo, view, status, events[0] ? events : null]);
}
