import { element } from "./dom.js";

/** @typedef {CanvasRenderingContext2D} Context */

/** A canvas that stays as sharp as the screen, whatever size CSS gives it. */
export class Surface {
  /** In CSS pixels. */
  width = 0;
  height = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {CanvasRenderingContext2DSettings} [settings]
   */
  constructor(canvas, settings) {
    this.context = /** @type {Context} */ (canvas.getContext("2d", settings));
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
    }).observe(canvas);
  }

  /** Starts a frame, with the context in CSS pixels. False while the canvas is hidden. */
  begin() {
    const { canvas } = this.context;
    const width = Math.round(this.width * devicePixelRatio);
    const height = Math.round(this.height * devicePixelRatio);
    if (width === 0 || height === 0) return false;
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    return true;
  }
}

/**
 * A canvas outside the document, for what is painted once and copied often.
 * @param {number} widthPixels
 * @param {number} heightPixels
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
export function offscreen(widthPixels, heightPixels, settings) {
  const size = { width: Math.ceil(widthPixels), height: Math.ceil(heightPixels) };
  return /** @type {Context} */ (element("canvas", size).getContext("2d", settings));
}
