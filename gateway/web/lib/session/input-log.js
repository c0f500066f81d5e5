// native-client/session/input_log.c keeps to the same rules.

/** @import { InputChange } from "../wire/input.js" */
/** @import { Schema } from "../wire/schema.js" */

import { hasEdge, inputPacket } from "../wire/input.js";
import { clamp } from "../wire/numbers.js";
import { sameValue, zeroValue } from "../wire/values.js";
import { RateLimit } from "./rate-limit.js";

const INTERVAL_MS_MIN = 33;
const INTERVAL_MS_MAX = 400;
const REPEAT_MS = 50;
const REFRESH_MS = 250;
const FRAME_MS = 17;

/** An echo waits for the server's next packet. */
const QUEUEING_IGNORED_MS = 40;

/** With each answer. Loss delays only some of them. */
const QUEUEING_RISE_MS_MAX = 10;

/** With each answer, so that a longer path becomes usual. */
const QUICKEST_AGEING_MS = 0.25;
const SILENCE_IGNORED_MS = 250;

/** After that, a press is no longer what the player wants. */
const CHANGE_LIFETIME_MS = 4000;

// Without input_per_tick, how far a packet may go ahead of the pace, and one with an edge.
const CREDIT_MS = 100;
const EDGE_CREDIT_MS = 250;

// With acks, this stays under 20 kbit/s. The headers are IP's, TCP's and the WebSocket's.
const BYTES_PER_SECOND = 1550;
const HEADER_BYTES = 58;

const EDGES_PER_SECOND = 240;
const EDGE_BURST = 64;
const CHANGES_MAX = 256;
const CHANGES_PER_INTERVAL = 3;
const WAIT_SECONDS_MAX = 2;
const LATE_SHARE = 0.0002;

/** That the clock allows for in advance. It follows whatever more is needed. */
const COPIES_MAX = 4;

/** @typedef {InputChange & {loggedAt: number, firstSentAt: number, leadMs: number}} LoggedInput */

/**
 * The changes of input that the server may lack, and when to send them.
 *
 * An edge (a member that leaves zero or returns to it) is logged at once, so no press is lost.
 * Other changes are thinned to what the uplink carries, and the newest wins.
 */
export class InputLog {
  wanted;

  #schema;
  #zero;
  /** @type {LoggedInput} */
  #newest;
  /** @type {LoggedInput[]} */
  #unreceived = [];
  #wasReleased = false;
  #hasUnsentEdge = false;
  #edges = new RateLimit(EDGES_PER_SECOND, EDGE_BURST);
  #pace = newPace();

  /** @param {Schema} schema */
  constructor(schema) {
    this.#schema = schema;
    this.wanted = this.#zero = zeroValue(schema.input);
    const times = { loggedAt: -Infinity, firstSentAt: Infinity, leadMs: 0 };
    this.#newest = { number: 0, commandsBefore: 0, tick: 0, value: this.#zero, ...times };
  }

