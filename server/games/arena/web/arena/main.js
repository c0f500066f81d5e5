// arena's page: its own picture and controls, around the stock page's panels.

import { play } from "../page/loop.js";
import { addPanels } from "../page/match/panels.js";
import { surface, toScreen } from "../page/screen.js";
import { HINT, updateControls } from "./controls.js";
import * as game from "./game.js";
import * as news from "./news.js";
import { drawMatch } from "./renderer.js";
import "./belt.js";
import "./cues.js";
import "./scoreboard.js";

const { client } = game;
addPanels(client, "Arena");

// For the console, beside `freshet`.
Object.assign(globalThis, { arena: { game, news, toScreen } });

play(
  client,
  () => HINT,
  (now) => {
    updateControls(now);
    if (!game.map || !surface.begin()) return false;
    drawMatch(game.map, now);
    return true;
  },
);
