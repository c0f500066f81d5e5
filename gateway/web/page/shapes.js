/** @import { Context } from "./surface.js" */

export const TAU = 2 * Math.PI;
export const INK = "#1d2f38";
export const OWN_COLOR = "#ffd75e";
export const FONT = 'ui-rounded, "Segoe UI", system-ui, sans-serif';

/** @typedef {(context: Context, color: string, ...numbers: number[]) => void} Shape */

/** @type {Shape} */
export function box(context, color, x, y, width, height) {
  context.fillStyle = color;
  context.fillRect(x, y, width, height);
}

/** @type {Shape} */
export function oval(context, color, x, y, radiusX, radiusY = radiusX) {
  context.fillStyle = color;
  context.beginPath();
  context.ellipse(x, y, radiusX, radiusY, 0, 0, TAU);
  context.fill();
}

/** @type {Shape} The outline of an oval, or the part of it between two angles. */
export function ring(context, color, width, x, y, radiusX, radiusY, from = 0, to = TAU) {
  Object.assign(context, { strokeStyle: color, lineWidth: width, lineCap: "round" }).beginPath();
  context.ellipse(x, y, radiusX, radiusY, 0, from, to);
  context.stroke();
}

/** @type {Shape} The points are x, y, x, y, ... */
export function polygon(context, color, ...points) {
  context.fillStyle = color;
  context.beginPath();
  for (let i = 0; i < points.length; i += 2) context.lineTo(points[i], points[i + 1]);
  context.fill();
}

/** @type {Shape} */
export function line(context, color, width, ...points) {
  Object.assign(context, { strokeStyle: color, lineWidth: width });
  context.lineCap = context.lineJoin = "round";
  context.beginPath();
  for (let i = 0; i < points.length; i += 2) context.lineTo(points[i], points[i + 1]);
  context.stroke();
}
