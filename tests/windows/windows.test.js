// The Windows client and its DLL, under Wine, against this machine's server. See ./dev windows.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { scratchFolder } from "../e2e/support/folder.js";
import { Program } from "../e2e/support/program.js";
import { startServer } from "../e2e/support/stack.js";
import { playWithBrowser, startCable } from "../e2e/support/together.js";
import { fingerprints, issue, makePair } from "../e2e/support/trust.js";
import { codeBlocks, publicFunctions } from "../packaging/support/docs.js";
import { CHECKOUT, read, run, shell } from "../packaging/support/shell.js";
import { BUILD, WindowsHeadless, Wine, windowsPath } from "./wine.js";

// Wine has the C library read this as 127.0.0.1, without a name server. To Freshet it is a name.
const NAME = "127.1";
const HEADERS = ["protocol/include/freshet/value.h", "native-client/include/freshet/client.h"];
const INCLUDES = ["protocol", "native-client", "server"].map((part) =>
  join(`-I${CHECKOUT}`, part, "include"),
);
const SYSTEM_DLLS =
  /^(advapi32|bcrypt|crypt32|kernel32|msvcrt|shell32|shlwapi|user32|winmm|ws2_32)$/i;

process.umask(0o022); // So that only the client keeps others from reading its files.
const wine = new Wine();
before(() => wine.boot());
after(() => wine.stop());

const byName = (server) => `${NAME}:${server.address.split(":")[1]}`;
const fixture = (name) => join(BUILD, `tests/windows/${name}.exe`);

async function plays(t, ...visit) {
  const client = wine.visit(t, ...visit);
  assert.equal(await client.exit(), 0, client.stderr);
  return JSON.parse(client.stdout.split("\n")[0]);
}

test("the DLL exports just its headers, and both files need only Windows", async () => {
  const describe = (file) =>
    shell(`x86_64-w64-mingw32-objdump -p ${file} | sed '/^The Function Table/q'`, {
      cwd: join(BUILD, "bin"),
    });
  const [dll, exe] = await Promise.all(["freshet-client.dll", "freshet-client.exe"].map(describe));
  const exported = dll.match(/Name Pointer\] Table\n(.*?)\n\n/s)[1].match(/\S+$/gm);
  const declared = HEADERS.flatMap((header) => publicFunctions(read(CHECKOUT, header)));
  assert.deepEqual(exported.sort(), declared.sort());
  for (const file of [dll, exe]) {
    for (const name of file.match(/(?<=DLL Name: ).*(?=\.dll)/g)) assert.match(name, SYSTEM_DLLS);
  }
});

