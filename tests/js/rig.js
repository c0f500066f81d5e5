// The client's session in virtual time, with the test playing the server.

import { Session } from "../../gateway/web/lib/session/session.js";
import { BitReader } from "../../gateway/web/lib/wire/bits.js";
import { readValue } from "../../gateway/web/lib/wire/fields.js";
import { unpack } from "../../gateway/web/lib/wire/msgpack.js";
import { stepsPerUnit, zeroValue } from "../../gateway/web/lib/wire/values.js";
import { syncPacket } from "./packets.js";

export const TICK_MS = 1000 / 60;

const POINT = [
  { name: "x", type: "number" },
  { name: "y", type: "number" },
];

export const SCHEMA = {
  id: "test",
  version: 1,
  kinds: [{ name: "character", fields: [{ name: "name", type: "string", role: "label" }] }],
  commands: [
    { name: "set-dst", type: "struct", role: "walk", members: POINT },
    { name: "say", type: "string", role: "chat" },
  ],
  events: [{ name: "say", type: "string" }],
  input: { name: "input", type: "struct", role: "steer", members: POINT },
};

// Motions as freshet.v1 spells them, from positions in units.
export const rest = (x, y, age = 0) => [0, age, 8 * x, 8 * y, 0, 0, 0, 0, 0];
export const walk = (from, to, age = 0) => [1, age, ...eighths(from), ...eighths(to), 800, null, 0];
export const drift = (from, velocity, age = 0) => [
  2,
  age,
  ...eighths(from),
  ...eighths(velocity),
  0,
  null,
  0,
];
export const teleport = (motion) => [...motion.slice(0, 8), 1];
export const enter = (slot, id, motion, fields = [0, "bob"], owned = false) => [
  slot,
  motion,
  fields,
  id,
  0,
  owned,
];

const eighths = (point) => point.map((units) => Math.round(8 * units));

function readMember(reader, field, before) {
  if (!reader.flag()) return before;
  if (field.type === "bool") return !before;
  if (!["int", "number"].includes(field.type) || !reader.flag()) return readValue(reader, field);
  return (Math.round(before * stepsPerUnit(field)) + reader.signed(3)) / stepsPerUnit(field);
}

/** Each change as a client without an encoder would send it. */
function spellInput([number, commands, bytes, tick], { members }) {
  const [reader, changes] = [new BitReader(bytes), []];
  let values = members.map(zeroValue);
  while (!reader.isAtEnd && reader.flag()) {
    if (changes.length && tick !== undefined) tick += reader.varying(0);
    values = members.map((field, i) => readMember(reader, field, values[i]));
    changes.push([number++, commands, values, ...(tick === undefined ? [] : [tick])]);
  }
  return changes.map((change) => `input|${JSON.stringify(change)}`);
}

function spell(packet, schema) {
  const [type, ...items] = unpack(packet);
  if (type === 13) return spellInput(items, schema.input);
  return [`${type === 17 ? "ack" : type}|${JSON.stringify(items)}`];
}

export class Rig {
  frames = [];
  inputPackets = [];
  events = [];
  opens = 0;
  /** For each closed socket, whether the player left with it. */
  closes = [];
  sequence = 0;
  epoch = 0;

  constructor({ schema = SCHEMA, now = 0, firstTick = 1000, bookmark, ...options } = {}) {
    Object.assign(this, { schema, now, firstTick, startedAt: now });
    const carrier = {
      open: () => this.opens++,
      write: (frame) => {
        if (typeof frame === "string") return this.frames.push(frame);
        this.frames.push(...spell(frame, this.session.schema));
        if (frame[1] === 13) this.inputPackets.push(frame);
      },
      close: (leaving) => this.closes.push(leaving),
    };
    const port = {
      carrier,
      identify: (answer) => this.identify(answer),
      emit: (type, event) => this.events.push({ type, ...event }),
      random: () => 0,
    };
    this.session = new Session(options, port, now, bookmark);
  }

  /** A test may replace it, to answer late or with credentials. */
  identify(answer) {
    answer({}, this.now);
  }

  /** Logged in, with the avatar (id 1, slot 0) at rest at (100, 100). */
  static playing({ rttMs = 0, ...options } = {}) {
    const rig = new Rig({ name: "me", ...options });
    rig.receive("schema", rig.schema);
    rig.now += rttMs;
    rig.startedAt = rig.now;
    rig.welcome();
    rig.sync([enter(0, 1, rest(100, 100), [], true)], { view: [1, 800, 800, 2400] });
    rig.frames.length = rig.events.length = 0;
    return rig;
  }

  /** What a packet arriving now would carry. */
  get tick() {
    const tickMs = 1000 / (this.schema.tick_rate ?? 60);
    return (this.firstTick + Math.floor((this.now - this.startedAt) / tickMs + 1e-6)) >>> 0;
  }

  receive(...message) {
    this.session.receive(JSON.stringify(message), this.now);
  }

  welcome(items) {
    this.receive("welcome", { name: "me", resume: "token", resumed: false, commands: 0, ...items });
    this.receive("world", ++this.epoch, 8192, 8192);
  }

  sync(records = [], { echo, view, status, sequence, epoch = this.epoch, tick = this.tick } = {}) {
    this.sequence = (sequence ?? this.sequence + 1) & 0xffff;
    const items = [this.sequence, epoch, tick, records, echo, view, status];
    this.session.receive(syncPacket(this.schema, items), this.now);
  }

  /** Lets time pass with the timer running, a frame at a time. */
  run(durationMs, onFrame) {
    for (let i = 0; i < Math.round(durationMs / TICK_MS); i++) {
      this.now += TICK_MS;
      this.session.poll(this.now);
      onFrame?.();
    }
  }

  /** Breaks the connection, and greets the next one. */
  reconnect() {
    const { opens } = this;
    this.session.disconnected(this.now);
    while (this.opens === opens) this.run(TICK_MS);
    this.receive("schema", this.schema);
  }

  send(op, args) {
    return this.session.send(op, args, this.now);
  }

  hold(input) {
    return this.session.hold(input, this.now);
  }

  entity(id) {
    return this.session.scene.entities.get(id);
  }

  /** The values of one op's frames since the last call. Other frames are dropped. */
  sent(op) {
    const frames = this.frames.splice(0).filter((frame) => frame.startsWith(`${op}|`));
    return frames.map((frame) => JSON.parse(frame.slice(op.length + 1) || "null"));
  }

  /** The types of the events since the last call. */
  heard() {
    return this.events.splice(0).map(({ type }) => type);
  }
}

/** Follows an entity from frame to frame, as an eye would. */
export class Eye {
  longestStep = 0;

  constructor(entity) {
    this.entity = entity;
    this.position = entity.pose.position;
  }

  look = () => {
    const { x, y } = this.entity.pose.position;
    const step = Math.hypot(x - this.position.x, y - this.position.y);
    this.longestStep = Math.max(this.longestStep, step);
    this.position = { x, y };
  };
}

export function memoryStore() {
  const items = new Map();
  return { getItem: (key) => items.get(key), setItem: (key, text) => items.set(key, text) };
}

export function assertNear(actual, expected, tolerance) {
  if (Math.abs(actual - expected) <= tolerance) return;
  throw new Error(`${actual} is not within ${tolerance} of ${expected}`);
}
