/** @import { Answer, CoreOptions } from "./core.js" */
/** @import { Entity } from "./entity.js" */
/** @import { Events } from "./events.js" */
/** @import { Credentials, IdentityOptions } from "./identity.js" */

import { Core } from "./core.js";
import { EventQueue } from "./events.js";
import { credentialsFor } from "./identity.js";
import { SELF } from "./proxies.js";
import { Reload } from "./reload.js";
import { Stalls } from "./stalls.js";

const SUBPROTOCOL = "freshet.v1";
const POLL_MS = 16;

/** The gateway ends the player on a normal close, and keeps it for a resume on any other. */
const CLOSE_LEAVING = 1000;
const CLOSE_RESUMABLE = 4000;

/**
 * @typedef {object} SocketOptions
 * @property {string | URL} [url] The gateway (ws://127.0.0.1:48888/).
 * @property {new (url: string, subprotocol: string) => any} [WebSocket] Where there is no global
 *   one, as in Node 20: that of the `ws` package.
 */

/** @typedef {CoreOptions & IdentityOptions & SocketOptions} ClientOptions */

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
 */
export class Client {
  #events = new EventQueue();
  #stalls = new Stalls(performance.now());
  #core;
  #reload;
  #timer;
  /** @type {WebSocket | null} */
  #socket = null;
  [SELF] = () => this;

  /** @param {ClientOptions} [options] */
  constructor(options = {}) {
    const { url = "ws://127.0.0.1:48888/", WebSocket = globalThis.WebSocket } = options;
    if (!WebSocket) throw new TypeError("There is no global WebSocket: pass one as an option");
    const port = {
      open: () => this.#adopt(new WebSocket(String(url), SUBPROTOCOL)),
      write: (/** @type {string} */ frame) => this.#socket?.send(frame),
      close: (/** @type {boolean} */ leaving) => this.#abandon(leaving),
      identify: (/** @type {Answer} */ answer) =>
        this.#identify(credentialsFor(options, url), answer),
      emit: this.#events.emit,
      random: Math.random,
    };
    this.#reload = new Reload(url);
    this.#core = new Core(options, port, performance.now(), this.#reload.take());
    this.#reload.watch(() => this.#core.bookmark);
    this.#timer = setInterval(() => this.#run((core, now) => core.poll(now)), POLL_MS);
  }

  get state() {
    return this[SELF]().#core.state;
  }

  /** Null until the `connected` event. */
  get schema() {
    return this[SELF]().#core.schema;
  }

  /** The player's name as the server holds it, or null when not logged in. */
  get name() {
    return this[SELF]().#core.player?.name ?? null;
  }

  /** The zone that last welcomed the player. Null when not logged in, and outside a cluster. */
  get zone() {
    return this[SELF]().#core.player?.zone ?? null;
  }

  /** Whether the server saves this player, as of the last welcome. */
  get saved() {
    return this[SELF]().#core.player?.saved ?? false;
  }

  /** The join arguments of the login. Undefined when there is none. */
  get join() {
    return this[SELF]().#core.join;
  }

  /**
   * Replaces them for the player's later logins, after a restart or a reload. It sends nothing.
   * @throws {TypeError} If they do not fit the schema.
   */
  set join(join) {
    this[SELF]().#core.join = join;
  }

  /** Whether the tab's player from before a reload is being resumed, so that no login is needed. */
  get returning() {
    return this[SELF]().#core.returning;
  }

  /** @returns {ReadonlyMap<number, Entity>} What is in view, by id. */
  get entities() {
    return this[SELF]().#core.scene.entities;
  }

  /**
   * What to draw: the entities that exist at the moment that the poses show. That is a little in
   * the past, so this lacks one that has only just entered and keeps one that has only just left.
   * @returns {Entity[]}
   */
  get visible() {
    return this[SELF]().#core.scene.visible;
  }

  get view() {
    return this[SELF]().#core.scene.view;
  }

  get stats() {
    return this[SELF]().#core.stats;
  }

  /**
   * @template {keyof Events} Type
   * @param {Type} type
   * @param {(event: Events[Type]) => void} listener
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
    this[SELF]().#core.scene.advance(performance.now());
  }

  /**
   * Answered by `welcome` or `refused`. Returns "busy" if a login is under way or has succeeded.
   * @param {string | null} [name] Null asks the server to make one up.
   * @param {object} [join] The game's join arguments.
   */
  login(name = null, join = undefined) {
    return this[SELF]().#run((core, now) => core.login(name, join, now));
  }

  /**
   * Sends a command. It is applied once and in order, even across a reconnection.
   * @param {string} op
   * @param {unknown} [args] A struct may be an object or an array.
   * @throws {TypeError} If the schema has no such command, or the arguments do not fit it or 4 KiB.
   */
  send(op, args) {
    return this[SELF]().#run((core, now) => core.send(op, args, now));
  }

  /**
   * Sets what the player holds down; members left out are zero, and numbers are clamped to their
   * ranges. Cheap to call every frame.
   * @param {object} input
   * @throws {TypeError} If it does not fit the schema or 512 bytes.
   */
  hold(input) {
    return this[SELF]().#run((core, now) => core.hold(input, now));
  }

  /** Leaves after every command sent so far. `closed` follows, with the code "left". */
  leave() {
    this[SELF]().#run((core, now) => core.leave(now));
  }

  /**
   * @template T
   * @param {(core: Core, now: number, blindMs: number) => T} action
   */
  #run(action) {
    const now = performance.now();
    const result = action(this.#core, now, this.#stalls.blindMs(now));
    if (this.#core.state === "closed") {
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

  /** @param {WebSocket} socket */
  #adopt(socket) {
    this.#socket = socket;
    socket.onopen = () => this.#run((core, now) => core.opened(now));
    socket.onmessage = ({ data }) =>
      this.#run((core, now, blindMs) => core.receive(data, now, blindMs));
    socket.onclose = () => this.#run((core, now) => core.disconnected(now));
    // A close follows every error, and Node would throw one that nobody listens for.
    socket.onerror = () => {};
  }

  /** @param {boolean} leaving */
  #abandon(leaving) {
    if (!this.#socket) return;
    this.#socket.onopen = null;
    this.#socket.onmessage = null;
    this.#socket.onclose = null;
    this.#socket.close(leaving ? CLOSE_LEAVING : CLOSE_RESUMABLE);
    this.#socket = null;
  }
}
