import { byId, hide } from "./dom.js";

/**
 * Greets the player with a hint at the controls, and keeps the picture moving.
 * @param {import("../lib/index.js").Client} client
 * @param {() => string} hintOf
 * @param {(now: number) => boolean} drawFrame False if there is no world to show.
 */
export function play(client, hintOf, drawFrame) {
  const [canvas, hint] = [byId("world"), byId("hint")];
  hint.addEventListener("animationend", () => hide(hint));
  const stopGreeting = client.on("welcome", () => {
    stopGreeting();
    Object.assign(hint, { textContent: hintOf(), hidden: !hintOf() });
    canvas.focus();
  });
  requestAnimationFrame(function frame(now) {
    requestAnimationFrame(frame);
    client.advance();
    canvas.style.opacity = drawFrame(now) ? "1" : "0";
  });
}
