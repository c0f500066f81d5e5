// The whole world, with everything in view marked on it.

import { walkTo } from "./controls.js";
import { element, hide, show } from "./dom.js";
import { client } from "./game.js";
import { landName, paintGround } from "./ground.js";
import { plan, toPlan } from "./plan.js";
import { camera, surface as screen } from "./screen.js";
import { box, INK, OWN_COLOR, oval } from "./shapes.js";
import { Surface } from "./surface.js";
import { picture } from "./tiles.js";

const REDRAW_MS = 100;
const SAMPLES_ACROSS = 200;

/** The sea on each side, as a share of the world. */
const MARGIN = 0.04;

export const minimap = element("canvas", { id: "minimap", role: "img", ariaLabel: "Map" });
hide(minimap);
const surface = new Surface(minimap);
/** @type {{key: string, image: HTMLCanvasElement} | null} */
let backdrop = null;
let drawnAt = -Infinity;

client.on("welcome", () => show(minimap));
minimap.addEventListener("click", ({ offsetX, offsetY }) => {
  const { left, top, span } = squareAroundWorld();
  walkTo({ x: left + (offsetX * span) / surface.width, y: top + (offsetY * span) / surface.width });
});

/** @param {number} now */
export function drawMinimap(now) {
  if (now - drawnAt < REDRAW_MS || !surface.begin()) return;
  drawnAt = now;
  const area = squareAroundWorld();
  const key = `${minimap.width} ${landName()}`;
  if (backdrop?.key !== key) {
    const cell = area.span / SAMPLES_ACROSS;
    backdrop = { key, image: picture(area, minimap.width, (map) => paintGround(map, area, cell)) };
  }
  const { context, width } = surface;
  const pixel = area.span / width;
  context.drawImage(backdrop.image, 0, 0, width, width);
  context.scale(1 / pixel, 1 / pixel);
  context.translate(-area.left, -area.top);

  for (const { kind, pose } of client.visible) {
    const { x, y } = toPlan(pose.position);
    if (kind.role !== "hidden") box(context, INK, x - pixel, y - pixel, 2 * pixel, 2 * pixel);
  }
  const { left, top, zoom } = camera;
  Object.assign(context, { strokeStyle: "#fff", lineWidth: pixel });
  context.strokeRect(left, top, screen.width / zoom, screen.height / zoom);
  const center = toPlan(client.view.center);
  oval(context, INK, center.x, center.y, 4 * pixel);
  oval(context, OWN_COLOR, center.x, center.y, 2.8 * pixel);
}

function squareAroundWorld() {
  const { x, y } = plan.size;
  const span = Math.max(x, y) * (1 + 2 * MARGIN);
  return { left: (x - span) / 2, top: (y - span) / 2, span };
}
