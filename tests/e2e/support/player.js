import { until } from "./wait.js";

/**
 * What every kind of client can be asked. A subclass has `characters()`, which maps the names in
 * view to positions, and `heard()`, which lists the chat as `{from, text}`.
 */
export class Player {
  constructor(name) {
    this.name = name;
  }

  sees(name) {
    return until(`${this.name} to see ${name}`, async () => (await this.characters()).get(name));
  }

  seesAt(name, { x, y }) {
    return until(`${this.name} to see ${name} at ${x},${y}`, async () => {
      const position = (await this.characters()).get(name);
      return position?.x === x && position?.y === y;
    });
  }

  losesSightOf(name) {
    return until(
      `${this.name} to see ${name} go`,
      async () => !(await this.characters()).has(name),
    );
  }

  hears(from, text) {
    return until(`${this.name} to hear ${from} say ${text}`, async () =>
      (await this.heard()).some((line) => line.from === from && line.text === text),
    );
  }
}
