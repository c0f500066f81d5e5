/** @import { Emit } from "../scene/events.js" */
/** @import { Scene } from "../scene/scene.js" */
/** @import { Sync } from "../wire/packets.js" */
/** @import { Space } from "../wire/space.js" */
/** @import { Carrier } from "./link.js" */
/** @import { Player } from "./player.js" */

import { ackPacket } from "../wire/packets.js";
import { Acks } from "./acks.js";
import { LinkStalls } from "./link-stalls.js";

/** Applies the sync stream to the scene, and acknowledges it. */
export class SyncReceiver {
  acks = new Acks();
  stalls = new LinkStalls();
  status = { lossPercent: 0, allowedKbitPerS: 0, players: 0 };
  /** The scene's round trip is the server's figure for this connection. */
  measured = false;

  #scene;
  #emit;
  #carrier;
  #epoch = 0;
  #inWorld = false;
  #acknowledged = false;

  /**
   * @param {Scene} scene
   * @param {Emit} emit
   * @param {Carrier} carrier
   */
  constructor(scene, emit, carrier) {
    this.#scene = scene;
    this.#emit = emit;
    this.#carrier = carrier;
  }

  /** Each connection has a stream of its own. */
  restart() {
    this.acks = new Acks();
    this.#epoch = 0;
    this.#inWorld = this.#acknowledged = this.measured = false;
  }

  /** @param {{epoch: number, space: Space}} world */
  enterWorld({ epoch, space }) {
    this.#epoch = epoch;
    this.#inWorld = true;
    this.stalls.forgetTicks();
    this.#scene.enterWorld(space);
    this.#emit("world", { size: space.size, origin: { ...space.origin } });
  }

  /**
   * @param {Sync} sync
   * @param {Player | null} player Whose commands and input it echoes.
   * @param {number} now
   * @param {number} blindMs
   */
  apply(sync, player, now, blindMs) {
    const { sequence, epoch, tick, echo, report, view, status, events } = sync;
    if (epoch !== this.#epoch || !this.acks.accept(sequence, now, blindMs)) return;
    if (status) this.#onStatus(status);
    // Among datagrams, a repeat makes up for a loss, and nothing waits for it.
    const worstRttMs = this.#carrier.transport === "webtransport" ? 0 : this.stalls.worstRttMs;
    const link = { loss: this.status.lossPercent / 100, worstRttMs };
    if (echo) player?.confirm(echo, report, link, now);
    if (view) this.#scene.setView(view);
    if (!this.#inWorld) return;
    this.stalls.observe(tick, this.#scene.space.tickMs, now, blindMs);
    this.#scene.apply(sync, now, blindMs);
    // These events expire. The server never sends them again, so they are not counted.
    for (const event of events) this.#scene.tell(event);
  }

  /**
   * @param {number} eventsReceived
   * @param {number} now
   */
  takeAck(eventsReceived, now) {
    const ack = this.acks.take(eventsReceived, now);
    if (ack) this.#acknowledged = true;
    return ack && ackPacket(ack);
  }

  /** @param {number[]} status */
  #onStatus([players, rttMs, lossThousandths, allowedBytesPerS, ackIntervalMs]) {
    this.acks.allowInterval(ackIntervalMs);
    const allowedKbitPerS = (allowedBytesPerS * 8) / 1000;
    this.status = { lossPercent: lossThousandths / 10, allowedKbitPerS, players };
    // The server measures by our acks, so its first figure means nothing.
    this.measured ||= this.#acknowledged;
    if (this.measured) this.#scene.clock.rttMs = rttMs;
  }
}