test("the headers are standard C and C++ for a compiler that says it is MSVC", async (t) => {
  const file = join(scratchFolder(t), "both.c");
  writeFileSync(file, "#include <freshet/client.h>\n#include <freshet/game.h>\n");
  const msvc = ["--target=x86_64-pc-windows-msvc", "-ffreestanding", ...INCLUDES];
  const strict = ["-Wall", "-Wextra", "-pedantic-errors", "-Werror", "-fsyntax-only"];
  await run("clang", [...msvc, ...strict, "-std=c11", file]);
  await run("clang", [...msvc, ...strict, "-xc++", "-std=c++14", file]);
  // Clang takes GCC's words in any mode, and MSVC does not. Macros are looked at too.
  const parts = (await run("clang", [...msvc, "-E", "-dD", file])).split(/^(?=# \d+ ")/m);
  const ours = parts.filter((part) => /^.*include\/freshet\//.test(part)).join("");
  assert.match(ours, /freshet_client_poll/);
  assert.doesNotMatch(ours, /\b__(?!VA_ARGS__)\w+|\btypeof\b|#pragma GCC|\(\{/);
});

test("it plays with a browser", (t) => playWithBrowser(t, WindowsHeadless, wine.env));

test("the secret is in the user's own folder, for them alone, and claims the name", async (t) => {
  const server = await startServer(t);
  const name = "Łukasz 李";
  assert.equal((await plays(t, server.address, ["--name", name])).name, name);
  assert.equal((await plays(t, server.address, [], { FRESHET_NAME: name })).name, name);
  const secret = join(wine.storage, "secret");
  assert.match(read(secret), /^[0-9a-f]{64}\n$/);
  // Wine shows the user's own rights as those of owner and group, and Everyone's as the others'.
  assert.equal(statSync(secret).mode & 0o007, 0);
  assert.notEqual(statSync(join(wine.prefix, "drive_c/windows/win.ini")).mode & 0o007, 0);

  rmSync(secret);
  await wine.visit(t, server.address, ["--name", name]).failsWith(1, /name/);
});

test("clients that start together agree on one secret, and leave no draft", async (t) => {
  const server = await startServer(t);
  rmSync(wine.storage, { recursive: true, force: true });
  const all = () =>
    Promise.all(["a", "b", "c", "d"].map((name) => plays(t, byName(server), ["--name", name])));
  await all();
  await all();
  assert.deepEqual(readdirSync(wine.storage).sort(), ["known_keys", "secret", "servers"]);
});

test("a key is pinned on first use, and a changed one is refused", async (t) => {
  const server = await startServer(t);
  const [key] = await fingerprints(server, 1);
  await plays(t, byName(server));
  const pin = join(wine.storage, "servers", byName(server).replace(":", "_"));
  assert.equal(read(pin), `${key}\n`);
  await server.stop();

  const impostor = new Program(t, "freshet-server", ["--listen", server.address]);
  const [otherKey] = await fingerprints(await impostor.listening(), 1);
  await wine.visit(t, byName(server)).failsWith(1, /has changed.*delete C:\\users\\Zoë 山田\\/);
  await wine.visit(t, byName(server), ["--fingerprint", key]).failsWith(1, /not the expected/);
  await plays(t, byName(server), ["--fingerprint", otherKey]);
  rmSync(pin);
  await plays(t, byName(server));
});

test("a folder that 0.1.0 wrote on Linux opens", async (t) => {
  const stored = join(CHECKOUT, "tests/vectors/trust-0.1.0/client/freshet");
  rmSync(wine.storage, { recursive: true, force: true });
  cpSync(stored, wine.storage, { recursive: true });
  await plays(t, (await startServer(t)).address);
  assert.equal(read(wine.storage, "secret"), read(stored, "secret"));
  for (const pin of readdirSync(join(stored, "servers"))) {
    const line = `${read(stored, "servers", pin).trim()} pinned ${pin.replace("_", ":")}`;
    assert(read(wine.storage, "known_keys").includes(line), line);
  }
});

test("CAs come from a file, or from the store of Windows", async (t) => {
  const folder = scratchFolder(t);
  const authority = makePair(folder, "ca");
  const serve = (name, altName, address = "127.0.0.1:0") => {
    const { cert, key } = issue(folder, name, authority, altName);
    const flags = ["--listen", address, "--cert", cert, "--key", key];
    return new Program(t, "freshet-server", flags).listening();
  };
  const server = await serve("first", `DNS:${NAME}`);
  const address = byName(server);
  const copy = join(folder, "証明書 é.pem");
  cpSync(authority.cert, copy);
  await plays(t, address, ["--ca", windowsPath(copy)]);
  await wine.visit(t, address, ["--ca", "system"]).failsWith(1, /is not trusted/);
  await plays(t, address);

  await shell("openssl x509 -in ca.crt -outform der -out ca.der", { cwd: folder });
  await wine.run(fixture("trust_ca"), ["ca.der"], folder);
  await plays(t, address, ["--ca", "system"]);
  await wine.visit(t, server.address, ["--ca", "system"]).failsWith(1, /mismatch/);

  await server.stop();
  const [renewedKey] = await fingerprints(await serve("next", `DNS:${NAME}`, server.address), 1);
  await plays(t, address);
  assert.equal(read(wine.storage, "servers", address.replace(":", "_")), `${renewedKey}\n`);
});

test("it is encrypted unless told otherwise", async (t) => {
  const server = await startServer(t);
  const cable = await startCable(t, server);
  for (const [name, flags] of Object.entries({ sealed: [], readable: ["--plaintext"] })) {
    await plays(t, cable.address, ["--name", name, ...flags]);
  }
  assert(cable.carried.some((bytes) => bytes.includes("readable")));
  assert(!cable.carried.some((bytes) => bytes.includes("sealed")));
});

test("it takes lines that end in CRLF from a file, and names a bad one", async (t) => {
  const [server, cwd] = [await startServer(t), scratchFolder(t)];
  const lines = Array.from({ length: 400 }, (_, i) => `input|{"X": ${i % 2}}`);
  writeFileSync(
    join(cwd, "lines"),
    `\uFEFF${[...lines, "nonsense", 'say|"à\\u001a"'].join("\r\n")}`,
  );
  const output = await shell(`wine freshet-client.exe ${server.address} --headless <lines`, {
    cwd,
    env: wine.env,
  });
  assert.doesNotMatch(output, /\r/);
  const events = output.trim().split("\n").map(JSON.parse);
  assert.deepEqual(
    events.filter(({ event }) => event === "error").map(({ line }) => line),
    [401],
  );
});

test("Ctrl+C makes it leave", async (t) => {
  const client = await WindowsHeadless.join(t, await startServer(t), "bob", wine.env);
  await client.program.stop("SIGINT");
});

test("a wrong flag or address gives one clear line", async (t) => {
  await wine.visit(t, ":1", ["--größe"]).failsWith(2, /unknown flag '--größe'/);
  await wine.visit(t, ":1", ["--ca", "C:\\nö.pem"]).failsWith(1, /C:\\nö.pem: No such file/);
});

test("the DLL works under a decimal comma, in a long folder beyond ASCII", async (t) => {
  const [server, cwd] = [await startServer(t, "--spawn", "2000,2000"), scratchFolder(t)];
  assert.equal(await wine.run(fixture("engine"), [server.address], cwd), "[2010.5,1990.25]\n");
  const secret = readdirSync(cwd, { recursive: true }).find((path) => path.endsWith("/secret"));
  assert.match(secret, /^Spielstände\/\d{160}\/保存 🌊\/\d{120}\/secret$/u);
  assert.equal(readFileSync(join(cwd, secret)).length, 65);
});

test("the manual's program builds as it says, and walks", async (t) => {
  const [server, cwd] = [await startServer(t, "--spawn", "2000,2000"), scratchFolder(t)];
  writeFileSync(join(cwd, "walk.c"), codeBlocks("windows.md", "c")[0]);
  const commands = codeBlocks("windows.md", "sh").find((block) => block.includes("walk.c"));
  await shell(commands, { cwd, env: { FRESHET: CHECKOUT } });
  const output = await wine.run("walk.exe", [server.address], cwd);
  const places = output.trim().split("\n");
  assert(places.length > 2, output);
  assert.equal(places.at(-1), "2100, 2000");
});
