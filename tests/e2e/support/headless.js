import { isBot } from "./lag.js";
import { Player } from "./player.js";
import { Program } from "./program.js";
import { until } from "./wait.js";

/** `freshet-client --headless`. */
export class Headless extends Player {
  /** A subclass names another program that reads and prints the same lines. */
  static command = ["freshet-client"];

  /** Every line printed, with the time at which it was read as `at`. */
  events = [];
  /** The newest enter or update of each entity in view, by id. */
  entities = new Map();
  #partialLine = "";

  static async join(t, server, name, env) {
    const client = new this(t, server, name, env);
    await client.sees(name);
    return client;
  }

  constructor(t, { address }, name, env) {
    super(name);
    const [program, ...args] = [...new.target.command, address, "--headless", "--name", name];
    this.program = new Program(t, program, args, {
      env,
      onOutput: (text) => this.#read(text),
    });
  }

  write(line) {
    this.program.child.stdin.write(line);
    this.program.child.stdin.write("\n");
  }

  walkTo({ x, y }) {
    this.write(`set-dst|${JSON.stringify({ X: x, Y: y })}`);
  }

  say(text) {
    this.write(`say|${JSON.stringify(text)}`);
  }

  leave() {
    this.program.child.stdin.end();
    return this.program.exit();
  }

  characters() {
    return new Map([...this.entities.values()].map((entity) => [entity.fields.name, entity]));
  }

  botTicks() {
    return [...this.entities.values()]
      .filter(({ fields }) => isBot(fields.name))
      .map((bot) => bot.tick);
  }

  heard() {
    return this.all("message").map(({ data }) => data);
  }

  all(type) {
    return this.events.filter(({ event }) => event === type);
  }

  prints(type) {
    return until(`${this.name} to print ${type}`, () => this.all(type)[0]);
  }

  #read(text) {
    const lines = (this.#partialLine + text).split("\n");
    this.#partialLine = lines.pop();
    for (const line of lines) {
      const event = { ...JSON.parse(line), at: performance.now() };
      this.events.push(event);
      if (event.event === "enter" || event.event === "update") this.entities.set(event.id, event);
      if (event.event === "leave") this.entities.delete(event.id);
    }
  }
}
