/**
 * The region where a grid of samples is negative, by marching squares. Unlike a bitmap, it is
 * sharp at any scale.
 * @param {number[]} samples Row by row.
 * @param {number} columns
 * @returns {Path2D} With one unit between samples.
 */
export function contour(samples, columns) {
  const path = new Path2D();
  for (let y = 0; y < samples.length / columns - 1; y++) {
    let run = 0;
    for (let x = 0; x < columns - 1; x++) {
      const at = y * columns + x;
      const corners = [
        samples[at],
        samples[at + 1],
        samples[at + columns + 1],
        samples[at + columns],
      ];
      if (Math.max(...corners) < 0) {
        run++;
        continue;
      }
      if (run > 0) path.rect(x - run, y, run, 1);
      run = 0;
      if (Math.min(...corners) < 0) addPartOfCell(path, x, y, corners);
    }
    if (run > 0) path.rect(columns - 1 - run, y, run, 1);
  }
  return path;
}

const CORNER_X = [0, 1, 1, 0];
const CORNER_Y = [0, 0, 1, 1];

/**
 * @param {Path2D} path
 * @param {number} x
 * @param {number} y
 * @param {number[]} corners Clockwise from the top left.
 */
function addPartOfCell(path, x, y, corners) {
  /** @type {[number, number][]} */
  const points = [];
  for (let i = 0; i < 4; i++) {
    const next = (i + 1) % 4;
    if (corners[i] < 0) points.push([x + CORNER_X[i], y + CORNER_Y[i]]);
    if (corners[i] < 0 === corners[next] < 0) continue;
    const along = corners[i] / (corners[i] - corners[next]);
    points.push([
      x + CORNER_X[i] + along * (CORNER_X[next] - CORNER_X[i]),
      y + CORNER_Y[i] + along * (CORNER_Y[next] - CORNER_Y[i]),
    ]);
  }
  // Filling closes it. In Chromium, each closePath takes time in proportion to the whole path.
  path.moveTo(...points[0]);
  for (const point of points.slice(1)) path.lineTo(...point);
}
