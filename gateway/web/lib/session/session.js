// The client's state machine. It has no socket or clock: `now` is given in milliseconds.
//
//     connecting ──▶ connected ──▶ playing ──▶ closed
//                        ▲            ▲ │
//                        │            │ ▼
//                        └─────── reconnecting, transferring

/** @import { Emit, Reason } from "../scene/events.js" */
/** @import { Predict } from "../scene/stepper.js" */
/** @import { Message, Rejection, Transfer, Welcome } from "../wire/frames.js" */
/** @import { Packet } from "../wire/packets.js" */
/** @import { Schema } from "../wire/schema.js" */
/** @import { Carrier, Frame } from "./link.js" */
/** @import { Bookmark, Credentials } from "./login.js" */

import { Scene } from "../scene/scene.js";
import { frameOf } from "../wire/frames.js";
import { checkInputSize } from "../wire/limits.js";
import { conform, zeroValue } from "../wire/values.js";
import { CallError, Calls } from "./calls.js";
import { carryInput } from "./carry.js";
import { Link } from "./link.js";
import { Login } from "./login.js";
import { Player } from "./player.js";
import { Backoff } from "./retry.js";
import { SyncReceiver } from "./sync.js";

const LEFT = { code: "left", text: "You left the game" };
const MOVED = { code: "moved", text: "Moved to another server" };
const NOT_RESUMED = { code: "reset", text: "The session could not be resumed" };
const OFFLINE = { code: "offline", text: "Not logged in" };
const BUSY = { code: "busy", text: "Too many commands at once" };

/**
 * @typedef {"connecting" | "connected" | "playing" | "reconnecting" | "transferring" | "closed"}
 *   State
 */

/**
 * "busy": too many commands at once; try again shortly. "offline": not logged in.
 * @typedef {"ok" | "busy" | "offline"} Result
 */

/**
 * @typedef {object} Stats
 * @property {number} receivedBytes Of frames, with each character of text counted as one.
 * @property {number} sentBytes
 * @property {number} rttMs
 * @property {number} lossPercent Between gateway and server, and what the gateway had to drop.
 * @property {number} stalledMs The total time for which state was held up, as loss does to TCP.
 * @property {number} silentMs Since the last message. A sound link brings one every second.
 * @property {number} allowedKbitPerS The rate that the server has found for this link.
 * @property {number} players On the whole server.
 * @property {number} unconfirmedCommands
 * @property {number} interpolationMs How far in the past others are drawn.
 * @property {number} leadMs How far ahead of the arriving state the avatar is.
 * @property {number} predictedTicks With input_per_tick: those that the server has checked.
 * @property {number} mispredictedTicks Those of them that were first predicted wrongly.
 * @property {boolean} synced The first state of this world has arrived.
 */

/**
 * @typedef {object} SessionOptions
 * @property {string} [name] Logs in as soon as it can. Without it, waits for `login`.
 * @property {object} [join] The game's join arguments.
 * @property {string} [game] With `gameVersion`: a server that runs another game refuses.
 * @property {number} [gameVersion]
 * @property {number} [interpolationMs] How far in the past others are drawn (as the link needs).
 * @property {Predict} [predict] For games with their own movement rules.
 * @property {boolean} [watch] See the world before logging in, where the game allows it.
 * @property {boolean} [persistent] Reconnect for ever, even to a server that said it was stopping.
 */

/** @typedef {(outcome: Credentials | Error, now: number) => void} Answer */

/**
 * @typedef {object} Port
 * @property {Carrier} carrier
 * @property {(answer: Answer) => void} identify Fetches the credentials for a login.
 * @property {Emit} emit
 * @property {() => number} random From 0 up to 1.
 */

export class Session {
  /** @type {State} */
  state = "connecting";
  /** @type {Schema | null} */
  schema = null;
  /** @type {Player | null} */
  player = null;
  scene;

  #options;
  #port;
  #backoff;
  #link;
  #sync;
  #connection = newConnection();
  #calls = new Calls();
  /** @type {Login | null} */
  #login = null;
  /** @type {Bookmark | null} From before a reload, until the server has answered it. */
  #inherited = null;
  /** @type {object | null} */
  #held = null;
  #leaving = false;

