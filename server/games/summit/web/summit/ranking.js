// Who is furthest up, from the climbers' own fields.

import { addScores } from "../page/match/panels.js";
import { all, course } from "./game.js";

const REFRESH_MS = 250;
const LEADERS = 8;

const showScores = addScores(["Climber", "Up", "Wins"]);

setInterval(() => {
  const [board] = all("board");
  if (!board || !course) return;
  const { match, winner } = board.fields;
  const summit = course.length - 1;
  const rankOf = (/** @type {Record<string, any>} */ { name, stage }) =>
    name === winner ? summit + 1 : stage;
  const rows = all("climber")
    .sort((a, b) => rankOf(b.fields) - rankOf(a.fields) || a.id - b.id)
    .map(({ fields: { name, stage, wins }, owned }, i) => ({
      name: `${i + 1}. ${name}`,
      counts: [`${Math.round((100 * stage) / summit)}%`, wins],
      own: owned,
    }));
  const goal = `${rows.findIndex(({ own }) => own) + 1} of ${rows.length}`;
  showScores({
    match,
    goal,
    rows: rows.filter(({ own }, i) => own || i < LEADERS),
    final: !!winner,
  });
}, REFRESH_MS);
