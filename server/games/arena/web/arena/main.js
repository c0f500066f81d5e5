// arena's page: its own picture and controls, around the stock page's panels.

import { Chat } from "../page/chat.js";
import { ConnectionBanner, createLeaveButton } from "../page/connection.js";
import { byId, element } from "../page/dom.js";
import { NetworkPanel } from "../page/network-panel.js";
import { Belt } from "./belt.js";
import { Bolts } from "./bolts.js";
import { Camera } from "./camera.js";
import { Controls, HINT } from "./controls.js";
import { showCues } from "./cues.js";
import { Effects } from "./effects.js";
import { Game } from "./game.js";
import { createLobby } from "./lobby.js";
import { explainReturns, News } from "./news.js";
import { Renderer } from "./renderer.js";
import { Scoreboard } from "./scoreboard.js";
import { Weapons } from "./weapons.js";

const canvas = /** @type {HTMLCanvasElement} */ (byId("world"));
const game = new Game();
const { client } = game;
const camera = new Camera();
const effects = new Effects();
const bolts = new Bolts(game, effects);
const weapons = new Weapons(game, bolts, effects);
const controls = new Controls(canvas, { game, camera, weapons });
const renderer = new Renderer(canvas, { game, camera, bolts, effects, weapons, controls });
const lobby = createLobby(game);
const chat = new Chat(client);
const news = new News(game);
showCues(game, effects);
explainReturns(game, chat);

byId("hud").append(
  new Scoreboard(game).element,
  news.feed,
  news.headline,
  new Belt(game, weapons).element,
  chat.element,
  element("div", { id: "menu" }, new NetworkPanel(client).element, createLeaveButton(client)),
  new ConnectionBanner(client).element,
  lobby.element,
);
lobby.focus();

const stopGreeting = client.on("welcome", () => {
  stopGreeting();
  const hint = Object.assign(byId("hint"), { textContent: HINT, hidden: false });
  hint.addEventListener("animationend", () => {
    hint.hidden = true;
  });
  canvas.focus();
});

// For the console, beside `freshet`.
Object.assign(globalThis, { arena: { game, camera, news } });

requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  client.advance();
  controls.update(now);
  bolts.update(now);
  renderer.draw(now);
});
