/** @import { Point } from "../lib/index.js" */

import { FONT, line, oval, TAU } from "../page/shapes.js";
import { pointAlong } from "./geometry.js";
import { NIGHT } from "./theme.js";

/** A background tab draws no frames, but still hears events. */
const EFFECTS_MAX = 200;

/** @typedef {(context: CanvasRenderingContext2D, progress: number) => void} Paint */

/** Short animations that fade away. None of them affects the game. */
export class Effects {
  /** @type {{since: number, durationMs: number, paint: Paint}[]} */
  #running = [];

  /**
   * @param {Point} from
   * @param {Point} to
   * @param {string} color
   */
  beam(from, to, color) {
    this.#add(450, (context, progress) => {
      line(context, `${color}50`, 8 + 14 * progress, from.x, from.y, to.x, to.y);
      line(context, color, 7 * (1 - progress), from.x, from.y, to.x, to.y);
      line(context, "#fff", 3 * (1 - progress), from.x, from.y, to.x, to.y);
    });
    this.sparks(to, color, 10, 50);
  }

  /**
   * @param {Point} at
   * @param {string} color
   * @param {number} count
   * @param {number} reach
   */
  sparks(at, color, count, reach) {
    const ways = Array.from({ length: count }, () => [TAU * Math.random(), 0.4 + Math.random()]);
    this.#add(200 + 4 * reach, (context, progress) => {
      for (const [radians, share] of ways) {
        const { x, y } = pointAlong(at, radians, reach * share * Math.sqrt(progress));
        oval(context, color, x, y, (1.5 + reach / 30) * (1 - progress / 2));
      }
    });
  }

  /**
   * @param {Point} at
   * @param {string} color
   * @param {number} reach
   */
  ring({ x, y }, color, reach) {
    this.#add(450, (context, progress) => {
      Object.assign(context, { strokeStyle: color, lineWidth: 1 + 7 * (1 - progress) });
      context.beginPath();
      context.arc(x, y, reach * Math.sqrt(progress), 0, TAU);
      context.stroke();
    });
  }

  /**
   * @param {Point} at
   * @param {string} text
   * @param {string} color
   */
  float({ x, y }, text, color) {
    this.#add(800, (context, progress) => {
      Object.assign(context, { font: `800 19px ${FONT}`, textAlign: "left", lineWidth: 4 });
      Object.assign(context, { fillStyle: color, strokeStyle: NIGHT });
      context.strokeText(text, x + 22, y - 36 * progress);
      context.fillText(text, x + 22, y - 36 * progress);
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} now
   */
  draw(context, now) {
    this.#running = this.#running.filter(({ since, durationMs }) => now < since + durationMs);
    for (const { since, durationMs, paint } of this.#running) {
      const progress = Math.max(now - since, 0) / durationMs;
      context.globalAlpha = 1 - progress ** 2;
      paint(context, progress);
    }
    context.globalAlpha = 1;
  }

  /**
   * @param {number} durationMs
   * @param {Paint} paint
   */
  #add(durationMs, paint) {
    const count = this.#running.push({ since: performance.now(), durationMs, paint });
    if (count > EFFECTS_MAX) this.#running.shift();
  }
}
