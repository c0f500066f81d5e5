/** @import { CarrierOptions } from "./carrier.js" */
/** @import { IdentityOptions } from "./identity.js" */
/** @import { Entity } from "./scene/entity.js" */
/** @import { Events } from "./scene/events.js" */
/** @import { View } from "./scene/scene.js" */
/** @import { Frame } from "./session/link.js" */
/** @import { Credentials } from "./session/login.js" */
/** @import { Answer, SessionOptions } from "./session/session.js" */
/** @import { GameTypes } from "./wire/declarations.js" */
/** @import { SocketOptions } from "./websocket.js" */

import { MovingCarrier } from "./carrier.js";
import { credentialsFor } from "./identity.js";
import { PageStalls } from "./page-stalls.js";
import { Reload } from "./reload.js";
import { EventQueue } from "./scene/events.js";
import { SELF } from "./scene/proxies.js";
import { Session } from "./session/session.js";

const POLL_MS = 16;

/** @typedef {SessionOptions & IdentityOptions & SocketOptions & CarrierOptions} ClientOptions */

/**
 * A connection to a Freshet game that mends itself.
 *
 *     const client = new Client({ url: "ws://localhost:48888/", name: "bob" });
 *     client.on("welcome", () => client.send("say", "hello"));
 *     requestAnimationFrame(function frame() {
 *       client.advance();
 *       for (const entity of client.visible) draw(entity.pose, entity.fields);
 *       requestAnimationFrame(frame);
 *     });
 *
 * @template {GameTypes} [Game=GameTypes] From freshet-types, to have names and values checked.
 */
export class Client {
  #events = new EventQueue();
  #stalls = new PageStalls(performance.now());
  #carrier;
  #session;
  #reload;
  #timer;
  [SELF] = () => this;

  /** @param {ClientOptions & {join?: Game["join"]}} [options] */
  constructor(options = {}) {
    const { url = "ws://127.0.0.1:48888/" } = options;
    const handlers = {
      onopen: () => this.#run((session, now) => session.opened(now)),
      onframe: (/** @type {Frame} */ frame) =>
        this.#run((session, now, blindMs) => session.receive(frame, now, blindMs)),
      onclose: () => this.#run((session, now) => session.disconnected(now)),
    };
    this.#carrier = new MovingCarrier(url, handlers, options);
    const port = {
      carrier: this.#carrier,
      identify: (/** @type {Answer} */ answer) =>
        this.#identify(credentialsFor(options, url), answer),
      emit: this.#events.emit,
      random: Math.random,
    };
    this.#reload = new Reload(url);
    this.#session = new Session(options, port, performance.now(), this.#reload.take());
    this.#reload.watch(() => this.#session.bookmark);
    this.#timer = setInterval(() => this.#run((session, now) => session.poll(now)), POLL_MS);
  }

  get state() {
    return this[SELF]().#session.state;
  }

  /** Null until the `connected` event. */
  get schema() {
    return this[SELF]().#session.schema;
  }

  /** The player's name as the server holds it, or null when not logged in. */
  get name() {
    return this[SELF]().#session.player?.name ?? null;
  }

  /** The zone that last welcomed the player. Null when not logged in, and outside a cluster. */
  get zone() {
    return this[SELF]().#session.player?.zone ?? null;
  }

  /** Whether the server saves this player, as of the last welcome. */
  get saved() {
    return this[SELF]().#session.player?.saved ?? false;
  }

  /** The join arguments of the login. Undefined when there is none. */
  get join() {
    return this[SELF]().#session.join;
  }

  /**
   * Replaces them for the player's later logins, after a restart or a reload. It sends nothing.
   * @throws {TypeError} If they do not fit the schema.
   */
  set join(join) {
    this[SELF]().#session.join = join;
  }

  /** Whether the tab's player from before a reload is being resumed, so that no login is needed. */
  get returning() {
    return this[SELF]().#session.returning;
  }

