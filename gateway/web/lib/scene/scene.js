/** @import { GameTypes } from "../wire/declarations.js" */
/** @import { GameEvent } from "../wire/expiring.js" */
/** @import { SyncRecord } from "../wire/records.js" */
/** @import { StepReport } from "../wire/step-report.js" */
/** @import { Point } from "../wire/vector.js" */
/** @import { Entity } from "./entity.js" */
/** @import { Emit } from "./events.js" */
/** @import { Prediction } from "./prediction.js" */

import { Space } from "../wire/space.js";
import { Clock } from "./clock.js";
import { Replica } from "./replica.js";
import { Track } from "./track.js";
import { Traffic } from "./traffic.js";

/**
 * @template {GameTypes} [Game=GameTypes]
 * @typedef {object} View
 * @property {Point} worldSize
 * @property {Point} worldOrigin The world's lowest corner.
 * @property {Point} center Where the camera belongs now.
 * @property {number} radius
 * @property {Entity<Game> | null} entity What the view follows, or null for a fixed point.
 * @property {Entity<Game> | null} avatar `entity` when the player owns it. This one is predicted.
 * @property {number} tick At which the avatar is drawn, with its fraction.
 * @property {number} renderTick At which all the others are.
 */

/**
 * The replica set in time: what the screen should show. Poses are worked out when they are asked
 * for, so what is never drawn costs nothing.
 */
export class Scene {
  space = new Space();
  clock;
  traffic = new Traffic();
  /** @type {Prediction | null} Present while there is a player. */
  prediction = null;

  #replica;
  #emit;
  /** @type {WeakMap<Entity, Track>} */
  #tracks = new WeakMap();
  /** Its center is in steps. */
  #focus = { id: 0, center: { x: 0, y: 0, z: 0 }, radius: 0 };
  #checks = { predictedTicks: 0, mispredictedTicks: 0 };
  #now = 0;
  #hasLeft = false;

  /**
   * @param {number | undefined} interpolationMs
   * @param {Emit} emit
   */
  constructor(interpolationMs, emit) {
    this.clock = new Clock(this.space.tickMs, interpolationMs);
    this.#emit = emit;
    this.#replica = new Replica(this, emit);
  }

  get entities() {
    return this.#replica.entities;
  }

  /** What exists at the moment that the screen shows. */
  get visible() {
    const { clock, space } = this;
    return [...this.entities.values(), ...this.#replica.departed.values()].filter(
      (entity) => this.#isAvatar(entity) || this.#trackOf(entity).existsAt(clock.renderTick, space),
    );
  }

  /** The first state of this world has arrived. */
  get synced() {
    return this.clock.started && !this.#hasLeft;
  }

  /** Null until a world's first state. */
  get serverTick() {
    return this.clock.started ? this.clock.serverTick : null;
  }

