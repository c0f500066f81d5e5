// Colyseus leaves it to the game to say who sees what. This follows Freshet's rule: an entity
// enters a view at its radius, and leaves 1/16 beyond it.

import { StateView } from "@colyseus/schema";

/**
 * @typedef {import("./forms.js").Walker} Walker
 *
 * @typedef {object} Viewer
 * @property {Walker} walker
 * @property {StateView} view
 * @property {Viewer[]} visible
 * @property {Viewer | null} seenBy The viewer that is being updated, if it sees this one.
 */

/**
 * @param {Viewer} a
 * @param {Viewer} b
 */
function distanceSquared(a, b) {
  const dx = a.walker.x - b.walker.x;
  const dy = a.walker.y - b.walker.y;
  return dx * dx + dy * dy;
}

export class Views {
  /** @type {Viewer[]} */
  #viewers = [];
  /** @type {Viewer[][]} A grid of squares as wide as the radius, with an empty border. */
  #cells;
  #columns;
  #radius;

  /**
   * @param {number} worldSize
   * @param {number} radius
   */
  constructor(worldSize, radius) {
    this.#radius = radius;
    this.#columns = Math.floor(worldSize / radius) + 3;
    this.#cells = Array.from({ length: this.#columns ** 2 }, () => []);
  }

  /** @param {Walker} walker */
  add(walker) {
    const view = new StateView();
    this.#viewers.push({ walker, view, visible: [], seenBy: null });
    return view;
  }

  update() {
    for (const cell of this.#cells) cell.length = 0;
    for (const viewer of this.#viewers) {
      viewer.seenBy = null;
      this.#cells[this.#cellOf(viewer)].push(viewer);
    }
    for (const viewer of this.#viewers) {
      this.#dropDistant(viewer);
      this.#addNear(viewer);
    }
  }

  /** @param {Viewer} viewer */
  #cellOf({ walker: { x, y } }) {
    return Math.floor(y / this.#radius + 1) * this.#columns + Math.floor(x / this.#radius + 1);
  }

  /** @param {Viewer} viewer */
  #dropDistant(viewer) {
    const limit = ((this.#radius * 17) / 16) ** 2;
    let kept = 0;
    for (const other of viewer.visible) {
      if (distanceSquared(viewer, other) > limit) {
        viewer.view.remove(other.walker.shown);
        continue;
      }
      other.seenBy = viewer;
      viewer.visible[kept++] = other;
    }
    viewer.visible.length = kept;
  }

  /** @param {Viewer} viewer */
  #addNear(viewer) {
    const limit = this.#radius ** 2;
    const middle = this.#cellOf(viewer);
    for (let row = middle - this.#columns; row <= middle + this.#columns; row += this.#columns) {
      for (let cell = row - 1; cell <= row + 1; cell++) {
        for (const other of this.#cells[cell]) {
          if (other.seenBy === viewer || distanceSquared(viewer, other) > limit) continue;
          viewer.view.add(other.walker.shown);
          viewer.visible.push(other);
        }
      }
    }
  }
}