  /** @returns {ReadonlyMap<number, Entity<Game>>} What is in view, by id. */
  get entities() {
    return /** @type {any} */ (this[SELF]().#session.scene.entities);
  }

  /**
   * What to draw: the entities that exist at the moment that the poses show. That is a little in
   * the past, so this lacks one that has only just entered and keeps one that has only just left.
   * @returns {Entity<Game>[]}
   */
  get visible() {
    return /** @type {any} */ (this[SELF]().#session.scene.visible);
  }

  /** @returns {View<Game>} */
  get view() {
    return /** @type {any} */ (this[SELF]().#session.scene.view);
  }

  /**
   * The tick that the server is at now, with a fraction, or null until a world's first state. For a
   * countdown: `(endsAtTick - client.tick) / client.schema.tickRate` seconds.
   */
  get tick() {
    return this[SELF]().#session.scene.serverTick;
  }

  /** With `transport`, which says what carries the connection at the moment. */
  get stats() {
    const self = this[SELF]();
    return { ...self.#session.stats, transport: self.#carrier.transport };
  }

  /** The bytes received so far, by kind and field and by event. */
  get traffic() {
    return this[SELF]().#session.scene.traffic.rows;
  }

  /**
   * @template {keyof Events} Type
   * @param {Type} type
   * @param {(event: Events<Game>[Type]) => void} listener
   * @returns {() => void} Removes the listener.
   */
  on(type, listener) {
    return this[SELF]().#events.on(type, listener);
  }

  /**
   * Brings the poses and the view to this instant. Call it before drawing each frame; otherwise
   * they may be 16 ms old.
   */
  advance() {
    this[SELF]().#session.scene.advance(performance.now());
  }

  /**
   * Answered by `welcome` or `refused`. Returns "busy" if a login is under way or has succeeded.
   * @param {string | null} [name] Null asks the server to make one up.
   * @param {Game["join"]} [join] The game's join arguments.
   */
  login(name = null, join = undefined) {
    return this[SELF]().#run((session, now) => session.login(name, join, now));
  }

  /**
   * Sends a command. It is applied once and in order, even across a reconnection.
   * @template {keyof Game["commands"] & string} Op
   * @param {Op} op
   * @param {Game["commands"][Op]["args"]} args One value at most. A struct may be an object or an array.
   * @throws {TypeError} If the schema has no such command, or the arguments do not fit it or 4 KiB.
   */
  send(op, ...args) {
    return this[SELF]().#run((session, now) => session.send(op, args[0], now));
  }

  /**
   * Sends a command, and gives its answer once the state that it changed is here: null if it has no
   * `answer` in the schema. Otherwise it fails within a minute, with a `CallError`, or with what
   * `send` would throw.
   * @template {keyof Game["commands"] & string} Op
   * @param {Op} op
   * @param {Game["commands"][Op]["args"]} args
   * @returns {Promise<Game["commands"][Op]["answer"]>}
   */
  call(op, ...args) {
    return this[SELF]().#run((session, now) => session.call(op, args[0], now));
  }

  /**
   * Sets what the player holds down; members left out are zero, and numbers are clamped to their
   * ranges. Cheap to call every frame.
   * @param {Game["input"]} input
   * @throws {TypeError} If it does not fit the schema or 512 bytes.
   */
  hold(input) {
    return this[SELF]().#run((session, now) => session.hold(input, now));
  }

  /** Leaves after every command sent so far. `closed` follows, with the code "left". */
  leave() {
    this[SELF]().#run((session, now) => session.leave(now));
  }

  /**
   * @template T
   * @param {(session: Session, now: number, blindMs: number) => T} action
   */
  #run(action) {
    const now = performance.now();
    const result = action(this.#session, now, this.#stalls.blindMs(now));
    if (this.#session.state === "closed") {
      clearInterval(this.#timer);
      this.#reload.stop();
    }
    this.#events.dispatch();
    return result;
  }

  /**
   * @param {Promise<Credentials>} credentials
   * @param {Answer} answer
   */
  async #identify(credentials, answer) {
    const outcome = await credentials.catch((error) => new Error(error?.message ?? error));
    this.#run((_, now) => answer(outcome, now));
  }
}
