import { join } from "node:path";
import { BIN, Program } from "../e2e/support/program.js";
import { CHECKOUT, run, scratch } from "../packaging/support/shell.js";

export const INCLUDES = ["protocol", "native-client", "server"].map((part) =>
  join(`-I${CHECKOUT}`, part, "include"),
);

/** Compiles mirror.c and starts it. */
export async function startMirror(t) {
  const [program, lib] = [join(scratch(t), "mirror"), join(BIN, "../lib")];
  const link = [`-L${lib}`, `-Wl,-rpath,${lib}`, "-lfreshet-server"];
  await run("cc", [join(CHECKOUT, "tests/engines/mirror.c"), ...INCLUDES, ...link, "-o", program]);
  // With an hour's grace, a player who is gone has left, and has not timed out.
  return new Program(t, program, ["--listen", "127.0.0.1:0", "--grace", 3600]).listening();
}
