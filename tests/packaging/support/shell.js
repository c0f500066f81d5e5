import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defer } from "../../e2e/support/cleanup.js";
import { environmentFor } from "../../e2e/support/program.js";

export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url));

const TIMEOUT_MS = 600_000;

export const read = (...path) => readFileSync(join(...path), "utf8");

/** Resolves with what it printed on stdout, and rejects with all its output unless it succeeds. */
export function run(command, args, { cwd, env } = {}) {
  const options = { cwd, env: environmentFor(env), timeout: TIMEOUT_MS };
  return new Promise((resolve, reject) => {
    execFile(command, args, options, (error, stdout) => {
      if (error) reject(new Error(`${error.message}\n${stdout}`));
      else resolve(stdout);
    });
  });
}

export const shell = (script, options) => run("sh", ["-ec", script], options);

/** An empty folder outside the checkout, which goes when the test ends. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-"));
  defer(t, () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An environment in which pkg-config knows of none of these libraries. */
export async function without(t, libraries) {
  const env = { PKG_CONFIG_LIBDIR: scratch(t) };
  await shell(
    `for folder in $(PKG_CONFIG_LIBDIR= pkg-config --variable pc_path pkg-config | tr : ' '); do
       [ ! -d "$folder" ] || cp -RL "$folder/." "$PKG_CONFIG_LIBDIR"
     done
     cd "$PKG_CONFIG_LIBDIR"
     rm ${libraries.map((name) => `${name}.pc`).join(" ")}`,
    { env },
  );
  return env;
}
