import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeBlocks, publicFunctions } from "../support/docs.js";
import { serve } from "../support/play.js";
import { CHECKOUT, read, run, scratch, shell } from "../support/shell.js";

const STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"];
const LINUX_ONLY =
  /^(epoll_|eventfd|timerfd_|signalfd|inotify_|io_uring|memfd_|(send|recv)mmsg|getrandom|prctl|syscall|sched_[gs]etaffinity)/;

async function symbols(library, which) {
  const listing = await run("nm", ["--dynamic", which, "--just-symbols", library]);
  return listing.trim().split("\n");
}

export async function checkLibraries(t, release) {
  const include = join(release.prefix, "include");
  const library = (name) => join(release.lib, `libfreshet-${name}.so`);
  const declaredIn = (header) => publicFunctions(read(include, "freshet", header));

  for (const [name, header] of Object.entries({ server: "game.h", client: "client.h" })) {
    await t.test(`libfreshet-${name} has a soname, and exports just its header`, async () => {
      const dynamic = await run("readelf", ["--dynamic", library(name)]);
      assert.match(dynamic, new RegExp(`soname: \\[libfreshet-${name}\\.so\\.0\\.\\d+]`));
      assert.doesNotMatch(dynamic, /SDL|websockets|RUNPATH|RPATH/);
      const isHook = (symbol) => name === "server" && symbol.startsWith("freshet_enet_");
      const exported = await symbols(library(name), "--defined-only");
      assert.deepEqual(
        exported.filter((symbol) => !isHook(symbol)).sort(),
        [...declaredIn(header), ...declaredIn("value.h")].sort(),
      );
    });
  }

  await t.test("the client library calls nothing that only Linux has", async () => {
    for (const symbol of await symbols(library("client"), "--undefined-only")) {
      assert.doesNotMatch(symbol, LINUX_ONLY);
    }
  });

  await t.test("each header compiles alone, as C and as C++", async () => {
    const languages = [
      ["cc", "-xc", "-std=c11"],
      ["c++", "-xc++", "-std=c++11"],
      ["c++", "-xc++", "-std=c++20"],
    ];
    const headers = readdirSync(join(include, "freshet")).map((h) => join(include, "freshet", h));
    for (const [compiler, ...flags] of languages) {
      await run(compiler, [...flags, ...STRICT, "-fsyntax-only", "-I", include, ...headers]);
    }
  });

  await t.test("the references' C examples compile", async (t) => {
    const file = join(scratch(t), "examples.c");
    for (const page of ["game-api.md", "client-api.md", "testing.md"]) {
      writeFileSync(file, codeBlocks(page, "c").join("\n"));
      await run("cc", [...STRICT, "-Wno-unused", "-fsyntax-only", "-I", include, file]);
    }
  });

  await t.test("one C++ program links both libraries, and plays its own game", async (t) => {
    const server = await serve(t, release.bin("freshet-server"));
    await server.stop(); // Which leaves a free port.
    const env = { ...release.env, FILE: join(CHECKOUT, "tests/packaging/fixtures/both.cpp") };
    const output = await shell(
      `flags=$(pkg-config --cflags --libs freshet-server freshet-client)
       c++ ${STRICT.join(" ")} -pthread "$FILE" $flags
       exec ./a.out --listen ${server.address}`,
      { cwd: scratch(t), env },
    );
    assert.equal(output, "bob sees a blob\n");
  });

  await t.test("LuaJIT plays through its FFI", async (t) => {
    const server = await serve(t, release.bin("freshet-server"));
    const output = await run("luajit", ["walk.lua", server.address], {
      cwd: join(release.prefix, "share/doc/freshet/examples/luajit"),
      env: { ...release.env, FRESHET_INCLUDE: include },
    });
    for (const line of ["welcome, lua", "sees lua", "hears hello"]) assert(output.includes(line));
  });
}
