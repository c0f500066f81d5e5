import { hueOf } from "../page/figures.js";
import { line, oval, polygon, TAU } from "../page/shapes.js";

export const NIGHT = "#10152b";
export const HOSTILE = "#ff5d7d";
export const HEALTHY = "#6ff0a0";

/**
 * Any hue but the yellows, which are the player's own.
 * @param {string} name
 */
export function colorOf(name) {
  return `hsl(${90 + 0.8 * hueOf(name)} 80% 66%)`;
}

/**
 * `paint` draws the item's sign around the origin, with a radius of about 8.
 * @typedef {{color: string, paint(context: CanvasRenderingContext2D): void}} ItemLook
 */

/** @type {Record<string, ItemLook>} In the order of their keys, from 1. */
export const ITEMS = {
  medkit: {
    color: HEALTHY,
    paint(context) {
      line(context, this.color, 4.5, -5.5, 0, 5.5, 0);
      line(context, this.color, 4.5, 0, -5.5, 0, 5.5);
    },
  },
  cloak: {
    color: "#b79bff",
    paint(context) {
      oval(context, this.color, 0, -1.5, 6.5);
      polygon(context, this.color, -6.5, -1, 6.5, -1, 6.5, 8, 3, 5, 0, 8, -3, 5, -6.5, 8);
      for (const x of [-2.5, 2.5]) oval(context, NIGHT, x, -1.5, 1.4, 2);
    },
  },
  nova: {
    color: "#ffa552",
    paint(context) {
      const corners = Array.from({ length: 16 }, (_, i) => {
        const [radians, radius] = [(i * TAU) / 16, i % 2 ? 4 : 9.5];
        return [radius * Math.cos(radians), radius * Math.sin(radians)];
      });
      polygon(context, this.color, ...corners.flat());
    },
  },
};
