// What stands on the island. Each thing is drawn around its foot, at the origin.

/** @import { Ground } from "./ground.js" */
/** @import { Context } from "./surface.js" */

import { client } from "./game.js";
import { groundAt } from "./ground.js";
import { hash, noise } from "./noise.js";
import { line, oval, polygon, TAU } from "./shapes.js";
import { squaresIn } from "./tiles.js";

const SHADOW = "#1d4a3a30";
const PETALS = ["#fffaf0", "#ffd95e", "#ff9eb5", "#b9a6ff"];
const LEAVES = [
  ["#3d8a52", "#4fa05b", "#6bb868"],
  ["#3d8a52", "#4fa05b", "#6bb868"],
  ["#4b9148", "#65aa50", "#88c361"],
  ["#4b9148", "#65aa50", "#88c361"],
  ["#c98a38", "#e3a944", "#f3c75e"],
  ["#d9809c", "#eea0b4", "#fbc3cf"],
];

/** Each square of a layer's grid has one chance. Its thing may overhang it by `reach`. */
const LAYERS = [
  { spacing: 22, reach: 20, choose: chooseSmall },
  { spacing: 58, reach: 100, choose: chooseLarge },
];

/** @type {import("./tiles.js").Paint} */
export function paintScenery(context, area) {
  const { worldSize } = client.view;
  for (const { spacing, reach, choose } of LAYERS) {
    for (const { column, row } of squaresIn(area, spacing, reach)) {
      const roll = (/** @type {number} */ n) => hash(column, row, 10 * spacing + n);
      const [x, y] = [(column + 0.8 * roll(0)) * spacing, (row + 0.8 * roll(1)) * spacing];
      const thing = choose(groundAt(x, y, worldSize), roll(2));
      if (!thing) continue;
      const size = 0.8 + 0.4 * roll(3);
      context.save();
      context.transform(size, 0, 0, size, x, y);
      // Flowers of one colour keep together.
      THINGS[thing](context, thing === "flower" ? (noise(x, y, 130, 11) + 1) / 2 : roll(4));
      context.restore();
    }
  }
}

/** @typedef {(ground: Ground, chance: number) => keyof typeof THINGS | null} Chooser */

/** @type {Chooser} */
function chooseSmall({ growth, toPath, toWater, toSea }, chance) {
  if (toSea < 0) return toSea < -40 && chance < 0.035 ? "wave" : null;
  if (toSea < 44) return toSea > 10 && chance < 0.05 ? "pebble" : null;
  if (toWater < 2 && toPath < 0) return "steppingStone";
  if (toWater < -10) return chance < 0.06 ? "lily" : chance < 0.17 ? "wave" : null;
  if (toPath < 6) return chance < 0.12 ? "pebble" : null;
  if (toWater < 12) return toWater > 0 && chance < 0.3 ? "reeds" : null;
  if (chance < -0.75 * growth - 0.05 || chance < 0.012) return "flower";
  if (growth > 0.25 && chance < 0.04) return "mushroom";
  return chance > 0.84 ? "tuft" : null;
}

/** @type {Chooser} */
function chooseLarge({ growth, toPath, toWater, toSea }, chance) {
  if (toPath < 30 || toWater < 26 || toSea < 80) return null;
  if (chance < 1.7 * (growth - 0.08)) return growth > 0.42 ? "pine" : "tree";
  if (chance > 0.975) return "tree";
  if (chance > 0.93) return "bush";
  return chance > 0.91 ? "rock" : null;
}

/** @satisfies {Record<string, (context: Context, variety: number) => void>} */
const THINGS = {
  tree(context, variety) {
    const [dark, middle, light] = LEAVES[Math.floor(variety ** 1.5 * LEAVES.length)];
    oval(context, SHADOW, 4, 0, 27, 10);
    polygon(context, "#86603f", -5, 1, -3, -24, 3, -24, 5, 1);
    oval(context, dark, -14, -29, 15, 13);
    oval(context, dark, 14, -29, 15, 13);
    oval(context, dark, 0, -39, 23, 22);
    oval(context, middle, -14, -33, 13, 11);
    oval(context, middle, -1, -43, 20, 18);
    oval(context, light, -7, -49, 10, 8);
    oval(context, light, 7, -43, 4, 3);
  },
  pine(context) {
    oval(context, SHADOW, 4, 0, 22, 8);
    polygon(context, "#75523a", -4, 1, -3, -14, 3, -14, 4, 1);
    for (let tier = 0; tier < 3; tier++) {
      const [half, base] = [24 - 5 * tier, -11 - 15 * tier];
      polygon(context, "#2c7355", -half, base, 0, base - 31, half, base, 0, base + 4);
      polygon(context, "#3e8d60", -half, base, 0, base - 31, 0, base + 4);
    }
  },
  bush(context, variety) {
    oval(context, SHADOW, 2, 1, 18, 6);
    oval(context, "#4c9a55", -8, -5, 9, 7);
    oval(context, "#4c9a55", 8, -5, 9, 7);
    oval(context, "#62ae5e", -1, -9, 11, 9);
    if (variety < 0.5) return;
    for (const x of [-9, -2, 4, 10]) oval(context, "#ee6a6a", x, -8 + 4 * Math.sin(x), 1.7);
  },
  rock(context) {
    oval(context, SHADOW, 2, 1, 15, 5);
    polygon(context, "#8f9ca1", -13, 0, -9, -11, 2, -15, 11, -9, 13, 0, 1, 3);
    polygon(context, "#b7c2c2", -13, 0, -9, -11, 2, -15, 5, -7, -4, -4);
  },
  flower(context, variety) {
    const color = PETALS[Math.floor(variety * PETALS.length)];
    line(context, "#5fa356", 1.2, 0, 0, 0, -5);
    for (let radians = 0.3; radians < TAU; radians += TAU / 5) {
      oval(context, color, 2.3 * Math.cos(radians), 2.3 * Math.sin(radians) - 7, 1.7);
    }
    oval(context, "#f0a53c", 0, -7, 1.3);
  },
  tuft(context) {
    line(context, "#3f8a4560", 1.3, -4, -4, -2, 0, 0, -6, 2, 0, 4, -4);
  },
  mushroom(context) {
    line(context, "#fbf1dc", 2.6, 0, 0, 0, -4);
    oval(context, "#e2604f", 0, -5, 4.5, 2.8);
    oval(context, "#fbf1dc", -1.4, -5.8, 0.9);
  },
  reeds(context) {
    line(context, "#5b9a55", 1.3, -5, -9, -1, 0, 0, -12, 1, 0, 5, -10);
    line(context, "#86603f", 2.6, 0, -11, 0, -15);
  },
  lily(context, variety) {
    oval(context, "#5bb078", 0, 0, 7, 5);
    polygon(context, "#74cbd6", 0, 0, 7.5, -2, 7, 2);
    if (variety < 0.4) oval(context, "#ffd3e0", -2, -1.5, 2.4, 2);
  },
  wave(context) {
    line(context, "#ffffff70", 1.4, -7, 0, -3.5, 1.4, 0, 0, 3.5, 1.4, 7, 0);
  },
  steppingStone(context) {
    oval(context, "#ffffff70", 0, 2, 11.5, 8);
    oval(context, "#8f9ca1", 0, 1.5, 9, 6.5);
    oval(context, "#ccd3cd", 0, -0.5, 8.7, 5.7);
  },
  pebble(context) {
    oval(context, "#a58f6070", 0, 0, 2.4, 1.6);
  },
};
