// Writes the cases that the C and JavaScript motion functions must both reproduce:
//
//     node tests/vectors/make-motion.js > tests/vectors/motion.json
//
// This is the formula of docs/protocol.md in BigInt. It shares no code with either library, and
// nothing in it can overflow or round by accident.

const REST = 0;
const WALK = 1;
const VELOCITY = 2;
const ACCELERATED = 3;

const WORLD = [8192 * 8, 8192 * 8];
const SIZE_MAX = 524288 * 8;
const LARGEST_WORLD = [SIZE_MAX, SIZE_MAX];
const SPEED_MAX = 2 ** 20;
const ELAPSED_MAX = 2 ** 31 - 1;

function divide(a, b) {
  return a < 0n ? -divide(-a, b) : (2n * a + b) / (2n * b);
}

function floorRoot(square) {
  let root = 0n;
  for (let bit = 1n << 32n; bit > 0n; bit >>= 1n) {
    if ((root + bit) ** 2n <= square) root += bit;
  }
  return root;
}

function clamp(value, low, high) {
  if (value < low) return low;
  if (value > high) return high;
  return value;
}

function position(motion) {
  const [from, vector, world] = [motion.from, motion.vector, motion.world].map((point) =>
    point.map(BigInt),
  );
  const elapsed = BigInt.asIntN(32, BigInt(motion.tick) - BigInt(motion.start));
  const t = elapsed < 0n ? 0n : elapsed;
  const rate = BigInt(motion.tick_rate ?? 60);
  if (motion.type === REST) return from;
  if (motion.type === ACCELERATED) {
    const ticks = clamp(t, 0n, 2n ** 16n);
    return from.map((origin, i) => {
      const gain = BigInt(motion.acceleration[i]) * ticks * (ticks + 1n);
      const moved = divide(2n * rate * vector[i] * ticks + gain, 2n * rate * rate);
      return clamp(origin + moved, 0n, world[i]);
    });
  }
  if (motion.type === VELOCITY) {
    return from.map((origin, i) => clamp(origin + divide(vector[i] * t, rate), 0n, world[i]));
  }
  const d = vector.map((to, i) => to - from[i]);
  const length = floorRoot(d.reduce((sum, axis) => sum + axis ** 2n, 0n));
  const travelled = BigInt(motion.speed) * t;
  if (travelled >= rate * length) return vector;
  return from.map((origin, i) => origin + divide(d[i] * travelled, rate * length));
}

const cases = [];

function add(
  type,
  from,
  vector,
  { speed = 0, start = 1000, world = WORLD, ...more },
  elapsedTicks,
) {
  for (const elapsed of elapsedTicks) {
    const motion = { type, from, vector, speed, start, world, tick: (start + elapsed) >>> 0 };
    cases.push({ ...motion, ...more, position: position({ ...motion, ...more }).map(Number) });
  }
}

function addEdges() {
  const spawn = [800, 800];
  const around = [-(2 ** 31), -1, 0, 1, 60, ELAPSED_MAX];
  for (const start of [0, 1000, 2 ** 31 - 20, 2 ** 32 - 20, 2 ** 32 - 1]) {
    add(REST, spawn, [0, 0], { start }, [-1, 60]);
    add(WALK, spawn, [3200, 4000], { speed: 800, start }, around);
    add(VELOCITY, spawn, [566, -566], { start }, around);
  }

  // Arrival, no length, no speed, and a length that is rounded down.
  add(WALK, spawn, [3200, 4000], { speed: 800 }, [299, 300, 301]);
  add(WALK, spawn, spawn, { speed: 800 }, [-1, 0, 1]);
  add(WALK, spawn, spawn, { speed: 0 }, [0, 1]);
  add(WALK, spawn, [0, 0], { speed: 0 }, [0, ELAPSED_MAX]);
  add(WALK, spawn, [801, 799], { speed: 1 }, [29, 30, 59, 60]);
  add(VELOCITY, spawn, [0, 0], {}, [0, ELAPSED_MAX]);

  // Halves go away from zero, on either side of it.
  for (const sign of [1, -1]) {
    add(WALK, spawn, [800 + 100 * sign, 800], { speed: 30 }, [1, 2, 3, 5]);
    add(WALK, spawn, [800 + 30 * sign, 800 - 40 * sign], { speed: 50 }, [1, 3, 5]);
    add(VELOCITY, spawn, [30 * sign, -90 * sign], {}, [1, 2, 3]);
    add(VELOCITY, spawn, [29 * sign, -31 * sign], {}, [1]);
  }

  // Each axis stops at its own edge.
  for (const x of [-900, 900]) {
    for (const y of [-700, 700])
      add(VELOCITY, spawn, [x, y], { world: [1600, 2400] }, [54, 70, 200]);
  }

  // The largest products, and a sum of squares just short of a square: (2n²)² + (2n)² + 1 is one.
  const world = LARGEST_WORLD;
  add(WALK, [0, 0], world, { speed: SPEED_MAX, world }, [1, 170, 339, 340, ELAPSED_MAX]);
  add(WALK, world, [0, 0], { speed: 1, world }, [30, 43, 355898399, 355898400, ELAPSED_MAX]);
  add(WALK, [0, 0], [2 * 1448 ** 2, 2 * 1448], { speed: 60, world }, [4193407, 4193408]);
  add(VELOCITY, [0, SIZE_MAX], [SPEED_MAX, -SPEED_MAX], { world }, [1, 239, 240, ELAPSED_MAX]);
  add(VELOCITY, [0, SIZE_MAX], [1, -1], { world }, [251658209, 251658210, ELAPSED_MAX]);
}

