import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { defer } from "./cleanup.js";
import { until } from "./wait.js";

export const BIN = resolve(
  process.env.FRESHET_BIN ?? fileURLToPath(new URL("../../../build/bin", import.meta.url)),
);

const SANITIZER_REPORT = /Sanitizer|runtime error:/;

// Any FRESHET_ variable may be a flag, and the developer's own must not reach a test.
const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("FRESHET_")),
);

// Nor may a test touch the developer's own keys and saves.
const HOME = mkdtempSync(resolve(tmpdir(), "freshet-home-"));
Object.assign(ENVIRONMENT, { XDG_DATA_HOME: HOME, XDG_STATE_HOME: HOME });
delete ENVIRONMENT.STATE_DIRECTORY;

/**
 * Each program has a state folder of its own, and one for the gateway's secret in common, as the
 * packaged services do. A test that names a home gets that instead.
 */
export function environmentFor(env = {}) {
  if ("XDG_STATE_HOME" in env || "HOME" in env) return { ...ENVIRONMENT, ...env };
  const folders = [mkdtempSync(join(HOME, "state-")), join(HOME, "freshet")];
  return { ...ENVIRONMENT, STATE_DIRECTORY: folders.join(":"), ...env };
}

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  rmSync(HOME, { recursive: true, force: true });
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

/** The path of a program that Debian installs, or that other systems have under another name. */
export function findProgram(name, otherName = name) {
  const folders = [...process.env.PATH.split(delimiter), "/usr/sbin"];
  const path = [name, otherName]
    .flatMap((each) => folders.map((folder) => join(folder, each)))
    .find((file) => existsSync(file));
  assert(path, `${name} is not on PATH`);
  return path;
}

/** For a program that cannot pick its own. */
export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/**
 * One of Freshet's programs. It is stopped when its test ends, and fails the test unless it then
 * exits with 0, or the test has itself looked at how it ended.
 */
export class Program {
  stdout = "";
  stderr = "";
  /** The exit code or the signal, once it has ended. */
  status = undefined;
  #name;
  #judged = false;

  constructor(t, name, args, { env, onOutput } = {}) {
    this.#name = [name, ...args].join(" ");
    this.child = spawn(resolve(BIN, name), args.map(String), { env: environmentFor(env) });
    running.add(this.child);
    this.child.stdout.setEncoding("utf8").on("data", onOutput ?? ((text) => (this.stdout += text)));
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    this.child.stdin.on("error", () => {}); // It may exit without reading.
    this.child.on("error", (error) => (this.stderr += error.message));
    this.child.on("close", (code, signal) => {
      running.delete(this.child);
      this.status = code ?? signal;
    });
    defer(t, () => this.#judged || this.stop());
  }

  /** Waits for the port, and sets `address` to HOST:PORT. */
  async listening() {
    [, this.address] = await until(`${this.#name} to listen`, () => {
      assert.equal(this.status, undefined, `${this.#name} ended: ${this.stderr}`);
      return this.stderr.match(/listening on (\S+:\d+)\s/);
    });
    return this;
  }

  /** Resolves with the match, once its log or its output has one. */
  says(pattern) {
    return until(`${this.#name} to say ${pattern}`, () => {
      const match = (this.stderr + this.stdout).match(pattern);
      assert(match || this.status === undefined, `${this.#name} ended: ${this.stderr}`);
      return match;
    });
  }

  /** Leaves its end to the caller, for a program that those started earlier need to the last. */
  outlast() {
    this.#judged = true;
  }

  /** Resolves with the status. */
  async exit() {
    this.#judged = true;
    try {
      await until(`${this.#name} to exit`, () => this.status !== undefined);
    } finally {
      this.child.kill("SIGKILL");
    }
    assert.doesNotMatch(this.stderr, SANITIZER_REPORT, `${this.#name}:\n${this.stderr}`);
    return this.status;
  }

  async stop(signal = "SIGTERM") {
    this.child.kill(signal);
    assert.equal(await this.exit(), 0, `${this.#name} did not end cleanly:\n${this.stderr}`);
  }

  async crash() {
    this.child.kill("SIGKILL");
    await this.exit();
  }

  /** Asserts that it exits with `status` and says why in one line. */
  async failsWith(status, cause) {
    assert.equal(await this.exit(), status, `${this.#name}:\n${this.stderr}`);
    assert.match(this.stderr, /^[^\n]+\n$/);
    assert.match(this.stderr, cause);
  }

  get residentKib() {
    return Number(
      readFileSync(`/proc/${this.child.pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1],
    );
  }
}
