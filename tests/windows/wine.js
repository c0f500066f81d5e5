import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Headless } from "../e2e/support/headless.js";
import { findProgram, Program } from "../e2e/support/program.js";
import { CHECKOUT, run } from "../packaging/support/shell.js";

export const BUILD = join(CHECKOUT, "build/windows");
const CLIENT = join(BUILD, "bin/freshet-client.exe");
const USER = "Zoë 山田";

/** How Windows names a file of this machine. */
export const windowsPath = (path) => `Z:${path.replaceAll("/", "\\")}`;

/** A new Windows, whose one user has a name that no code page holds. */
export class Wine {
  prefix = mkdtempSync(join(tmpdir(), "freshet-wine-"));
  storage = join(this.prefix, "drive_c/users", USER, "AppData/Roaming/freshet");
  env = {
    WINEPREFIX: this.prefix,
    WINEPATH: windowsPath(join(BUILD, "bin")),
    WINEDEBUG: "-all",
    // Or Wine would offer to download Mono and Gecko, and add to the developer's menus.
    WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
    DISPLAY: "",
    LC_ALL: "C.UTF-8",
    USER,
  };

  /** What outlives a first program would inherit its pipes, so that starts apart, and stays. */
  async boot() {
    const script =
      "{ wineserver --persistent && wine wineboot --init; } </dev/null >/dev/null 2>&1";
    await run("sh", ["-c", script], { env: this.env });
  }

  async stop() {
    await run("sh", ["-c", "wineserver --kill; wineserver --wait"], { env: this.env });
    rmSync(this.prefix, { recursive: true, force: true });
  }

  /** Resolves with the output of a program that succeeds. */
  async run(program, args, cwd) {
    const output = await run("wine", [program, ...args], { env: this.env, cwd });
    return output.replaceAll("\r\n", "\n");
  }

  /** A client that logs in and leaves. */
  visit(t, address, flags = [], env = {}) {
    const args = [CLIENT, address, "--headless", ...flags];
    const client = new Program(t, findProgram("wine"), args, { env: { ...this.env, ...env } });
    client.child.stdin.end();
    return client;
  }
}

export class WindowsHeadless extends Headless {
  static command = [findProgram("wine"), CLIENT];
}
