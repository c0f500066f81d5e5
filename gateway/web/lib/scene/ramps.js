/** @import { Field } from "../wire/schema.js" */

import { round } from "../wire/numbers.js";

const RAMPS_MAX = 4096;

/**
 * A field goes steadily from one value to the next, and gets there at the tick of its packet.
 * @typedef {{field: Field, start: number, end: number, from: number, to: number}} Ramp
 */

/** An entity's smoothed fields, on the timeline of its pose. */
export class Ramps {
  /** @type {Ramp[]} In the order of their ends. */
  #ramps = [];

  /**
   * @param {Field[]} fields
   * @param {Record<string, any>} before
   * @param {Record<string, any>} after
   * @param {number} tick Of the packet.
   * @param {number} renderTick
   */
  add(fields, before, after, tick, renderTick) {
    for (const field of fields) {
      const [from, to] = [before[field.name], after[field.name]];
      if (!field.smoothed || from === to || from === null || to === null) continue;
      const ramps = this.#ramps.filter(({ end }) => end > renderTick);
      const ends = ramps.filter((ramp) => ramp.field === field).map(({ end }) => end);
      const start = Math.max(Math.floor(renderTick) + 1, ...ends);
      if (ramps.length < RAMPS_MAX) ramps.push({ field, start, end: tick, from, to });
      this.#ramps = ramps;
    }
  }

  /**
   * @param {Record<string, any>} newest
   * @param {number} tick
   * @returns With those set back that have not been reached at `tick`.
   */
  draw(newest, tick) {
    const entries = this.#ramps
      .filter(({ end }) => end > tick)
      .reverse()
      .map(({ field, start, end, from, to }) => {
        const number = from + (to - from) * (tick <= start ? 0 : (tick - start) / (end - start));
        return [field.name, field.type === "int" ? round(number) : number];
      });
    return entries.length ? { ...newest, ...Object.fromEntries(entries) } : newest;
  }
}
