// Turns the game's events and the player's own steps into effects and news.

import { addToFeed, announce } from "../page/match/news.js";
import { shake } from "./camera.js";
import { flash, showRing, showSparks } from "./effects.js";
import { figures } from "./figures.js";
import { client, course, onEntity, onMessage, pointOf, stepListeners } from "./game.js";
import { RESULT_TICKS, STUN_TICKS } from "./rules.js";
import { vectorOf } from "./stage.js";
import { TICK_RATE } from "./step.js";

const GOLD = 0xffd75e;
const CONFETTI = [GOLD, 0xff6fa8, 0x4fc3f0, 0x7fd36b];

let counted = 0;

stepListeners.push((before, after, fell) => {
  const at = vectorOf(pointOf(after.position));
  if (fell) flash("#ffffff");
  if (fell || after.checkpoint > before.checkpoint) showRing(at, GOLD, 3);
  if (after.checkpoint > before.checkpoint) showSparks(at, GOLD, { count: 16, life: 0.8 });

  // Only the start of a round stuns for longer than a ball does.
  const seconds = counted || after.stun > STUN_TICKS ? Math.ceil(after.stun / TICK_RATE) : 0;
  if (seconds !== counted) announce({ text: seconds ? `${seconds}` : "Go!", good: true, ms: 1100 });
  counted = seconds;
});

onMessage("hit", ({ by, target, knocked }) => {
  const [thrower, victim] = [figures.get(by), figures.get(target)];
  if (!victim) return;
  showSparks(victim.chest, knocked ? 0xffffff : 0x9fe8ff, { count: knocked ? 14 : 6 });
  if (!knocked || !thrower) return;
  const own = thrower.entity.owned || victim.entity.owned;
  if (own) addToFeed([thrower.entity.fields.name, "hit", victim.entity.fields.name], own);
  if (!victim.entity.owned) return;
  flash("#ff2d5590");
  shake();
});

let winner = "";
onEntity(["enter", "update"], "board", ({ fields }) => {
  if (fields.winner === winner) return;
  winner = fields.winner;
  if (!winner) return;
  const who =
    winner === client.name
      ? { text: "You reached the summit first!" }
      : { name: winner, text: " reached the summit" };
  const ms = (1000 * RESULT_TICKS) / TICK_RATE;
  announce({ ...who, note: "A new mountain is on its way", good: true, ms });
});

setInterval(() => {
  const summit = course?.at(-1);
  if (!winner || !summit) return;
  for (const color of CONFETTI) {
    showSparks(vectorOf(pointOf(summit.home), 3), color, { count: 6, life: 1.6, size: 0.25 });
  }
}, 400);
