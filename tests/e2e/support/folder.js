import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defer } from "./cleanup.js";

/** A new, empty folder that is removed when the test ends. */
export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "freshet-test-"));
  defer(t, () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
