import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Admin } from "./support/admin.js";
import { scratchFolder } from "./support/folder.js";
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

test("a misspelt variable is refused by name", async (t) => {
  for (const [program, name, ...args] of [
    ["server", "FRESHET_SERVER_MAX_CLIENT"],
    ["server", "FRESHET_SERVER_ADMIN_PORT"],
    ["server", "\ufeffFRESHET_SERVER_DATA"],
    ["server", "\ufeffFRESHET_DATA"],
    ["server", "FRESHET_REQUIRE_TOKENS"],
    ["server", "FRESHET_DAAT"],
    ["server", "FRESHET_SEVER_DATA"],
    ["gateway", "FRESHET_GATEWAY_LISTN"],
    ["client", "FRESHET_CLIENT_NAM"],
    ["bench", "FRESHET_BENCH_COUMT", "bots"],
  ]) {
    // The wrong level stops a program that overlooks the name.
    const env = { [name]: "5", FRESHET_LOG_LEVEL: "none" };
    const run = new Program(t, `freshet-${program}`, args, { env });
    await run.failsWith(2, new RegExp(`unknown variable '${name.replace("\ufeff", "")}'`));
  }
});

test("what a container's links inject, and another program's flag, are no mistake", async (t) => {
  const injected = {
    PORT: "udp://127.0.0.7:48888",
    PORT_48888_UDP: "udp://127.0.0.7:48888",
    PORT_48888_UDP_ADDR: "127.0.0.7",
    SERVICE_HOST: "127.0.0.7",
    SERVICE_PORT: "48888",
    SERVICE_PORT_GAME: "48888",
    ADMIN_PORT: "tcp://127.0.0.8:48890",
    ADMIN_SERVICE_HOST: "127.0.0.8",
    NAME: "/game/freshet-server",
    ENV_LANG: "C",
  };
  const env = { FRESHET_LISTEN: ":0", FRESHET_GATEWAY_SECRET: "a secret that both programs have" };
  for (const [name, value] of Object.entries(injected)) {
    Object.assign(env, { [`FRESHET_SERVER_${name}`]: value, [`FRESHET_GATEWAY_${name}`]: value });
  }
  const { address } = await server(t, { ...env, FRESHET_SERVER_CA: "system" }).listening();
  await new Program(t, "freshet-gateway", ["--server", address], { env }).listening();
});

test("no program takes another's variable for a misspelling of its own", async (t) => {
  const commands = [
    ["server"],
    ["arena"],
    ["gateway"],
    ["client"],
    ["bench", "run"],
    ["bench", "link"],
  ];
  const start = ([name, ...args], flag, env) =>
    new Program(t, `freshet-${name}`, [...args, flag], { env });
  const variables = await Promise.all(
    commands.map(async (command) => {
      const help = start(command, "--help");
      await help.exit();
      return help.stdout.match(/(?<=^ {2}--)\S+/gm).map((flag) => flag.replaceAll("-", "_"));
    }),
  );
  const env = Object.fromEntries(
    variables.flat().map((name) => [`FRESHET_${name.toUpperCase()}`, ""]),
  );
  for (const command of commands) {
    await start(command, "--log-level=none", env).failsWith(2, /--log-level takes|is required/);
  }
});

test("a value loses the carriage return of a file from Windows", async (t) => {
  const folder = scratchFolder(t);
  const env = { FRESHET_LISTEN: ":0\r", FRESHET_SEED: "\r", XDG_STATE_HOME: `${folder}/state\r` };
  await server(t, { ...env, FRESHET_DATA: `${folder}/data\r` }).listening();
  assert.deepEqual(readdirSync(folder).sort(), ["data", "state"]);

  mkdirSync(`${folder}/old\r`);
  await server(t, { ...env, FRESHET_DATA: `${folder}/old\r` }).failsWith(
    1,
    /carriage return; rename/,
  );
  const spaced = server(t, { ...env, FRESHET_DATA: `${folder}/data \r` });
  await spaced.failsWith(2, /FRESHET_DATA ends in a space/);
});

test("a secret comes from a file or the environment, and ps never shows it", async (t) => {
  const token = "the-operator's-own-token";
  const file = join(scratchFolder(t), "token");
  writeFileSync(file, `\ufeff${token}\r\n\r\n`);
  for (const [env, ...flags] of [
    [{}, "--admin-token", token],
    [{}, `--admin-token=${token}`],
    [{ FRESHET_ADMIN_TOKEN: "the flag wins over this one" }, "--admin-token-file", file],
    [{ FRESHET_ADMIN_TOKEN: "the file wins over this one", FRESHET_SERVER_ADMIN_TOKEN_FILE: file }],
  ]) {
    const program = server(t, env, "--listen", ":0", "--admin", ":0", ...flags);
    const admin = new Admin(Number((await program.says(/admin on http:.*:(\d+)/))[1]));
    const headers = { authorization: `Bearer ${token}` };
    assert.equal((await admin.request("GET", "/health", { headers })).status, 200);
    assert.equal((await admin.request("GET", "/health")).status, 401);
    assert.doesNotMatch(readFileSync(`/proc/${program.child.pid}/cmdline`, "utf8"), /operator/);
  }
  for (const [contents, cause] of [
    ["\n", /is empty/],
    [`${token}\n${token}`, /more than one line/],
    [Buffer.from(token, "utf16le"), /not UTF-8/],
  ]) {
    writeFileSync(file, contents);
    await server(t, {}, "--admin-token-file", file).failsWith(2, cause);
  }
});
