/** @import { Segment } from "../wire/motion.js" */
/** @import { SyncRecord } from "../wire/records.js" */
/** @import { Stage } from "./entity.js" */
/** @import { Emit } from "./events.js" */

import { mergeFields } from "../wire/fields.js";
import { sameMotion } from "../wire/motion.js";
import { sameValue } from "../wire/values.js";
import { Entity } from "./entity.js";

/** The client's copy of its view. Records repeat until acknowledged, so any may change nothing. */
export class Replica {
  /** @type {Map<number, Entity>} By id. */
  entities = new Map();
  /** @type {Map<number, Entity>} */
  #bySlot = new Map();
  /** @type {Map<number, number>} */
  #slotById = new Map();
  /** @type {Map<number, Entity>} Those that have left, by id, until the owner deletes them. */
  departed = new Map();
  #stage;
  #emit;

  /**
   * @param {Stage} stage
   * @param {Emit} emit
   */
  constructor(stage, emit) {
    this.#stage = stage;
    this.#emit = emit;
  }

  /**
   * @param {SyncRecord} record
   * @param {number} tick
   * @returns {Entity | undefined} What the slot holds now.
   */
  apply(record, tick) {
    const held = this.#bySlot.get(record.slot);
    if (record.type === "leave") {
      this.#leave(record.slot, tick);
    } else if (record.type === "move") {
      if (held) this.#update(held, record.segment, held.fields, held.owned, tick);
    } else if (record.type === "change") {
      if (held?.kind !== record.kind) return undefined;
      const fields = mergeFields(held.kind, record.fields, held.fields);
      this.#update(held, record.segment ?? held.segment, fields, held.owned, tick);
    } else if (held?.id === record.id && held.kind === record.kind) {
      this.#update(held, record.segment, mergeFields(held.kind, record.fields), record.owned, tick);
    } else {
      this.#enter(record, tick);
    }
    return this.#bySlot.get(record.slot);
  }

  /** @param {number} slot */
  inSlot(slot) {
    return this.#bySlot.get(slot);
  }

  /** @param {number} tick */
  clear(tick) {
    for (const slot of this.#bySlot.keys()) this.#leave(slot, tick);
    this.departed.clear();
  }

  /**
   * @param {SyncRecord & {type: "enter"}} record
   * @param {number} tick
   */
  #enter({ slot, id, kind, segment, fields, owned }, tick) {
    this.#leave(slot, tick);
    // The leave of an earlier visit may still be on its way.
    const earlierSlot = this.#slotById.get(id);
    if (earlierSlot !== undefined) this.#leave(earlierSlot, tick);

    const entity = new Entity(id, kind, segment, this.#stage);
    Object.assign(entity, { fields: mergeFields(kind, fields), owned, confirmedTick: tick });
    this.entities.set(id, entity);
    this.departed.delete(id);
    this.#bySlot.set(slot, entity);
    this.#slotById.set(id, slot);
    this.#emit("enter", { entity, tick });
  }

  /**
   * @param {Entity} entity
   * @param {Segment} segment
   * @param {Record<string, any>} fields
   * @param {boolean} owned
   * @param {number} tick
   */
  #update(entity, segment, fields, owned, tick) {
    const moved = !sameMotion(entity.segment, segment);
    const changedFields = entity.kind.fields
      .map(({ name }) => name)
      .filter((name) => !sameValue(entity.fields[name], fields[name]));
    entity.confirmedTick = tick;
    if (!moved && changedFields.length === 0 && owned === entity.owned) return;

    if (moved) entity.segment = segment;
    Object.assign(entity, { fields, owned });
    this.#emit("update", { entity, tick, moved, changedFields });
  }

  /**
   * @param {number} slot
   * @param {number} tick
   */
  #leave(slot, tick) {
    const entity = this.#bySlot.get(slot);
    if (!entity) return;
    this.entities.delete(entity.id);
    this.departed.set(entity.id, entity);
    this.#bySlot.delete(slot);
    this.#slotById.delete(entity.id);
    this.#emit("leave", { entity, tick });
  }
}
