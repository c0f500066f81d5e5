// The client without a socket or a clock: it takes text and `now`, in milliseconds.
//
//     connecting ──▶ connected ──▶ playing ──▶ closed
//                        ▲            ▲ │
//                        │            │ ▼
//                        └─────── reconnecting, transferring

/** @import { Emit, Reason } from "./events.js" */
/** @import { Credentials } from "./identity.js" */
/** @import { Predict } from "./prediction.js" */
/** @import { Bookmark } from "./reload.js" */
/** @import { Schema } from "./schema.js" */

import { Acks } from "./acks.js";
import { carryInput } from "./carry.js";
import { Holdups } from "./holdups.js";
import { checkFrameSize, checkInputSize, SCHEMA_BYTES_MAX } from "./limits.js";
import { Login } from "./login.js";
import { Player } from "./player.js";
import { Backoff, Watchdog } from "./retry.js";
import { Scene } from "./scene.js";
import { readSchema } from "./schema.js";
import { decode, encode, encodeClamped, fromBase64, isWireText } from "./values.js";

/** Far more than any name that the server takes, and far less than a frame. */
const NAME_LENGTH_MAX = 1024;

const LEFT = { code: "left", text: "You left the game" };

/** Servers that disagree must not pass us round for ever. */
const TRANSFERS_IN_A_ROW_MAX = 8;

/**
 * @typedef {"connecting" | "connected" | "playing" | "reconnecting" | "transferring" | "closed"}
 *   State
 */

/**
 * @typedef {object} Welcome
 * @property {string} name
 * @property {string} resume
 * @property {boolean} resumed
 * @property {number} commands
 * @property {string} [zone]
 * @property {boolean} [transferred]
 * @property {boolean} [saved]
 */

/**
 * "busy": too many commands at once; try again shortly. "offline": not logged in.
 * @typedef {"ok" | "busy" | "offline"} Result
 */

/**
 * @typedef {object} Stats
 * @property {number} receivedBytes Of frame text, with each character counted as one.
 * @property {number} sentBytes
 * @property {number} rttMs
 * @property {number} lossPercent Between gateway and server, and what the gateway had to drop.
 * @property {number} stalledMs The total time for which state was held up, as loss does to TCP.
 * @property {number} silentMs Since the last message. A sound link brings one every second.
 * @property {number} allowedKbitPerS The rate that the server has found for this link.
 * @property {number} players On the whole server.
 * @property {number} unconfirmedCommands
 * @property {boolean} synced The first state of this world has arrived.
 */

/**
 * @typedef {object} CoreOptions
 * @property {string} [name] Logs in as soon as it can. Without it, waits for `login`.
 * @property {object} [join] The game's join arguments.
 * @property {string} [game] With `gameVersion`: a server that runs another game refuses.
 * @property {number} [gameVersion]
 * @property {number} [interpolationMs] How far behind the newest state others are drawn (100).
 * @property {Predict} [predict] For games with their own movement rules.
 * @property {boolean} [watch] See the world before logging in, where the game allows it.
 * @property {boolean} [persistent] Reconnect for ever, even to a server that said it was stopping.
 */

/** @typedef {(outcome: Credentials | Error, now: number) => void} Answer */

/**
 * @typedef {object} Port
 * @property {() => void} open
 * @property {(frame: string) => void} write
 * @property {(leaving: boolean) => void} close Unless leaving, the player must stay resumable.
 * @property {(answer: Answer) => void} identify Fetches the credentials for a login.
 * @property {Emit} emit
 * @property {() => number} random From 0 up to 1.
 */

export class Core {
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
  #watchdog = new Watchdog();
  #holdups = new Holdups();
  #link = newLink();
  /** @type {Login | null} */
  #login = null;
  /** @type {Bookmark | null} From before a reload, until the server has answered it. */
  #inherited = null;
  /** @type {unknown[] | null} */
  #held = null;
  /** @type {Credentials} Those of the last login. */
  #credentials = {};
  /** @type {string | undefined} From a transfer until the answer to its login. */
  #ticket;
  #transfersInARow = 0;
  #leaving = false;
  #blindMs = 0;
  #schemaBytes = SCHEMA_BYTES_MAX;
  #reopenAt = Infinity;
  #counters = { receivedBytes: 0, sentBytes: 0, lossPercent: 0, allowedKbitPerS: 0, players: 0 };