  /** For the same player on a new connection. */
  resume() {
    for (const change of this.#unreceived) change.firstSentAt = Infinity;
    this.#wasReleased = this.#isHeld;
    this.#pace = newPace();
  }

  /**
   * Whether what is wanted is to be logged now.
   * @param {boolean} isForced It ignores the pace.
   * @param {number} now
   */
  isDue(isForced, now) {
    const unreceived = this.#unreceived;
    while (unreceived.length > 1 && now - unreceived[0].loggedAt > CHANGE_LIFETIME_MS) {
      unreceived.shift();
    }
    const { value, loggedAt } = this.#newest;
    if (unreceived.length === CHANGES_MAX) return false;
    if (!this.#wasReleased && sameValue(value, this.wanted)) return false;
    const isEdge = hasEdge(value, this.wanted) && this.#edges.take(now);
    this.#hasUnsentEdge ||= isEdge;
    const dueAt = this.#schema.inputPerTick
      ? loggedAt + this.#pace.intervalMs / CHANGES_PER_INTERVAL
      : Math.max(loggedAt + INTERVAL_MS_MIN, this.#pacedAt);
    return isEdge || isForced || now >= dueAt;
  }

  /**
   * Logs what is wanted.
   * @param {{commandsBefore: number, tick: number, leadMs: number}} next
   * @param {number} now
   * @returns {InputChange}
   */
  add(next, now) {
    const last = this.#newest;
    // The server keeps their order, so a clock that was set back cannot take a stamp with it.
    const behindTicks = last.number ? last.tick - next.tick : 0;
    const isBehind = behindTicks > 0 && behindTicks <= WAIT_SECONDS_MAX * this.#schema.tickRate;
    this.#newest = {
      ...next,
      tick: isBehind ? last.tick : next.tick,
      number: last.number + 1,
      value: this.wanted,
      loggedAt: now,
      firstSentAt: Infinity,
    };
    this.#unreceived.push(this.#newest);
    this.#wasReleased = false;
    return this.#newest;
  }

  /**
   * @param {number} received
   * @param {boolean} isReleased The server holds no input, and has none waiting.
   * @param {number} now
   * @returns The lead of the oldest change that this confirms, or null if it confirms none.
   */
  confirm(received, isReleased, now) {
    if (received > this.#newest.number) return null;
    if (received === this.#newest.number && isReleased) this.#wasReleased = this.#isHeld;
    const confirmed = this.#unreceived.filter(({ number }) => number <= received);
    if (confirmed.length === 0) return null;

    const answerMs = now - confirmed[confirmed.length - 1].firstSentAt;
    if (answerMs >= 0) this.#noteAnswer(answerMs);
    this.#unreceived.splice(0, confirmed.length);
    return confirmed[0].leadMs;
  }

  /**
   * @param {number} now
   * @returns The packet that is due, or null.
   */
  take(now) {
    if (now < this.#sendsAt) return null;
    const pace = this.#pace;
    const { packet } = this.#encode(0, now);
    pace.intervalMs = this.#chooseIntervalMs(packet.length + HEADER_BYTES, now);
    // A page that sends only in its frames still keeps the pace on average.
    pace.nextSendAt = (now - pace.nextSendAt < FRAME_MS ? pace.nextSendAt : now) + pace.intervalMs;
    return packet;
  }

  /**
   * What must go ahead of a command for the server to see the two in the player's order.
   * @param {number} now
   */
  takeUnreceived(now) {
    const packets = [];
    for (let next = 0; next < this.#unreceived.length; ) {
      const { packet, count } = this.#encode(next, now);
      packets.push(packet);
      next += count;
    }
    return packets;
  }

  /**
   * How long a change may take to leave, with enough repeats to outlast this share of loss.
   * @param {number} loss
   */
  sendingMs(loss) {
    const copies = Math.ceil(Math.log(LATE_SHARE) / Math.log(clamp(loss, LATE_SHARE, 0.5)));
    return Math.min(copies, COPIES_MAX) * Math.max(this.#pace.intervalMs, REPEAT_MS) + FRAME_MS;
  }

  get #isHeld() {
    return !sameValue(this.#newest.value, this.#zero);
  }

  /** With input_per_tick the clock has allowed for the wait, and needs the pace to be even. */
  get #pacedAt() {
    if (this.#schema.inputPerTick) return this.#pace.nextSendAt;
    return this.#pace.nextSendAt - (this.#hasUnsentEdge ? EDGE_CREDIT_MS : CREDIT_MS);
  }

  get #sendsAt() {
    const { sentAt } = this.#pace;
    if (this.#unreceived.length === 0) {
      return this.#isHeld ? Math.max(sentAt + REFRESH_MS, this.#pacedAt) : Infinity;
    }
    if (this.#newest.firstSentAt === Infinity) return this.#pacedAt;
    return Math.max(sentAt + REPEAT_MS, this.#pacedAt);
  }

  /**
   * With no change left to send, the newest keeps the input held.
   * @param {number} first
   * @param {number} now
   */
  #encode(first, now) {
    const { input, inputPerTick } = this.#schema;
    const changes = this.#unreceived.length ? this.#unreceived.slice(first) : [this.#newest];
    const encoded = inputPacket(input, changes, inputPerTick);
    for (const sent of changes.slice(0, encoded.count)) {
      sent.firstSentAt = Math.min(sent.firstSentAt, now);
    }
    this.#pace.sentAt = now;
    this.#hasUnsentEdge = false;
    return encoded;
  }

  /**
   * When every answer is slow, we are probably filling the uplink ourselves. Slowing down is quick
   * and speeding up is not, so that the queue empties.
   * @param {number} answerMs
   */
  #noteAnswer(answerMs) {
    const pace = this.#pace;
    pace.quickestAnswerMs = Math.min(pace.quickestAnswerMs + QUICKEST_AGEING_MS, answerMs);
    pace.queueingMs = Math.min(
      answerMs - pace.quickestAnswerMs,
      pace.queueingMs + QUEUEING_RISE_MS_MAX,
    );
    pace.slowingMs = Math.max(pace.queueingMs - QUEUEING_IGNORED_MS, pace.slowingMs * (63 / 64));
  }

  /**
   * A link that has stopped answering gets less, too.
   * @param {number} wireBytes
   * @param {number} now
   */
  #chooseIntervalMs(wireBytes, now) {
    const { slowingMs, quickestAnswerMs } = this.#pace;
    const usualMs = quickestAnswerMs === Infinity ? 0 : quickestAnswerMs;
    const silentMs = now - (this.#unreceived[0]?.firstSentAt ?? now) - usualMs;
    const slowedMs = Math.max(slowingMs, (silentMs - SILENCE_IGNORED_MS) / 6);
    return clamp(
      (1000 * wireBytes) / BYTES_PER_SECOND + slowedMs,
      INTERVAL_MS_MIN,
      INTERVAL_MS_MAX,
    );
  }
}

/** What starts afresh with each connection. */
function newPace() {
  return {
    sentAt: -Infinity,
    nextSendAt: -Infinity,
    intervalMs: INTERVAL_MS_MIN,
    quickestAnswerMs: Infinity,
    queueingMs: 0,
    slowingMs: 0,
  };
}
