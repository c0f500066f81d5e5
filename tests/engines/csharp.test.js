// The C# binding, on .NET and on Mono, from the packages that ./dev csharp has made.

import assert from "node:assert/strict";
import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { defer } from "../e2e/support/cleanup.js";
import { Headless } from "../e2e/support/headless.js";
import { findProgram } from "../e2e/support/program.js";
import { startServer } from "../e2e/support/stack.js";
import { playWithBrowser } from "../e2e/support/together.js";
import { codeBlocks } from "../packaging/support/docs.js";
import { CHECKOUT, read, run, scratch, shell } from "../packaging/support/shell.js";
import { Wine, windowsPath } from "../windows/wine.js";
import { INCLUDES, startMirror } from "./mirror.js";

const BUILD = join(CHECKOUT, "build");
const UNITY = join(BUILD, "csharp/org.freshet.client");
const PLUGINS = join(UNITY, "Runtime/Plugins/x86_64");
const CHECKS = join(BUILD, "csharp/artifacts/bin/Checks/release/Checks.dll");
const ENV = { LD_LIBRARY_PATH: PLUGINS, LC_ALL: "C.UTF-8" };

const snake = (name) => name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();

const CALM_CHECKS = ["values", "options", "frames", "forgotten"];
const ALL_CHECKS = [...CALM_CHECKS, "mistakes", "exceptions"];

async function runChecks(t, command, env, checks = ALL_CHECKS) {
  const { address } = await startMirror(t);
  for (const check of checks) {
    await t.test(check, async (t) => {
      const options = { cwd: scratch(t), env: { ...ENV, ...env } };
      const output = await run("timeout", ["90", ...command, check, address], options);
      assert.equal(output.trim(), "passed");
    });
  }
}

test("every struct and constant is as the C compilers have it", async (t) => {
  const lines = (await run("dotnet", [CHECKS, "layout"])).trim().split("\n");
  const claims = lines.map((line) => {
    const [what, name, member, number] = line.split(" ");
    const isUnion = name === "RawValueAs";
    const type = isUnion ? "__typeof__(((FreshetValue *)0)->as)" : name.replace("Raw", "Freshet");
    const prefix = name === "FreshetEventType" ? "FRESHET_EVENT_" : "FRESHET_";
    const inC = {
      constant: prefix + snake(member).toUpperCase(),
      size: `sizeof(${type})`,
      offset: `offsetof(${type}, ${snake(member)})`,
    };
    return `_Static_assert(${inC[what]} == ${number}, "${line}");`;
  });
  assert(lines.includes("offset RawValue as 16") && lines.includes("size FreshetPoint - 24"));
  const file = join(scratch(t), "layout.c");
  writeFileSync(file, ["#include <freshet/client.h>", ...claims].join("\n"));
  for (const compiler of ["cc", "x86_64-w64-mingw32-gcc"]) {
    await run(compiler, [...INCLUDES, "-fsyntax-only", file]);
  }
});

test("the binding wraps all that the client's header has", () => {
  const generated = read(BUILD, "csharp/Native.g.cs");
  const folder = join(CHECKOUT, "engines/csharp/src");
  const source = readdirSync(folder).map((name) => read(folder, name));
  const used = new Set(source.join("").match(/(?<=Native\.|raw\.|raw->)\w+|\w+(?= = )/g));
  const structs = generated.match(/struct Raw(ClientOptions|Event|EntityState|Body)\n.*?^\}/gms);
  const wanted = [
    ...generated.match(/freshet_(client|body)_\w+(?=\()/g),
    ...structs.join("").match(/(?<=@)\w+/g),
  ];
  assert.equal(structs.length, 4);
  // C# has other ways to the three functions, and the stepper is the library's own.
  assert.deepEqual(wanted.filter((name) => !used.has(name)).sort(), [
    "freshet_client_call_json",
    "freshet_client_field",
    "freshet_client_hold_json",
    "stepper",
  ]);
});

test("on .NET", (t) => runChecks(t, ["dotnet", CHECKS]));

test("on .NET for Windows, under Wine", async (t) => {
  const wine = new Wine();
  defer(t, () => wine.stop());
  await wine.boot();
  const dotnet = join(BUILD, "tools/dotnet-windows/dotnet/dotnet.exe");
  // Wine cannot load an assembly without its own mscoree.
  const env = { ...wine.env, WINEDLLOVERRIDES: "mshtml,winemenubuilder.exe=" };
  // Under Wine 8, .NET 8 hangs or crashes after catching exceptions, even with no Freshet loaded.
  await runChecks(t, ["wine", dotnet, windowsPath(CHECKS)], env, CALM_CHECKS);
});

test("on Mono, compiled ahead of time and with no JIT, from the Unity package", async (t) => {
  const cwd = scratch(t);
  cpSync(CHECKS, join(cwd, "Checks.dll"));
  cpSync(join(UNITY, "Runtime/Freshet.dll"), join(cwd, "Freshet.dll"));
  const env = { MONO_PATH: `${cwd}:${join(BUILD, "tools/mono-aot")}` };
  await shell("mono --aot=full Freshet.dll Checks.dll", { cwd, env });
  await runChecks(t, ["mono", "--full-aot", join(cwd, "Checks.dll")], env);
});

test("it plays with a browser", (t) => {
  class CSharp extends Headless {
    static command = [findProgram("dotnet"), CHECKS];
  }
  return playWithBrowser(t, CSharp, ENV);
});

test("the manual's project builds from the NuGet package, and walks", async (t) => {
  const [server, folder] = [await startServer(t, "--spawn", "2000,2000"), scratch(t)];
  const options = { cwd: folder, env: { FRESHET: CHECKOUT, NUGET_PACKAGES: scratch(t) } };
  const steps = codeBlocks("csharp.md", "sh").find((block) => block.includes("dotnet new"));
  await shell(steps, options);
  const [program, behaviour] = codeBlocks("csharp.md", "csharp");
  const cwd = join(folder, "walker");
  writeFileSync(join(cwd, "Program.cs"), program);
  // Unity is not here. This only shows that the script uses the binding rightly.
  writeFileSync(join(cwd, "Behaviour.cs"), behaviour);
  cpSync(join(CHECKOUT, "tests/engines/unity-stand-in.cs"), join(cwd, "Unity.cs"));
  const output = await shell(`dotnet run -- ${server.address}`, { ...options, cwd });
  assert.match(output, /^20\d\d, 2000\n(.*\n)*2100, 2000\n$/m);
  const forWindows = join(cwd, "bin/Debug/net8.0/runtimes/win-x64/native");
  assert.deepEqual(readdirSync(forWindows), ["freshet-client.dll"]);
});

test("the Unity package has this version, both libraries and their licences", () => {
  const versionIn = (...path) => JSON.parse(read(...path, "package.json")).version;
  assert.equal(versionIn(UNITY), versionIn(CHECKOUT, "gateway/web/lib"));
  assert.deepEqual(readdirSync(PLUGINS).sort(), ["freshet-client.dll", "libfreshet-client.so"]);
  assert.match(read(UNITY, "Third Party Notices.md"), /Lee Salzman/);
});
