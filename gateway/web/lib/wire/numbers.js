/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/**
 * Rounds halves away from zero, as C does. Math.round takes them upwards.
 * @param {number} value
 */
export function round(value) {
  return value < 0 ? 0 - Math.round(-value) : Math.round(value);
}

/**
 * The same angle, from -π to π.
 * @param {number} radians
 */
export function wrapAngle(radians) {
  return radians - 2 * Math.PI * Math.round(radians / (2 * Math.PI));
}
