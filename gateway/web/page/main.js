// The stock page. It plays any game, from the roles in its schema.

import { Camera } from "./camera.js";
import { Chat } from "./chat.js";
import { connect } from "./connect.js";
import { ConnectionBanner, StatusBar } from "./connection.js";
import { Controls } from "./controls.js";
import { byId } from "./dom.js";
import { Minimap } from "./minimap.js";
import { NamePrompt } from "./name-prompt.js";
import { NetworkPanel } from "./network-panel.js";
import { Renderer } from "./renderer.js";
import { SaveNotice } from "./save-notice.js";

const canvas = /** @type {HTMLCanvasElement} */ (byId("world"));
const client = connect();
const camera = new Camera();
const renderer = new Renderer(client, canvas, camera);
const controls = new Controls(client, canvas, camera);
const minimap = new Minimap(client, camera, (point) => controls.walkTo(point));
const namePrompt = new NamePrompt(client);

byId("hud").append(
  new StatusBar(client).element,
  new ConnectionBanner(client).element,
  new SaveNotice(client).element,
  namePrompt.element,
  new Chat(client).element,
  new NetworkPanel(client).element,
  minimap.element,
);
namePrompt.focus();

const stopGreeting = client.on("welcome", () => {
  stopGreeting();
  Object.assign(byId("hint"), { textContent: controls.hint, hidden: !controls.hint });
  canvas.focus();
});

requestAnimationFrame(function frame(now) {
  requestAnimationFrame(frame);
  client.advance();
  controls.update(now);
  renderer.draw(now);
  minimap.draw(now);
});
