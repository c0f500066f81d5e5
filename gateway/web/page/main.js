// The stock page. It plays any game, from the roles in its schema.

import { createChat } from "./chat.js";
import { createBanner } from "./connection.js";
import { followPointer, hintOf } from "./controls.js";
import { byId } from "./dom.js";
import { client } from "./game.js";
import { inspector } from "./inspector.js";
import { play } from "./loop.js";
import { drawMinimap, minimap } from "./minimap.js";
import { showNamePrompt } from "./name-prompt.js";
import { createNetworkPanel } from "./network-panel.js";
import { drawWorld } from "./renderer.js";
import { surface } from "./screen.js";
import { saveNotice, statusBar } from "./status.js";

const panels = [createChat(client), createNetworkPanel(client), inspector, minimap];
byId("hud").append(statusBar, createBanner(client), saveNotice, ...panels);
showNamePrompt(client, { title: "Freshet", subtitleOf: (game) => `Join the world of ${game}` });

play(client, hintOf, (now) => {
  if (!surface.begin() || client.view.worldSize.x === 0) return false;
  followPointer(now);
  drawWorld(now);
  drawMinimap(now);
  return true;
});