  get stats() {
    const { rttMs, leadMs, delayMs } = this.clock;
    return { rttMs, leadMs, interpolationMs: delayMs, ...this.#checks, synced: this.synced };
  }

  /** @returns {View} */
  get view() {
    const { id, center, radius } = this.#focus;
    const entity = this.entities.get(id) ?? null;
    return {
      worldSize: this.space.size,
      worldOrigin: { ...this.space.origin },
      center: entity?.pose.position ?? this.space.pointUnits(center),
      radius,
      entity,
      avatar: entity?.owned ? entity : null,
      tick: this.clock.presentTick,
      renderTick: this.clock.renderTick,
    };
  }

  /** The picture stays until the next world comes. */
  leaveWorld() {
    this.#hasLeft = true;
  }

  /** @param {Space} space */
  enterWorld(space) {
    this.#replica.clear(this.clock.newestTick >>> 0);
    this.#hasLeft = false;
    this.space = space;
    // This may be a restarted server, whose ticks have nothing to do with the old ones.
    this.clock.restart(space.tickMs);
    this.prediction?.forgetTicks();
  }

  /** @param {number[]} note */
  setView([id, x, y, radius, z = 0]) {
    this.#focus = { id, center: { x, y, z }, radius };
  }

  /**
   * @param {{tick: number, records: SyncRecord[], report?: StepReport}} packet
   * @param {number} now
   * @param {number} blindMs
   */
  apply({ tick, records, report }, now, blindMs) {
    const { clock } = this;
    // A game with input_per_tick sends in every turn, so there a gap is always a lack of news.
    if (clock.sendingMs && clock.started) clock.observeNews(clock.newestTick, now, blindMs);
    clock.observe(tick, now);
    this.advance(now);
    const verdict = this.prediction?.observe(clock.newestTick, report?.avatar);
    this.#checks.predictedTicks += verdict?.ticks ?? 0;
    if (verdict && !verdict.wereRight) this.#checks.mispredictedTicks += verdict.ticks;
    for (const record of records) this.#applyRecord(record, tick, blindMs);
    this.#retireDeparted();
  }

  /**
   * @param {SyncRecord} record
   * @param {number} wireTick
   * @param {number} blindMs
   */
  #applyRecord(record, wireTick, blindMs) {
    const { newestTick, renderTick } = this.clock;
    // Our clock counts on where the wire's ticks wrap.
    if (record.type !== "leave" && record.segment) record.segment.start += newestTick - wireTick;
    const held = this.#replica.inSlot(record.slot);
    const [segment, fields] = [held?.segment, held?.fields];
    const entity = this.#replica.apply(record, wireTick);
    if (!entity) return;
    this.traffic.countRecord("kind" in record ? record.kind : entity.kind, record);
    const track = this.#trackOf(entity);
    track.add(entity.segment, renderTick, this.space);
    if (entity !== held || !fields) return;
    if (entity.fields !== fields) {
      track.ramps.add(entity.kind.fields, fields, entity.fields, newestTick, renderTick);
    }
    if (record.type !== "enter" && entity.segment !== segment) {
      this.clock.observeNews(entity.segment.start, this.#now, blindMs);
    }
  }

  /** @param {GameEvent} event */
  tell({ bits, ...event }) {
    this.traffic.countEvent(event.op, bits);
    this.#emit("message", event);
  }

  /** @param {number} now */
  advance(now) {
    this.#now = now;
    this.clock.advance(now);
  }

  /** @param {Entity} entity */
  poseOf(entity) {
    const { prediction, space } = this;
    const track = this.#trackOf(entity);
    if (!prediction || !this.#isAvatar(entity)) {
      return track.replay(this.clock.renderTick, space, this.#now);
    }
    const { newestTick, presentTick } = this.clock;
    /** @param {number} tick */
    const predict = (tick) => prediction.poseAt(entity, newestTick, tick, space);
    return track.foresee(predict, presentTick, this.#now);
  }

  /** @param {Entity} entity */
  fieldsOf(entity) {
    const smoothed = this.#trackOf(entity).ramps.draw(entity.fields, this.clock.renderTick);
    if (!this.prediction || !this.#isAvatar(entity)) return smoothed;
    const { newestTick, presentTick } = this.clock;
    return {
      ...smoothed,
      ...this.prediction.fieldsAt(entity, newestTick, presentTick, this.space),
    };
  }

  /** What has left stays until the render tick gets there, unless it was drawn in the present. */
  #retireDeparted() {
    const { departed } = this.#replica;
    for (const entity of departed.values()) {
      const track = this.#trackOf(entity);
      track.leftTick = Math.min(track.leftTick, this.clock.newestTick);
      if (track.predicted || track.leftTick <= this.clock.renderTick) departed.delete(entity.id);
    }
  }

  /** @param {Entity} entity */
  #isAvatar(entity) {
    return entity.owned && entity === this.entities.get(this.#focus.id);
  }

  /** @param {Entity} entity */
  #trackOf(entity) {
    let track = this.#tracks.get(entity);
    if (!track) {
      track = new Track(entity.segment);
      this.#tracks.set(entity, track);
    }
    return track;
  }
}
