/** @import { Entity } from "../lib/index.js" */

import { connect } from "../page/connect.js";
import { TileMap } from "./map.js";
import { step } from "./physics.js";

/** How far behind the server others are drawn. */
export const INTERPOLATION_MS = 100;

/** The client, and what arena's schema means. */
export class Game {
  /** @type {TileMap | null} */
  map = null;

  client = connect({
    game: "arena",
    gameVersion: 1,
    watch: false,
    interpolationMs: INTERPOLATION_MS,
    predict: (body, input) => {
      if (this.map) Object.assign(body, step(this.map, body.position, input));
    },
  });

  constructor() {
    this.client.on("blob", ({ name, bytes }) => {
      if (name === "map") this.map = new TileMap(bytes);
    });
    this.client.on("reset", () => {
      this.map = null;
    });
  }

  /** Null while the player is dead. */
  get avatar() {
    return this.client.view.avatar;
  }

  /**
   * What is to be drawn in this frame.
   * @param {string[]} kinds
   */
  all(...kinds) {
    return [...this.client.visible].filter(({ kind }) => kinds.includes(kind.name));
  }

  get enemies() {
    return this.all("fighter", "drone").filter(({ owned }) => !owned);
  }

  /** @param {string} item */
  countOf(item) {
    /** @type {{item: string, count: number}[]} */
    const stacks = this.avatar?.fields.inventory ?? [];
    return stacks.find((stack) => stack.item === item)?.count ?? 0;
  }

  /**
   * @param {string} op One of the game's events.
   * @param {(value: any) => void} listener
   */
  onMessage(op, listener) {
    this.client.on("message", (message) => {
      if (message.op === op) listener(message.value);
    });
  }

  /**
   * @param {"enter" | "update" | "leave"} type
   * @param {string} kind
   * @param {(entity: Entity) => void} listener
   */
  onEntity(type, kind, listener) {
    this.client.on(type, ({ entity }) => {
      if (entity.kind.name === kind) listener(entity);
    });
  }
}
