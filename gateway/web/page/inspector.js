// What the client holds of one entity, for a game's developer: the one under the pointer, or else
// the one that the view follows. It is also where a game's heights and rotations show.

/** @import { Entity, Point } from "../lib/index.js" */

import { element, leaveFocus, setText } from "./dom.js";
import { client } from "./game.js";
import { plan, toPlan } from "./plan.js";
import { canvas, toWorld } from "./screen.js";

const REFRESH_MS = 100;
const REACH_MIN = 24;
const VALUE_LENGTH_MAX = 200;

const figures = element("dl");
export const inspector = element("details", { id: "inspector", className: "panel" });
inspector.append(element("summary", { onmousedown: leaveFocus }, "Inspect"), figures);

/** @type {Point | null} On the screen. */
let pointer = null;
for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
  canvas.addEventListener(type, ({ offsetX, offsetY }) => {
    pointer = { x: offsetX, y: offsetY };
  });
}

setInterval(() => {
  if (!inspector.open) return;
  const entity = (pointer && entityAt(toWorld(pointer))) ?? client.view.entity;
  const cells = (entity ? rowsOf(entity) : [["", "Point at an entity"]]).flat();
  if (figures.children.length !== cells.length) {
    figures.replaceChildren(...cells.map((_, i) => element(i % 2 ? "dd" : "dt")));
  }
  for (const [i, text] of cells.entries()) setText(figures.children[i], text);
}, REFRESH_MS);

/** @param {Point} point On the plan. */
function entityAt(point) {
  let [nearest, least] = [/** @type {Entity | null} */ (null), Infinity];
  for (const entity of client.visible) {
    const { x, y } = toPlan(entity.pose.position);
    const distance = Math.hypot(x - point.x, y - point.y);
    const reach = Math.max(1.5 * entity.kind.radius * plan.scale, REACH_MIN);
    if (distance < Math.min(least, reach)) [nearest, least] = [entity, distance];
  }
  return nearest;
}

/** @type {(parts: object) => string} */
const numbers = (parts) =>
  Object.values(parts)
    .map((number) => Number(number.toFixed(2)))
    .join(", ");

/** @param {Entity} entity */
function rowsOf({ id, kind, pose, fields }) {
  return [
    [kind.name, `#${id}`],
    ["position", numbers(pose.position)],
    ["velocity", numbers(pose.velocity)],
    ["facing", `${Math.round((pose.facingRadians * 180) / Math.PI)}°`],
    ...(client.schema?.rotation ? [["rotation", numbers(pose.rotation)]] : []),
    ...Object.entries(fields).map(([name, value]) => [name, spell(value)]),
  ];
}

/** @param {unknown} value */
function spell(value) {
  const text = JSON.stringify(value, (_, each) =>
    each instanceof Uint8Array ? `${each.length} bytes` : each,
  );
  return text.length > VALUE_LENGTH_MAX ? `${text.slice(0, VALUE_LENGTH_MAX)}…` : text;
}
