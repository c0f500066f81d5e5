// How a game measures space and time, as protocol/space.c has it. Inside the library a position is
// a whole number of steps from its world's lowest corner. Only the public members are in units.

/** @import { Schema } from "./schema.js" */
/** @import { Point } from "./vector.js" */

import { clamp, round } from "./numbers.js";
import { eachAxis, lengthOf, plus, times } from "./vector.js";

/** Unless the schema has another `tickRate`. */
export const TICKS_PER_SECOND = 60;
export const RESOLUTION_DEFAULT = 8;
export const WORLD_STEPS_MAX = 2 ** 22;
export const SPEED_STEPS_MAX = 2 ** 20;

/** @typedef {Pick<Schema, "tickRate" | "axes" | "resolution">} Measures */

export class Space {
  /**
   * @param {Measures} [measures]
   * @param {Point} [size] Of the world, in units.
   * @param {Point} [origin] Its lowest corner, in units.
   */
  constructor(
    { tickRate, axes, resolution } = {
      tickRate: TICKS_PER_SECOND,
      axes: 2,
      resolution: RESOLUTION_DEFAULT,
    },
    size = { x: 0, y: 0 },
    origin = { x: 0, y: 0 },
  ) {
    this.tickRate = tickRate;
    this.tickMs = 1000 / tickRate;
    /** Steps in a unit. */
    this.resolution = resolution;
    this.hasHeight = axes === 3;
    /** @type {Readonly<Point>} */
    this.zero = this.project({ x: 0, y: 0 });
    this.origin = this.project(origin);
    this.bounds = times(this.project(size), resolution);
  }

  get size() {
    return this.vectorUnits(this.bounds);
  }

  /**
   * A copy with this game's axes.
   * @param {Point} point
   * @returns {Point}
   */
  project({ x, y, z = 0 }) {
    return this.hasHeight ? { x, y, z } : { x, y };
  }

  /**
   * The nearest position in the world.
   * @param {Point} units
   */
  clamp(units) {
    const high = this.pointUnits(this.bounds);
    return eachAxis(high, (axis) => clamp(units[axis], this.origin[axis], high[axis]));
  }

  /**
   * A position in steps, rounded and clamped to the world.
   * @param {Point} units
   */
  pointWithin(units) {
    const { origin, bounds, resolution } = this;
    return eachAxis(bounds, (axis) =>
      round(clamp((units[axis] - origin[axis]) * resolution, 0, bounds[axis])),
    );
  }

  /** @param {Point} steps A position. */
  pointUnits(steps) {
    return plus(this.origin, this.vectorUnits(steps));
  }

  /**
   * A velocity or an acceleration in steps. Above the limit, it keeps its direction.
   * @param {Point} units
   */
  vectorSteps(units) {
    const scale = Math.min(this.resolution, SPEED_STEPS_MAX / lengthOf(units));
    return eachAxis(units, (axis) => round(units[axis] * scale) + 0);
  }

  /** @param {Point} steps A velocity or an acceleration. */
  vectorUnits(steps) {
    return times(steps, 1 / this.resolution);
  }

  /** @param {number} unitsPerSecond */
  speedSteps(unitsPerSecond) {
    return round(unitsPerSecond * this.resolution);
  }
}