  /**
   * @param {SessionOptions} options
   * @param {Port} port
   * @param {number} now
   * @param {Bookmark | null} [bookmark]
   */
  constructor(options, port, now, bookmark = null) {
    this.#options = options;
    this.#port = port;
    this.#backoff = new Backoff(options.persistent ?? false, port.random);
    this.scene = new Scene(options.interpolationMs, port.emit);
    this.#link = new Link(port.carrier);
    this.#sync = new SyncReceiver(this.scene, port.emit, port.carrier);
    if (options.name !== undefined) this.login(options.name, options.join, now);
    if (bookmark && (options.name === undefined || options.name === bookmark.name)) {
      this.#inherited = bookmark;
      this.#login ??= Login.restore(bookmark);
    }
    this.#link.openIfDue(now);
  }

  get returning() {
    return this.#inherited !== null;
  }

  /** @returns {Bookmark | null} What another page would need to carry on as this player. */
  get bookmark() {
    if (this.#leaving) return null;
    if (!this.player || !this.#login) return this.#inherited;
    const { name, savedJoin: join } = this.#login;
    const { resumeToken: resume, commands } = this.player;
    return { name, join, resume, lostCommands: commands.unconfirmed.length };
  }

  get join() {
    return this.#login?.join;
  }

  /** @param {object | undefined} join */
  set join(join) {
    this.#login?.setJoin(join, this.schema?.join);
  }

  /** @returns {Stats} */
  get stats() {
    const unconfirmedCommands = this.player?.commands.unconfirmed.length ?? 0;
    const { receivedBytes, sentBytes, watchdog } = this.#link;
    const link = { receivedBytes, sentBytes, silentMs: watchdog.silentMs };
    const { status, stalls } = this.#sync;
    return {
      ...link,
      ...status,
      stalledMs: stalls.totalMs,
      unconfirmedCommands,
      ...this.scene.stats,
    };
  }

  /**
   * @param {string | null} name
   * @param {object | undefined} join
   * @param {number} now
   * @returns {Result}
   */
  login(name, join, now) {
    if (this.state === "closed" || this.#leaving) return "offline";
    if (this.#login) return "busy";
    this.#login = new Login(name, join);
    if (this.#connection.greeted) this.#sendLogin(now);
    return "ok";
  }

  /**
   * @param {string} op
   * @param {unknown} args
   * @param {number} now
   * @returns {Result}
   */
  send(op, args, now) {
    if (!this.player || this.#leaving) return "offline";
    return this.player.send(op, args, now) ? "ok" : "busy";
  }

  /**
   * @param {string} op
   * @param {unknown} args
   * @param {number} now
   */
  async call(op, args, now) {
    if (!this.player || this.#leaving) throw new CallError(OFFLINE);
    if (!this.player.send(op, args, now, { isCall: true })) throw new CallError(BUSY);
    return this.#calls.add(this.player.commands.count, op, now);
  }

  /**
   * @param {unknown} input
   * @param {number} now
   * @returns {Result}
   */
  hold(input, now) {
    if (!this.player || !this.schema || this.#leaving) return "offline";
    const held = conform(this.schema.input, input, { clamps: true });
    checkInputSize(this.schema.input, held);
    this.#held = held;
    this.player.hold(held, now);
    return "ok";
  }

  /** @param {number} now */
  leave(now) {
    if (this.state === "closed" || this.#leaving) return;
    this.#leaving = true;
    if (this.state === "playing") this.#link.request(frameOf("leave"), now);
    // A player who is expected in another zone leaves from there, after its last commands.
    else if (this.state !== "transferring" || !this.player) this.#end(LEFT, now);
  }

  /**
   * Call this on a timer.
   * @param {number} now
   */
  poll(now) {
    this.scene.advance(now);
    this.#calls.expire(now);
    if (this.#link.watchdog.hasExpired(now)) this.disconnected(now);
    this.#link.openIfDue(now);
    if (now >= this.#connection.loginAgainAt) this.#sendLogin(now);
    this.#flush(now);
  }

  /**
   * @param {Frame} data
   * @param {number} now
   * @param {number} [blindMs] How long it may have waited to be read.
   */
  receive(data, now, blindMs = 0) {
    try {
      const message = this.#link.read(data, this.schema, now);
      if (message) this.#handle(message, now, blindMs);
    } catch (error) {
      this.#end({ code: "protocol", text: `Cannot read the server's message: ${error}` }, now);
    }
    // A background tab's timers hardly run, but its messages still arrive.
    this.#flush(now);
  }

  /** @param {number} now */
  opened(now) {
    this.#link.awaitSchema(now);
  }

  /**
   * The socket has closed or gone silent.
   * @param {number} now
   */
  disconnected(now) {
    const lost = { code: "lost", text: "The connection was lost" };
    const unreachable = { code: "unreachable", text: "The server cannot be reached" };
    this.#end(this.#connection.greeted ? lost : unreachable, now);
  }

  /**
   * @param {Message | Packet} message
   * @param {number} now
   * @param {number} blindMs
   */
  #handle(message, now, blindMs) {
    const { emit } = this.#port;
    switch (message.type) {
      case "schema":
        return this.#onSchema(message.schema, now);
      case "welcome":
        return this.#onWelcome(message, now);
      case "refused":
        return this.#onRefused(message.reason, now);
      case "transfer":
        return this.#onTransfer(message, now);
      case "error":
        return this.#onError(message, now);
      case "close":
        return this.#end(message.reason, now);
      case "world":
        return this.#sync.enterWorld(message);
      case "sync":
        return this.#sync.apply(message, this.#welcomedPlayer, now, blindMs);
      case "probe":
        return this.#sync.acks.accept(message.sequence, now, blindMs);
      case "event":
        if (this.player) this.player.eventsReceived++;
        return this.scene.tell(message.event);
      case "answer":
        if (this.player) this.player.eventsReceived++;
        return this.#calls.answer(message, this.schema);
      case "blob": {
        const bytes = this.player?.receiveBlobPiece(message);
        return bytes && emit("blob", { name: message.name, bytes });
      }
      case "announcement":
        return emit("announcement", { text: message.text });
    }
  }

  /** Until the welcome, the server may have forgotten our player, and with it all that it counts. */
  get #welcomedPlayer() {
    return this.state === "playing" ? this.player : null;
  }

  /**
   * @param {Schema} schema
   * @param {number} now
   */
  #onSchema(schema, now) {
    this.#held &&= carryInput(this.#held, schema);
    this.schema = schema;
    this.#connection.greeted = true;
    this.#link.watchdog.disarm();
    if (!this.player && this.state !== "transferring") this.state = "connected";
    this.#port.emit("connected", { schema });
    if (this.#login) this.#sendLogin(now);
    else this.#idle(now);
  }

  /** @param {number} now */
  #sendLogin(now) {
    if (!this.#login || !this.schema) return;
    const login = this.#login;
    const refusal = login.prepare(this.schema.join);
    if (refusal) return this.#onRefused(refusal, now);
    const connection = this.#connection;
    connection.loginAgainAt = Infinity;
    this.#link.watchdog.arm(now);
    /** @type {Answer} */
    const answer = (outcome, then) => {
      if (connection !== this.#connection) return;
      if (outcome instanceof Error) return this.#onNoToken(outcome, then);
      login.credentials = outcome;
      this.#writeLogin(login, then);
    };
    // The game's backend is not worth a longer pause: the ticket vouches for us, or else the
    // credentials are a moment old.
    if (this.state === "transferring") answer(login.credentials, now);
    else this.#port.identify(answer);
  }

  /**
   * @param {Login} login
   * @param {number} now
   */
  #writeLogin(login, now) {
    const { game, gameVersion: version } = this.#options;
    // With no count of events, as after a reload, the server starts both streams afresh.
    const resume = this.player?.resumeToken ?? this.#inherited?.resume;
    const events = this.player?.eventsReceived;
    const rejected = this.player?.rejectionsReceived;
    try {
      this.#link.request(login.frame({ game, version }, { resume, events, rejected }), now);
    } catch (error) {
      return this.#onRefused({ code: "args", text: /** @type {Error} */ (error).message }, now);
    }
    this.#connection.loginSentAt = now;
    this.#connection.awaitsAnswer = true;
  }

  /**
   * @param {Rejection} rejection
   * @param {number} now
   */
  #onError({ command, text, serial, code, endedCalls }, now) {
    // A login that the gateway or the server cannot read gets no other answer.
    if (this.#connection.awaitsAnswer && !serial)
      return this.#onRefused({ code: "args", text }, now);
    if (serial && this.player) this.player.rejectionsReceived = serial;
    if (code === "reset") {
      this.#calls.failThrough(endedCalls ?? 0, { code, text });
      this.#port.emit("reset", { lostCommands: 0, reloaded: false, resumed: true });
    } else if (!this.#calls.failOne(command, { code: code ?? "rejected", text })) {
      this.#port.emit("error", { command, text });
    }
  }

  /**
   * @param {Error} error
   * @param {number} now
   */
  #onNoToken({ message }, now) {
    const text = `Cannot get a login token: ${message}`;
    // What broke our connection may well have cut us off from the game's backend too.
    if (this.player) this.#end({ code: "lost", text }, now);
    else this.#onRefused({ code: "token", text }, now);
  }

  /**
   * @param {Welcome} welcome
   * @param {number} now
   */
  #onWelcome({ name, resume, resumed, commands, zone, transferred, saved }, now) {
    const { schema } = this;
    if (!schema) return;
    const traveller = transferred && this.#login?.ticket ? this.player : null;
    if (traveller) this.#calls.renumber((commands ?? 0) - traveller.commands.confirmed);
    if (traveller) this.player = traveller.arrive(schema, commands ?? 0);
    else if (!resumed) this.#dropPlayer();
    this.#endLogin();
    this.player ??= new Player(schema, this.scene, this.#options.predict);
    Object.assign(this.player, { name, resumeToken: resume, zone: zone ?? null, saved: !!saved });
    const uplink = { write: this.#link.write, acks: this.#sync.acks };
    this.player.attach(uplink, commands ?? 0, this.#held ?? zeroValue(schema.input));

    if (!this.#sync.measured) this.scene.clock.rttMs = now - this.#connection.loginSentAt;
    this.#backoff.succeed(now);
    this.state = "playing";
    this.#port.emit("welcome", { name, resumed: !!resumed });
    if (this.#leaving) this.#link.request(frameOf("leave"), now);
  }

  /**
   * The gateway dials the zone, and its schema comes as on a new connection.
   * @param {Transfer} transfer
   * @param {number} now
   */
  #onTransfer({ zone, ticket, commands }, now) {
    if (!this.#login) throw new RangeError("a transfer before any login");
    this.#login.followTransfer(ticket);
    if (ticket) {
      this.player?.commands.confirm(commands);
      this.#calls.failThrough(commands, MOVED);
    }
    this.#forgetConnection();
    this.scene.leaveWorld();
    this.opened(now);
    if (this.state !== "reconnecting") this.state = "transferring";
    this.#port.emit("transfer", { zone });
  }

  #endLogin() {
    this.#connection.awaitsAnswer = false;
    this.#login?.onAnswer();
  }

  /**
   * @param {Reason} reason
   * @param {number} now
   */
  #onRefused(reason, now) {
    if (this.#leaving) return this.#end(LEFT, now);
    this.#endLogin();
    // After a break, the one who has our name is probably us, until the server notices.
    const ourOwn = reason.code === "name" && (this.#login?.attempts ?? 0) > 1;
    const delayMs = ourOwn ? this.#backoff.whilePatient(now) : null;
    if (delayMs !== null) {
      this.#connection.loginAgainAt = now + delayMs;
      this.state = "reconnecting";
      this.#port.emit("reconnecting", { ...reason, delayMs });
      return;
    }
    this.#dropPlayer();
    this.#login = null;
    this.#held = null;
    this.state = "connected";
    this.#idle(now);
    this.#port.emit("refused", reason);
  }

  /**
   * Connected, with nobody to log in.
   * @param {number} now
   */
  #idle(now) {
    this.#backoff.succeed(now);
    if (!this.#connection.watching) this.#link.watchdog.disarm();
    if (!this.#options.watch || this.#connection.watching) return;
    this.#connection.watching = true;
    this.#link.request(frameOf("watch"), now);
  }

  #dropPlayer() {
    this.#calls.failAll(NOT_RESUMED);
    const lostCommands = this.player?.commands.unconfirmed.length ?? this.#inherited?.lostCommands;
    if (lostCommands === undefined) return;
    this.#port.emit("reset", { lostCommands, reloaded: this.returning });
    this.player = this.#inherited = null;
  }

  /** @param {number} now */
  #flush(now) {
    const ack = this.#sync.takeAck(this.#welcomedPlayer?.eventsReceived ?? 0, now);
    if (ack) this.#link.write(ack);
    if (!this.#leaving) this.player?.flush(now);
  }

  #forgetConnection() {
    this.#connection = newConnection();
    this.#sync.restart();
    this.player?.detach();
  }

  /**
   * @param {Reason} reason
   * @param {number} now
   */
  #end(reason, now) {
    const delayMs = this.#leaving ? null : this.#backoff.afterClose(reason.code, now);
    this.#link.close(now + (delayMs ?? Infinity));
    this.#forgetConnection();
    if (this.#login) this.#login.transfersInARow = 0;
    if (delayMs === null) {
      this.state = "closed";
      this.#calls.failAll(reason);
      this.player = this.#inherited = null;
      this.#port.emit("closed", reason);
    } else {
      this.state = "reconnecting";
      this.#port.emit("reconnecting", { ...reason, delayMs });
    }
  }
}

/** What starts afresh with each connection. */
function newConnection() {
  return {
    greeted: false,
    watching: false,
    awaitsAnswer: false,
    loginSentAt: 0,
    loginAgainAt: Infinity,
  };
}
