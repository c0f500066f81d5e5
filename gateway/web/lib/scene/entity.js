/** @import { GameTypes } from "../wire/declarations.js" */
/** @import { Pose, Segment } from "../wire/motion.js" */
/** @import { Kind } from "../wire/schema.js" */
/** @import { Space } from "../wire/space.js" */

import { poseAt } from "../wire/motion.js";
import { SELF } from "./proxies.js";

/** @typedef {{space: Space, poseOf(entity: Entity): Pose, fieldsOf(entity: Entity): Record<string, any>}} Stage */

/**
 * Something in view. The object stays the same from its enter to its leave.
 * @template {GameTypes} [Game=GameTypes]
 */
export class Entity {
  #stage;
  [SELF] = () => this;
  owned = false;
  /** @type {Game["fields"]} By name. Another player's owner-only fields are null. */
  fields = {};
  /** The tick of the last packet that spoke of this entity, modulo 2³². */
  confirmedTick = 0;

  /**
   * @param {number} id
   * @param {Kind} kind
   * @param {Segment} segment
   * @param {Stage} stage
   */
  constructor(id, kind, segment, stage) {
    this.id = id;
    this.kind = kind;
    /** The newest motion from the server. */
    this.segment = segment;
    this.#stage = stage;
  }

  /**
   * Whether it is of that kind. The compiler then knows its fields.
   * @template {keyof Game["kinds"]} Name
   * @param {Name} kind
   * @returns {this is {fields: Game["kinds"][Name]}}
   */
  is(kind) {
    return this.kind.name === kind;
  }

  /** What to draw now: smoothed, or predicted for the avatar. */
  get pose() {
    const self = this[SELF]();
    return self.#stage.poseOf(self);
  }

  /**
   * The fields that go with `pose`: predicted ones for the avatar, and smoothed ones on their way
   * from value to value. The others are as in `fields`.
   */
  get shown() {
    const self = this[SELF]();
    return self.#stage.fieldsOf(self);
  }

  /** What the server said, as of `confirmedTick`. */
  get confirmed() {
    return poseAt(this.segment, this.confirmedTick, this[SELF]().#stage.space);
  }
}
