/** @import { SyncRecord } from "../wire/records.js" */
/** @import { Point } from "../wire/vector.js" */
/** @import { Entity } from "./entity.js" */
/** @import { Emit } from "./events.js" */
/** @import { Action, Prediction } from "./prediction.js" */

import { Space } from "../wire/space.js";
import { Clock } from "./clock.js";
import { Replica } from "./replica.js";
import { Track } from "./track.js";

/**
 * @typedef {object} View
 * @property {Point} worldSize
 * @property {Point} worldOrigin The world's lowest corner.
 * @property {Point} center Where the camera belongs now.
 * @property {number} radius
 * @property {Entity | null} entity What the view follows, or null for a fixed point.
 * @property {Entity | null} avatar `entity` when the player owns it. This one is predicted.
 */

/**
 * The replica set in time: what the screen should show. Poses are worked out when they are asked
 * for, so what is never drawn costs nothing.
 */
export class Scene {
  space = new Space();
  rttMs = 0;
  /** @type {Prediction | null} Present while there is a player. */
  prediction = null;

  #clock = new Clock(this.space.tickMs);
  #replica;
  /** @type {WeakMap<Entity, Track>} */
  #tracks = new WeakMap();
  /** Its center is in steps. */
  #focus = { id: 0, center: { x: 0, y: 0, z: 0 }, radius: 0 };
  #interpolationMs;
  #now = 0;
  #hasLeft = false;

  /**
   * @param {number} interpolationMs
   * @param {Emit} emit
   */
  constructor(interpolationMs, emit) {
    this.#interpolationMs = interpolationMs;
    this.#replica = new Replica(this, emit);
  }

  get entities() {
    return this.#replica.entities;
  }

  /** What exists at the moment that the screen shows. */
  get visible() {
    const { renderTick, space } = this;
    return [...this.entities.values(), ...this.#replica.departed.values()].filter(
      (entity) => this.#isAvatar(entity) || this.#trackOf(entity).existsAt(renderTick, space),
    );
  }

  /** The first state of this world has arrived. */
  get synced() {
    return this.#clock.started && !this.#hasLeft;
  }

  /** Null until a world's first state. */
  get serverTick() {
    return this.#clock.started ? this.#clock.serverTick : null;
  }

  /** The moment at which others are drawn. */
  get renderTick() {
    return this.#clock.arrivingTick - this.#interpolationMs / this.space.tickMs;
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
    };
  }

  /** The picture stays until the next world comes. */
  leaveWorld() {
    this.#hasLeft = true;
  }

  /** @param {Space} space */
  enterWorld(space) {
    this.#replica.clear(this.#clock.newestTick >>> 0);
    this.#hasLeft = false;
    this.space = space;
    // This may be a restarted server, whose ticks have nothing to do with the old ones.
    this.#clock = new Clock(this.space.tickMs);
    this.prediction?.forgetTicks();
  }

  /** @param {number[]} note */
  setView([id, x, y, radius, z = 0]) {
    this.#focus = { id, center: { x, y, z }, radius };
  }

  /**
   * @param {number} wireTick
   * @param {SyncRecord[]} records
   * @param {number} now
   */
  apply(wireTick, records, now) {
    this.#clock.observe(wireTick, now);
    this.advance(now);
    for (const record of records) {
      // Our clock counts on where the wire's ticks wrap.
      if (record.type !== "leave" && record.segment) {
        record.segment.start += this.#clock.newestTick - wireTick;
      }
      const entity = this.#replica.apply(record, wireTick);
      if (entity) this.#trackOf(entity).add(entity.segment, this.renderTick, this.space);
    }
    this.#retireDeparted();
  }

  /** @param {Action} action */
  anticipate(action) {
    this.prediction?.record(action, Math.floor(this.#clock.presentTick));
  }

  /** @param {number} now */
  advance(now) {
    this.#now = now;
    this.#clock.advance(this.rttMs, now);
  }

  /** @param {Entity} entity */
  poseOf(entity) {
    const { prediction, space } = this;
    const track = this.#trackOf(entity);
    if (!prediction || !this.#isAvatar(entity)) {
      return track.replay(this.renderTick, space, this.#now);
    }
    const { newestTick, presentTick } = this.#clock;
    /** @param {number} tick */
    const predict = (tick) => prediction.poseAt(entity, newestTick, tick, space);
    return track.foresee(predict, presentTick, this.#now);
  }

  /** What has left stays until the render tick gets there, unless it was drawn in the present. */
  #retireDeparted() {
    const { departed } = this.#replica;
    for (const entity of departed.values()) {
      const track = this.#trackOf(entity);
      track.leftTick = Math.min(track.leftTick, this.#clock.newestTick);
      if (track.predicted || track.leftTick <= this.renderTick) departed.delete(entity.id);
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
