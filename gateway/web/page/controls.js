/** @import { Client, Point } from "../lib/index.js" */
/** @import { Camera } from "./camera.js" */

import { DIRECTION_KEYS, HeldKeys } from "./keys.js";
import { commandFor, steeringOf, withPoint } from "./roles.js";

/** A press shorter than this is a click; a longer one leads the avatar along. */
const DRAG_AFTER_MS = 250;
const DRAG_INTERVAL_MS = 125;

/** Moves the avatar by mouse, touch and keys, in whichever ways the game has. */
export class Controls {
  #client;
  #camera;
  #keys = new HeldKeys(DIRECTION_KEYS, () => this.#steer());
  /** @type {{id: number, at: Point, nextWalkAt: number} | null} */
  #pointer = null;

  /**
   * @param {Client} client
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(client, canvas, camera) {
    this.#client = client;
    this.#camera = camera;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      canvas.setPointerCapture(event.pointerId);
      const at = { x: event.offsetX, y: event.offsetY };
      this.#pointer = { id: event.pointerId, at, nextWalkAt: performance.now() + DRAG_AFTER_MS };
      this.walkTo(camera.toWorld(at));
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX, offsetY }) => {
      if (this.#pointer?.id === pointerId) this.#pointer.at = { x: offsetX, y: offsetY };
    });
    canvas.addEventListener("lostpointercapture", () => this.#lift());
    addEventListener("blur", () => this.#lift());
    client.on("welcome", () => this.#steer());
  }

  /** How to move in this game, as a sentence. */
  get hint() {
    const touch = matchMedia("(pointer: coarse)").matches;
    const walks = commandFor(this.#client, "walk");
    const steers = steeringOf(this.#client);
    if (walks && touch) return "Tap to walk";
    if (walks) return steers ? "Click to walk, or hold WASD or the arrows" : "Click to walk";
    if (steers) return touch ? "Touch and hold to move" : "Hold WASD or the arrows to move";
    return "";
  }

  /** @param {Point} point In the world. */
  walkTo({ x, y }) {
    const command = commandFor(this.#client, "walk");
    // A click made during a blackout would be acted on long after the player had forgotten it.
    if (!command || this.#client.state !== "playing") return;
    // A walk to a whole point has the shortest record.
    this.#client.send(command.name, withPoint(command, { x: Math.round(x), y: Math.round(y) }));
  }

  /**
   * The camera moves under a held pointer, so this runs every frame.
   * @param {number} now
   */
  update(now) {
    if (!this.#pointer || now < this.#pointer.nextWalkAt) return;
    this.#pointer.nextWalkAt = now + DRAG_INTERVAL_MS;
    this.walkTo(this.#camera.toWorld(this.#pointer.at));
    this.#steer();
  }

  #lift() {
    this.#pointer = null;
    this.#steer();
  }

  #steer() {
    const input = steeringOf(this.#client);
    if (input) this.#client.hold(withPoint(input, this.#pointerHeading() ?? this.#keys.direction));
  }

  /** In a game with no walk command, a held pointer steers. */
  #pointerHeading() {
    if (!this.#pointer || commandFor(this.#client, "walk")) return null;
    const from = this.#client.view.center;
    const to = this.#camera.toWorld(this.#pointer.at);
    const radians = Math.atan2(to.y - from.y, to.x - from.x);
    return { x: Math.cos(radians), y: Math.sin(radians) };
  }
}
