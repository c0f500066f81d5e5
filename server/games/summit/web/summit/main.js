// summit's page: its own picture and controls, around the stock page's panels.

import { byId } from "../page/dom.js";
import { play } from "../page/loop.js";
import { addPanels } from "../page/match/panels.js";
import { drawBalls, markedRival } from "./balls.js";
import { follow } from "./camera.js";
import { HINT, pointer, updateControls } from "./controls.js";
import { drawEffects } from "./effects.js";
import { drawFigures, drawTags } from "./figures.js";
import { client, course } from "./game.js";
import { drawCourse } from "./scenery.js";
import { render, vectorOf } from "./stage.js";
import "./cues.js";
import "./ranking.js";

const FRAME_SECONDS_MAX = 0.25;

let drawnAt = 0;

addPanels(client, "Summit");
play(client, () => HINT, drawFrame);

/** @param {number} now */
function drawFrame(now) {
  const seconds = Math.min((now - drawnAt) / 1000, FRAME_SECONDS_MAX);
  const { avatar, tick } = client.view;
  drawnAt = now;
  updateControls();
  byId("tags").hidden = !course || !avatar;
  if (!course || !avatar) return false;
  follow(vectorOf(avatar.pose.position), seconds);
  drawCourse(course, tick, avatar.shown.checkpoint);
  drawFigures(course, seconds);
  drawTags(markedRival(pointer));
  drawBalls();
  drawEffects(seconds);
  render();
  return true;
}
