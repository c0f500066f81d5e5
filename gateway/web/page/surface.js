/** A canvas that stays as sharp as the screen, whatever size CSS gives it. */
export class Surface {
  /** In CSS pixels. */
  width = 0;
  height = 0;
  pixelRatio = 1;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {CanvasRenderingContext2DSettings} [settings]
   */
  constructor(canvas, settings) {
    this.canvas = canvas;
    this.context = contextOf(canvas, settings);
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.height = contentRect.height;
    }).observe(canvas);
  }

  /**
   * Starts a frame, with the context in CSS pixels.
   * @returns {CanvasRenderingContext2D | null} Null while the canvas is hidden.
   */
  begin() {
    const { canvas, context } = this;
    // Read each time: it changes with zoom, and when the window moves to another screen.
    this.pixelRatio = devicePixelRatio;
    const width = Math.round(this.width * this.pixelRatio);
    const height = Math.round(this.height * this.pixelRatio);
    if (width === 0 || height === 0) return null;
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    context.setTransform(this.pixelRatio, 0, 0, this.pixelRatio, 0, 0);
    return context;
  }
}

/**
 * A canvas outside the document, for what is painted once and copied often.
 * @param {number} widthPixels
 * @param {number} heightPixels
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
export function offscreen(widthPixels, heightPixels, settings) {
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(widthPixels);
  canvas.height = Math.ceil(heightPixels);
  return contextOf(canvas, settings);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
function contextOf(canvas, settings) {
  const context = canvas.getContext("2d", settings);
  if (!context) throw new Error("This browser has no 2D canvas");
  return context;
}