  /**
   * @param {CoreOptions} options
   * @param {Port} port
   * @param {number} now
   * @param {Bookmark | null} [bookmark]
   */
  constructor(options, port, now, bookmark = null) {
    this.#options = options;
    this.#port = port;
    this.#backoff = new Backoff(options.persistent ?? false, port.random);
    this.scene = new Scene(options.interpolationMs ?? 100, port.emit);
    if (options.name !== undefined) this.login(options.name, options.join, now);
    if (bookmark && (options.name === undefined || options.name === bookmark.name)) {
      this.#inherited = bookmark;
      this.#login ??= Login.restore(bookmark);
    }
    this.#open(now);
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
    const { rttMs, synced } = this.scene;
    const unconfirmedCommands = this.player?.commands.unconfirmed.length ?? 0;
    const { silentMs } = this.#watchdog;
    const stalledMs = this.#holdups.totalMs;
    return { ...this.#counters, rttMs, stalledMs, silentMs, unconfirmedCommands, synced };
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
    if (this.#link.greeted) this.#sendLogin(now);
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
   * @param {unknown} input
   * @param {number} now
   * @returns {Result}
   */
  hold(input, now) {
    if (!this.player || !this.schema || this.#leaving) return "offline";
    const held = encodeClamped(this.schema.input, input);
    checkInputSize(this.schema.input, held);
    this.#held = held;
    this.player.hold(held, now);
    return "ok";
  }

  /** @param {number} now */
  leave(now) {
    if (this.state === "closed" || this.#leaving) return;
    this.#leaving = true;
    if (this.state === "playing") this.#request("leave|", now);
    // A player who is expected in another zone leaves from there, after its last commands.
    else if (this.state !== "transferring" || !this.player) this.#end(LEFT, now);
  }

  /**
   * Call this on a timer.
   * @param {number} now
   */
  poll(now) {
    this.scene.advance(now);
    if (this.#watchdog.hasExpired(now)) this.disconnected(now);
    if (now >= this.#reopenAt) this.#open(now);
    if (now >= this.#link.loginAgainAt) this.#sendLogin(now);
    this.#flush(now);
  }

  /**
   * @param {string} text
   * @param {number} now
   * @param {number} [blindMs] How long the text may have waited to be read.
   */
  receive(text, now, blindMs = 0) {
    this.#blindMs = blindMs;
    this.#counters.receivedBytes += text.length;
    this.#watchdog.hear(now);
    try {
      const [type, ...items] = JSON.parse(text);
      if (type === "schema") this.#schemaBytes = text.length;
      this.#handle(type, items, now);
    } catch (error) {
      this.#end({ code: "protocol", text: `Cannot read the server's message: ${error}` }, now);
    }
    // A background tab's timers hardly run, but its messages still arrive.
    this.#flush(now);
  }

  /**
   * The socket is open. The schema follows as one message, so a large one looks like silence.
   * @param {number} now
   */
  opened(now) {
    this.#watchdog.arm(now, this.#schemaBytes);
  }

  /**
   * The socket has closed or gone silent.
   * @param {number} now
   */
  disconnected(now) {
    const lost = { code: "lost", text: "The connection was lost" };
    const unreachable = { code: "unreachable", text: "The server cannot be reached" };
    this.#end(this.#link.greeted ? lost : unreachable, now);
  }

  /**
   * @param {string} type
   * @param {any[]} items
   * @param {number} now
   */
  #handle(type, items, now) {
    const [first, second] = items;
    if (type === "schema") this.#onSchema(first, now);
    else if (type === "close") this.#end({ code: first, text: second }, now);
    else if (type === "probe") this.#link.acks.accept(first, now, this.#blindMs);
    else if (!this.schema) return;
    else if (type === "sync") this.#onSync(this.schema, items, now);
    else if (type === "event") this.#onEvent(this.schema, items);
    else if (type === "blob") this.#onBlob(items);
    else if (type === "world") this.#onWorld(items);
    else if (type === "welcome") this.#onWelcome(this.schema, first, now);
    else if (type === "transfer") this.#onTransfer(first, now);
    else if (type === "refused") this.#onRefused({ code: first, text: second }, now);
    else if (type === "error") this.#onError(items, now);
    else if (type === "announcement") this.#port.emit("announcement", { text: first });
  }

  /**
   * @param {unknown} wire
   * @param {number} now
   */
  #onSchema(wire, now) {
    const schema = readSchema(wire);
    this.#held &&= this.schema && carryInput(this.#held, this.schema, schema);
    this.schema = schema;
    this.#link.greeted = true;
    this.#watchdog.disarm();
    if (!this.player && this.state !== "transferring") this.state = "connected";
    this.#port.emit("connected", { schema });
    if (this.#login) this.#sendLogin(now);
    else this.#idle(now);
  }

  /** @param {number} now */
  #sendLogin(now) {
    if (!this.#login || !this.schema) return;
    const login = this.#login;
    const { name } = login;
    if (name && (name.length > NAME_LENGTH_MAX || !isWireText(name))) {
      this.#onRefused({ code: "name", text: "That is not a valid name" }, now);
      return;
    }
    /** @type {unknown} */
    let args;
    try {
      args = login.argsFor(this.schema.join);
    } catch (error) {
      this.#onUnsendable(error, now);
      return;
    }
    const link = this.#link;
    login.attempts++;
    link.loginAgainAt = Infinity;
    this.#watchdog.arm(now);
    /** @type {Answer} */
    const answer = (outcome, then) => {
      if (link !== this.#link) return;
      if (outcome instanceof Error) return this.#onNoToken(outcome, then);
      this.#credentials = outcome;
      this.#writeLogin({ name, args, ...outcome }, then);
    };
    // The game's backend is not worth a longer pause: the ticket vouches for us, or else the
    // credentials are a moment old.
    if (this.state === "transferring") answer(this.#credentials, now);
    else this.#port.identify(answer);
  }

  /**
   * @param {object} who
   * @param {number} now
   */
  #writeLogin(who, now) {
    const { game, gameVersion: version } = this.#options;
    // With no count of events, as after a reload, the server starts both streams afresh.
    const resume = this.player?.resumeToken ?? this.#inherited?.resume;
    const events = this.player?.eventsReceived;
    const rejected = this.player?.rejectionsReceived;
    const claim = this.#ticket ? { ticket: this.#ticket } : { resume, events, rejected };
    const frame = `login|${JSON.stringify({ ...who, game, version, ...claim })}`;
    try {
      checkFrameSize(frame);
    } catch (error) {
      return this.#onUnsendable(error, now);
    }
    this.#link.loginSentAt = now;
    this.#link.awaitsAnswer = true;
    this.#request(frame, now);
  }

  /**
   * @param {unknown} error Why the login cannot be sent.
   * @param {number} now
   */
  #onUnsendable(error, now) {
    this.#onRefused({ code: "args", text: /** @type {Error} */ (error).message }, now);
  }

  /**
   * @param {any[]} items
   * @param {number} now
   */
  #onError([command, text, serial, code], now) {
    // A login that the gateway or the server cannot read gets no other answer.
    if (this.#link.awaitsAnswer && !serial) return this.#onRefused({ code: "args", text }, now);
    if (serial && this.player) this.player.rejectionsReceived = serial;
    if (code === "reset")
      this.#port.emit("reset", { lostCommands: 0, reloaded: false, resumed: true });
    else this.#port.emit("error", { command, text });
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
   * @param {Schema} schema
   * @param {Welcome} welcome
   * @param {number} now
   */
  #onWelcome(schema, { name, resume, resumed, commands, zone, transferred, saved }, now) {
    const traveller = transferred && this.#ticket ? this.player : null;
    if (traveller) this.player = traveller.arrive(schema, commands ?? 0);
    else if (!resumed) this.#dropPlayer();
    this.#endLogin();
    this.player ??= new Player(schema, this.scene, this.#options.predict);
    Object.assign(this.player, { name, resumeToken: resume, zone: zone ?? null, saved: !!saved });
    const uplink = { write: this.#write, acks: this.#link.acks };
    this.player.attach(uplink, commands ?? 0, this.#held ?? encode(schema.input, {}));

    if (!this.#link.measured) this.scene.rttMs = now - this.#link.loginSentAt;
    this.#backoff.succeed(now);
    this.state = "playing";
    this.#port.emit("welcome", { name, resumed: !!resumed });
    if (this.#leaving) this.#request("leave|", now);
  }

  /**
   * The gateway dials the zone, and its schema comes as on a new connection.
   * @param {{zone: string, ticket: string | null, commands: number}} transfer
   * @param {number} now
   */
  #onTransfer({ zone, ticket, commands }, now) {
    if (!this.#login) throw new RangeError("a transfer before any login");
    if (++this.#transfersInARow > TRANSFERS_IN_A_ROW_MAX) {
      throw new RangeError(`more than ${TRANSFERS_IN_A_ROW_MAX} transfers in a row`);
    }
    if (ticket) {
      this.#ticket = ticket;
      this.player?.commands.confirm(commands);
    } else {
      this.#login.attempts--; // That one made no player whom we could meet under our own name.
    }
    this.#link = newLink();
    this.player?.detach();
    this.scene.leaveWorld();
    this.opened(now);
    if (this.state !== "reconnecting") this.state = "transferring";
    this.#port.emit("transfer", { zone });
  }

  #endLogin() {
    this.#link.awaitsAnswer = false;
    this.#ticket = undefined;
    this.#transfersInARow = 0;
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
      this.#link.loginAgainAt = now + delayMs;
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

  /** @param {number[]} items */
  #onWorld([epoch, width, height]) {
    const size = { x: width, y: height };
    this.#link.epoch = epoch;
    this.#link.inWorld = true;
    this.#holdups.forgetTicks();
    this.scene.enterWorld(size);
    this.#port.emit("world", { size });
  }

  /**
   * @param {Schema} schema
   * @param {any[]} items
   * @param {number} now
   */
  #onSync(schema, [sequence, epoch, tick, records, echo, view, status, events], now) {
    const link = this.#link;
    if (epoch !== link.epoch || !link.acks.accept(sequence, now, this.#blindMs)) return;
    if (status) this.#onStatus(status);
    if (echo && this.state === "playing") this.player?.confirm(echo, now);
    if (view) this.scene.setView(view);
    if (!link.inWorld) return;
    this.#holdups.observe(tick, now, this.#blindMs);
    this.scene.apply(tick, records ?? [], schema, now);
    // These events expire. The server never sends them again, so they are not counted.
    for (const [age, index, wire] of events ?? []) {
      const field = schema.events[index];
      const value = decode(field, wire);
      this.#port.emit("message", { op: field.name, value, tick: (tick - age) >>> 0 });
    }
  }

  /** @param {number[]} status */
  #onStatus([players, rttMs, lossThousandths, allowedBytesPerS, ackIntervalMs]) {
    this.#link.acks.allowInterval(ackIntervalMs);
    this.#counters.players = players;
    this.#counters.lossPercent = lossThousandths / 10;
    this.#counters.allowedKbitPerS = (allowedBytesPerS * 8) / 1000;
    // The server measures by our acks, so its first figure means nothing.
    this.#link.measured ||= this.#link.acknowledged;
    if (this.#link.measured) this.scene.rttMs = rttMs;
  }

  /**
   * @param {Schema} schema
   * @param {any[]} items
   */
  #onEvent(schema, [tick, op, wire]) {
    if (this.player) this.player.eventsReceived++;
    const field = schema.events.find(({ name }) => name === op);
    this.#port.emit("message", { op, value: field ? decode(field, wire) : wire, tick });
  }

  /** @param {any[]} items */
  #onBlob([name, totalBytes, offset, base64]) {
    if (!this.player) return;
    this.player.eventsReceived++;
    const bytes = this.player.blobs.add(totalBytes, offset, fromBase64(base64));
    if (bytes) this.#port.emit("blob", { name, bytes });
  }

  /**
   * Connected, with nobody to log in.
   * @param {number} now
   */
  #idle(now) {
    this.#backoff.succeed(now);
    if (!this.#link.watching) this.#watchdog.disarm();
    if (!this.#options.watch || this.#link.watching) return;
    this.#link.watching = true;
    this.#request("watch|", now);
  }

  #dropPlayer() {
    const lostCommands = this.player?.commands.unconfirmed.length ?? this.#inherited?.lostCommands;
    if (lostCommands === undefined) return;
    this.#port.emit("reset", { lostCommands, reloaded: this.returning });
    this.player = this.#inherited = null;
  }

  /** @param {number} now */
  #flush(now) {
    // Until the welcome, our count of events may be that of a player whom the server has forgotten.
    const events = this.state === "playing" ? (this.player?.eventsReceived ?? 0) : 0;
    const ack = this.#link.acks.take(events, now);
    if (ack) {
      this.#write(`ack|${JSON.stringify(ack)}`);
      this.#link.acknowledged = true;
    }
    if (!this.#leaving) this.player?.flush(now);
  }

  /**
   * Writes a frame after which the server must not be silent.
   * @param {string} frame
   * @param {number} now
   */
  #request(frame, now) {
    this.#watchdog.arm(now);
    this.#write(frame);
  }

  /** @param {string} frame */
  #write = (frame) => {
    this.#counters.sentBytes += frame.length;
    this.#port.write(frame);
  };

  /** @param {number} now */
  #open(now) {
    this.#reopenAt = Infinity;
    this.#watchdog.arm(now);
    this.#port.open();
  }

  /**
   * @param {Reason} reason
   * @param {number} now
   */
  #end(reason, now) {
    const delayMs = this.#leaving ? null : this.#backoff.afterClose(reason.code, now);
    this.#port.close(delayMs === null);
    this.#watchdog.disarm();
    this.#link = newLink();
    this.#transfersInARow = 0;
    this.player?.detach();
    this.#reopenAt = now + (delayMs ?? Infinity);
    if (delayMs === null) {
      this.state = "closed";
      this.player = this.#inherited = null;
      this.#port.emit("closed", reason);
    } else {
      this.state = "reconnecting";
      this.#port.emit("reconnecting", { ...reason, delayMs });
    }
  }
}

/** What starts afresh with each connection. */
function newLink() {
  return {
    acks: new Acks(),
    epoch: 0,
    greeted: false,
    watching: false,
    inWorld: false,
    acknowledged: false,
    measured: false,
    awaitsAnswer: false,
    loginSentAt: 0,
    loginAgainAt: Infinity,
  };
}
