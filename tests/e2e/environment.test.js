import assert from "node:assert/strict";
import { test } from "node:test";
import { Program } from "./support/program.js";

const server = (t, env, ...flags) => new Program(t, "freshet-server", flags, { env });

test("a flag comes from the command line, the program's variable, then the shared one", async (t) => {
  const shared = { FRESHET_LISTEN: "127.0.0.2:0", FRESHET_GATEWAY_LISTEN: "wrong:wrong" };
  const own = { ...shared, FRESHET_SERVER_LISTEN: "127.0.0.3:0" };
  const servers = [
    server(t, { ...shared, FRESHET_SERVER_LISTEN: "" }),
    server(t, own),
    server(t, { ...own, FRESHET_SEED: "unused" }, "--listen", "127.0.0.1:0", "--seed", 1),
  ];
  for (const program of servers) await program.listening();
  assert.deepEqual(
    servers.map(({ address }) => address.split(":")[0]),
    ["127.0.0.2", "127.0.0.3", "127.0.0.1"],
  );
});

test("a wrong value names its variable", async (t) => {
  await server(t, { FRESHET_MAX_CLIENTS: "many" }).failsWith(2, /'many'.*FRESHET_MAX_CLIENTS/);
  await server(t, { FRESHET_SERVER_SEND_RATE: "7" }).failsWith(2, /FRESHET_SERVER_SEND_RATE/);
  const client = new Program(t, "freshet-client", [], { env: { FRESHET_HEADLESS: "maybe" } });
  await client.failsWith(2, /1 or 0.*FRESHET_HEADLESS/);
});

test("the log escapes what could forge a line or drive a terminal", async (t) => {
  const program = server(t, { FRESHET_SEED: "é\n\x1b\u009b\u202e\u2028" });
  await program.failsWith(2, /'é\\x0a\\x1b\\u\{009b\}\\u\{202e\}\\u\{2028\}'/);
});
