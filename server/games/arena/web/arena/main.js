// arena's page: its own picture and controls, around the stock page's panels.

import { createChat } from "../page/chat.js";
import { createBanner, createLeaveButton } from "../page/connection.js";
import { byId } from "../page/dom.js";
import { createNetworkPanel } from "../page/network-panel.js";
import { play, toScreen } from "../page/screen.js";
import { HINT, updateControls } from "./controls.js";
import * as game from "./game.js";
import * as news from "./news.js";
import { drawMatch } from "./renderer.js";
import "./belt.js";
import "./cues.js";
import "./lobby.js";
import "./scoreboard.js";

const { client } = game;
byId("menu").before(createChat(client));
byId("menu").append(createNetworkPanel(client), createLeaveButton(client));
byId("menu").after(createBanner(client));

// For the console, beside `freshet`.
Object.assign(globalThis, { arena: { game, news, toScreen } });

play(
  client,
  () => HINT,
  (now) => {
    updateControls(now);
    if (game.map) drawMatch(game.map, now);
    return game.map !== null;
  },
);
