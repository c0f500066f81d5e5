/** @import { Point } from "../lib/index.js" */

import { between } from "../lib/wire/vector.js";

/**
 * The region where a grid of samples is negative, by marching squares. Unlike a bitmap, it is
 * sharp at any scale.
 * @param {Point[]} points Row by row.
 * @param {number[]} samples One for each point.
 */
export function contour(points, samples) {
  const columns = points.findIndex(({ y }) => y !== points[0].y);
  const path = new Path2D();
  const isSolid = (/** @type {number} */ at) => samples[at] < 0 && samples[at + columns] < 0;
  for (let at = 0, next = 1; next + columns < points.length; at = next++) {
    if (next % columns === 0) continue;
    // Squares in a row that are covered whole make one rectangle.
    while ((next + 1) % columns && isSolid(at) && isSolid(next) && isSolid(next + 1)) next++;
    const corners = [at, next, next + columns, at + columns];
    const outline = [];
    for (let i = 0; i < 4; i++) {
      const [from, to] = [corners[i], corners[(i + 1) % 4]];
      if (samples[from] < 0) outline.push(points[from]);
      const share = samples[from] / (samples[from] - samples[to]);
      if (samples[from] < 0 !== samples[to] < 0)
        outline.push(between(points[from], points[to], share));
    }
    // Filling closes it. In Chromium, each closePath takes time in proportion to the whole path.
    for (const [i, { x, y }] of outline.entries()) path[i ? "lineTo" : "moveTo"](x, y);
  }
  return path;
}
