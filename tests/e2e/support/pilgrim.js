// The test game of games/pilgrim.c, and a player of it whose every message a test controls.

import assert from "node:assert/strict";
import { startGame, startZoneOf, untilJoined } from "./nats.js";
import { BareV1 } from "./sockets.js";
import { startGateway } from "./stack.js";
import { until } from "./wait.js";

export const STARTING_GOLD = 1000;

/** One instance, named `name` and of the zone that is its first letter, with a `gateway`. */
export async function startShrine(t, nats, name, ...flags) {
  const args = [name[0], "--instance", name, "--lease", 1, ...flags];
  const server = await startZoneOf(t, "../tests/pilgrim", nats, ...args);
  return Object.assign(server, { name, gateway: await startGateway(t, server) });
}

/** The same game on a single server. */
export async function startLoneShrine(t, ...flags) {
  const server = await startGame(t, "../tests/pilgrim", ...flags);
  return Object.assign(server, { gateway: await startGateway(t, server) });
}

/** Each plan is an instance's name, or a list of that and its flags. */
export async function startShrines(t, nats, ...plans) {
  const shrines = await Promise.all(plans.map((plan) => startShrine(t, nats, ...[plan].flat())));
  await untilJoined(shrines);
  return shrines;
}

/** The same instance again, after it has ended. */
export async function restartShrine(t, nats, { name, address, gateway }) {
  const args = [name[0], "--instance", name, "--lease", 1, "--listen", address];
  return Object.assign(await startZoneOf(t, "../tests/pilgrim", nats, ...args), { name, gateway });
}

function toState([instance, steps, gold, origin, note, rank, x]) {
  return { instance, steps, gold, origin, note, rank, x };
}

export class Pilgrim extends BareV1 {
  /** As of the last join. */
  state = undefined;
  /** Runs between a transfer and the login that follows it. */
  onTheWay = undefined;
  #login;

  /** Resolves once the login is sent. */
  static async knock(t, { gateway }, name, proof = { secret: `${name}'s secret` }) {
    const pilgrim = await Pilgrim.open(t, gateway);
    pilgrim.name = name ?? "a stranger";
    pilgrim.#login = { name, ...proof };
    pilgrim.socket.on("message", () => pilgrim.#follow(pilgrim.frames.at(-1)));
    pilgrim.order("login", pilgrim.#login);
    return pilgrim;
  }

  static async enter(t, shrine, name, proof) {
    const pilgrim = await Pilgrim.knock(t, shrine, name, proof);
    assert.equal(await pilgrim.answer(), "welcome", JSON.stringify(pilgrim.frames.at(-1)));
    return pilgrim;
  }

  /** "welcome", or the code with which the login was refused or closed. */
  answer() {
    return until(`an answer to ${this.name}'s login`, () =>
      this.state ? "welcome" : this.failure,
    );
  }

  get failure() {
    return (this.all("refused")[0] ?? this.all("close")[0])?.[0];
  }

  order(op, value) {
    this.send(`${op}|${JSON.stringify(value) ?? ""}`);
  }

  events(...ops) {
    return this.all("event")
      .filter(([, op]) => ops.includes(op))
      .map(([, , value]) => value);
  }

  /** Gives an order, and resolves with the value of the next of these events. */
  async ask(op, value, ...replies) {
    const before = this.events(...replies).length;
    this.order(op, value);
    await until(`${this.name} to get ${replies}`, () => this.events(...replies).length > before);
    return this.events(...replies)[before];
  }

  async look() {
    return toState(await this.ask("look", undefined, "state"));
  }

  /** Resolves with the count once it is durable. */
  step() {
    return this.ask("step", undefined, "durable");
  }

  /** Resolves with the instance that it came to, or the code of why it stayed. */
  async go(wish) {
    const outcome = await this.ask("go", wish, "joined", "stayed");
    return Array.isArray(outcome) ? outcome[0] : outcome;
  }

  async leave() {
    this.order("leave");
    await this.closes();
  }

  async #follow([type, ...items]) {
    if (type === "event" && items[1] === "joined") this.state = toState(items[2]);
    if (type === "event" && items[1] === "rejoined")
      this.state = { ...toState(items[2]), origin: "" };
    if (type !== "transfer") return;
    if (items[0].ticket) this.#login = { name: this.#login.name, ticket: items[0].ticket };
    await this.onTheWay?.();
    this.order("login", this.#login);
  }
}
