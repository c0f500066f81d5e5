export const TAU = 2 * Math.PI;
export const INK = "#1d2f38";
export const FONT = 'ui-rounded, "Segoe UI", system-ui, sans-serif';

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} color
 * @param {number} x
 * @param {number} y
 * @param {number} radiusX
 * @param {number} [radiusY]
 */
export function oval(context, color, x, y, radiusX, radiusY = radiusX) {
  context.fillStyle = color;
  context.beginPath();
  context.ellipse(x, y, radiusX, radiusY, 0, 0, TAU);
  context.fill();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} color
 * @param {number[]} coordinates x, y, x, y, ...
 */
export function polygon(context, color, ...coordinates) {
  context.fillStyle = color;
  trace(context, coordinates);
  context.fill();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} color
 * @param {number} width
 * @param {number[]} coordinates x, y, x, y, ...
 */
export function line(context, color, width, ...coordinates) {
  Object.assign(context, { strokeStyle: color, lineWidth: width });
  context.lineCap = context.lineJoin = "round";
  trace(context, coordinates);
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} coordinates
 */
function trace(context, coordinates) {
  context.beginPath();
  for (let i = 0; i < coordinates.length; i += 2)
    context.lineTo(coordinates[i], coordinates[i + 1]);
}