let state = 1n;
function upTo(limit) {
  state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
  return Number((state >> 24n) % BigInt(limit + 1));
}

function addRandom(count) {
  for (let i = 0; i < count; i++) {
    const world = [WORLD, LARGEST_WORLD, [8 + 8 * upTo(4000), 8 + 8 * upTo(4000)]][i % 3];
    const speed = 1 + upTo(2 ** upTo(20) - 1);
    const start = upTo(2 ** 32 - 1);
    const from = world.map(upTo);
    // About the time to cross the world, so that most cases are still on their way.
    const elapsed = [upTo(Math.ceil((30 * world[0]) / speed))];
    if (i % 2) add(WALK, from, world.map(upTo), { speed, start, world }, elapsed);
    else
      add(
        VELOCITY,
        from,
        [upTo(2 * speed) - speed, upTo(2 * speed) - speed],
        { start, world },
        elapsed,
      );
  }
}

function addSpaceEdges(tick_rate) {
  const world = [SIZE_MAX, SIZE_MAX, SIZE_MAX];
  const middle = world.map((side) => side / 2);
  const given = { world, tick_rate, start: 2 ** 32 - 20 };
  const crossing = Math.floor((Math.sqrt(3) * SIZE_MAX * tick_rate) / SPEED_MAX);
  add(WALK, [0, 0, 0], world, { ...given, speed: SPEED_MAX }, [1, crossing, crossing + 1]);
  add(WALK, world, [0, 0, 1], { ...given, speed: 1 }, [tick_rate, 7e6 * tick_rate, ELAPSED_MAX]);
  add(VELOCITY, middle, [1, -1, -SPEED_MAX], given, [1, tick_rate / 2, ELAPSED_MAX]);

  // The largest sums, a throw that comes back, and time that stops.
  const accelerate = (velocity, acceleration, ticks) =>
    add(ACCELERATED, middle, velocity, { ...given, acceleration }, ticks);
  accelerate([SPEED_MAX, -SPEED_MAX, 0], [SPEED_MAX, -SPEED_MAX, SPEED_MAX], [-1, 1, ELAPSED_MAX]);
  accelerate([0, 0, 640], [0, 0, -1280], [1, tick_rate / 2, tick_rate - 1, tick_rate]);
  accelerate([0, 0, -130], [1, -1, 1], [2 ** 16 - 1, 2 ** 16, 2 ** 16 + 1]);
}

function addRandomInSpace(count) {
  for (let i = 0; i < count; i++) {
    const world = Array.from({ length: i % 5 ? 3 : 2 }, () => 1 + upTo(2 ** (12 + upTo(10)) - 1));
    const [type, tick_rate, speed] = [1 + (i % 3), 10 + upTo(230), 1 + upTo(2 ** upTo(12))];
    const anyVector = () => world.map(() => upTo(2 * speed) - speed);
    const given = { world, tick_rate, start: upTo(2 ** 32 - 1) };
    if (type === WALK) given.speed = speed;
    if (type === ACCELERATED) given.acceleration = anyVector();
    const vector = type === WALK ? world.map(upTo) : anyVector();
    add(type, world.map(upTo), vector, given, [upTo(3 * tick_rate)]);
  }
}

addEdges();
addRandom(300);
addSpaceEdges(10);
addSpaceEdges(240);
addRandomInSpace(150);
console.log(`[\n${cases.map((motion) => JSON.stringify(motion)).join(",\n")}\n]`);
