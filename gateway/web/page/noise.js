// Repeatable randomness, so that every player sees the same map and the same faces.

/**
 * @param {number} x An integer.
 * @param {number} y An integer.
 * @param {number} seed
 * @returns {number} From 0 up to 1.
 */
export function hash(x, y, seed) {
  let bits = Math.imul(x, 0x27d4eb2d) ^ Math.imul(y, 0x165667b1) ^ Math.imul(seed, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/**
 * @param {string} text
 * @param {number} seed
 */
export function hashText(text, seed) {
  let value = 0;
  for (let i = 0; i < text.length; i++) value = hash(value * 2 ** 32, text.charCodeAt(i), seed);
  return value;
}

/**
 * Smooth hills about `size` apart.
 * @param {number} x
 * @param {number} y
 * @param {number} size
 * @param {number} seed
 * @returns {number} From -1 to 1.
 */
export function noise(x, y, size, seed) {
  // Turned, so that the lattice does not line up with the screen.
  const u = (0.8 * x + 0.6 * y) / size;
  const v = (0.8 * y - 0.6 * x) / size;
  const column = Math.floor(u);
  const row = Math.floor(v);
  const upper = ease(hash(column, row, seed), hash(column + 1, row, seed), u - column);
  const lower = ease(hash(column, row + 1, seed), hash(column + 1, row + 1, seed), u - column);
  return 2 * ease(upper, lower, v - row) - 1;
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} t
 */
function ease(from, to, t) {
  return from + (to - from) * t * t * (3 - 2 * t);
}
