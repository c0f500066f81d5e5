import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

const START_TIMEOUT_MS = 60_000;

/**
 * @typedef {object} Program
 * @property {number} pid
 * @property {() => void} resume Writes a line to it.
 * @property {(pattern: RegExp, timeoutMs?: number) => Promise<string>} says Gives the first group.
 */

/** The programs of one measurement. If one fails, `signal` aborts with its last words. */
export class Programs {
  #aborter = new AbortController();
  #folder = mkdtempSync(join(tmpdir(), "freshet-"));
  /** @type {(() => Promise<unknown>)[]} */
  #stoppers = [];

  /** @param {AbortSignal} interrupted */
  constructor(interrupted) {
    this.signal = this.#aborter.signal;
    interrupted.onabort = () => this.#aborter.abort(interrupted.reason);
  }

  /** @type {(command: string, ...args: (string | number)[]) => Program} */
  start(command, ...args) {
    this.signal.throwIfAborted();
    // These variables are flags of `capacity`, or would send the bots to another gateway.
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^FRESHET_(BENCH_|GATEWAY$)/.test(name)),
    );
    env.STATE_DIRECTORY = `${mkdtempSync(join(this.#folder, "state-"))}:${this.#folder}`;
    // With setpriv the child dies with us, however we end.
    const child = spawn("setpriv", ["--pdeathsig", "KILL", command, ...args.map(String)], { env });
    const fail = (/** @type {string} */ what) =>
      this.#aborter.abort(new Error(`${basename(command)} ${what}`));

    let log = "";
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding("utf8").on("data", (text) => {
        log += text;
        child.emit("logged");
      });
    child.stdin.on("error", () => {}); // The end of the program is reported below.
    child.on("error", (error) => fail(`needs util-linux's setpriv to start: ${error.message}`));
    child.on("close", (status, signal) => {
      if (signal) fail(`was killed by ${signal}`);
      else if (status) fail(`ended with status ${status}: ${log.trim().split("\n").at(-1)}`);
    });
    const closed = new Promise((resolve) => child.on("close", resolve));
    this.#stoppers.push(async () => child.kill("SIGKILL") && closed);

    return {
      pid: child.pid ?? 0,
      resume: () => child.stdin.write("\n"),
      says: async (pattern, timeoutMs = START_TIMEOUT_MS) => {
        const timer = setTimeout(() => fail(`never said ${pattern}`), timeoutMs).unref();
        while (!pattern.test(log)) await once(child, "logged", { signal: this.signal });
        clearTimeout(timer);
        return log.match(pattern)?.[1] ?? "";
      },
    };
  }

  async stop() {
    await Promise.all(this.#stoppers.map((stop) => stop()));
    rmSync(this.#folder, { recursive: true });
  }
}
