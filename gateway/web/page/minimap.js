/** @import { Client, Point } from "../lib/index.js" */
/** @import { Camera } from "./camera.js" */

import { element } from "./dom.js";
import { OWN_COLOR } from "./figures.js";
import { paintGround, SEA } from "./ground.js";
import { paintPlain } from "./plain.js";
import { hasIsland } from "./roles.js";
import { INK, oval } from "./shapes.js";
import { offscreen, Surface } from "./surface.js";

const REDRAW_MS = 100;
const SAMPLES_ACROSS = 200;

/** The sea on each side, as a share of the world. */
const MARGIN = 0.04;

/** The whole world, with everything in view marked on it. */
export class Minimap {
  element = element("canvas", { id: "minimap", role: "img", ariaLabel: "Map", hidden: true });

  #client;
  #camera;
  #surface = new Surface(this.element);
  /** @type {{key: string, image: HTMLCanvasElement} | null} */
  #backdrop = null;
  #drawnAt = -Infinity;

  /**
   * @param {Client} client
   * @param {Camera} camera
   * @param {(point: Point) => void} onPick
   */
  constructor(client, camera, onPick) {
    this.#client = client;
    this.#camera = camera;
    client.on("welcome", () => {
      this.element.hidden = false;
    });
    this.element.addEventListener("click", ({ offsetX, offsetY }) => {
      const { left, top, width } = this.#area();
      const unitsPerPixel = width / this.#surface.width;
      onPick({ x: left + offsetX * unitsPerPixel, y: top + offsetY * unitsPerPixel });
    });
  }

  /** @param {number} now */
  draw(now) {
    const { view } = this.#client;
    if (now - this.#drawnAt < REDRAW_MS || view.worldSize.x === 0) return;
    const context = this.#surface.begin();
    if (!context) return;
    this.#drawnAt = now;

    const { left, top, width: span } = this.#area();
    const pixel = span / this.#surface.width;
    context.scale(1 / pixel, 1 / pixel);
    context.translate(-left, -top);
    context.drawImage(this.#backdropImage(), left, top, span, span);

    context.fillStyle = INK;
    for (const { kind, pose } of this.#client.visible) {
      if (kind.role === "hidden") continue;
      context.fillRect(pose.position.x - pixel, pose.position.y - pixel, 2 * pixel, 2 * pixel);
    }
    const camera = this.#camera;
    Object.assign(context, { strokeStyle: "#fff", lineWidth: pixel });
    context.strokeRect(camera.left, camera.top, camera.width, camera.height);
    oval(context, INK, view.center.x, view.center.y, 4 * pixel);
    oval(context, OWN_COLOR, view.center.x, view.center.y, 2.8 * pixel);
  }

  /** A square around the world. */
  #area() {
    const { x, y } = this.#client.view.worldSize;
    const span = Math.max(x, y) * (1 + 2 * MARGIN);
    return { left: (x - span) / 2, top: (y - span) / 2, width: span, height: span };
  }

  #backdropImage() {
    const { worldSize } = this.#client.view;
    const pixels = this.element.width;
    const island = hasIsland(this.#client);
    const key = `${worldSize.x},${worldSize.y},${pixels},${island}`;
    if (this.#backdrop?.key !== key) {
      const area = this.#area();
      const context = offscreen(pixels, pixels);
      context.fillStyle = SEA;
      context.fillRect(0, 0, pixels, pixels);
      context.scale(pixels / area.width, pixels / area.width);
      context.translate(-area.left, -area.top);
      if (island) paintGround(context, area, area.width / SAMPLES_ACROSS, worldSize);
      else paintPlain(context, area, worldSize);
      this.#backdrop = { key, image: context.canvas };
    }
    return this.#backdrop.image;
  }
}
