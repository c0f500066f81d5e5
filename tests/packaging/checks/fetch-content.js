import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { assertHooks, collectCoin, serve, serveGateway } from "../support/play.js";
import { read, run, scratch, shell, without } from "../support/shell.js";

export async function checkFetchContent(t, release, repository) {
  const cwd = scratch(t);
  const fetched = join(cwd, "build/_deps/freshet-build");
  const bare = await without(t, ["sdl2", "SDL2_ttf", "libwebsockets", "libuv", "criterion"]);
  cpSync(join(repository, "examples/starter"), cwd, { recursive: true });

  await t.test("a server-only build asks for no optional library", async (t) => {
    const off = ["GATEWAY", "WINDOW", "BENCH"].map((part) => `-DFRESHET_${part}=OFF`);
    await run("cmake", ["-S", repository, "-B", scratch(t), "-G", "Ninja", ...off], { env: bare });
  });

  await t.test("the starter fetches Freshet, builds only the library, and is played", async (t) => {
    await shell(
      `cmake -B build -G Ninja -DFRESHET_REPOSITORY="$URL" -DFRESHET_GATEWAY=OFF \
         -DCMAKE_DISABLE_FIND_PACKAGE_freshet=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
       nice cmake --build build`,
      { cwd, env: { ...bare, URL: pathToFileURL(repository).href } },
    );
    assert.deepEqual(readdirSync(join(fetched, "bin")), []);
    assert.equal(await run("find", [join(fetched, "native-client"), "-name", "*.o"]), "");
    const compiled = JSON.parse(read(cwd, "build/compile_commands.json"));
    for (const { command } of compiled) assert.doesNotMatch(command, /-Werror/);
    const game = compiled.find(({ file }) => file === join(cwd, "game.c"));
    assert.doesNotMatch(game.command, / -(W|D|f|std)/);

    const server = await serve(t, join(cwd, "build/coins"));
    await assertHooks(server, "on");
    await collectCoin(t, release, server);
  });

  await t.test("left to itself, the starter builds the gateway too", async (t) => {
    await shell("cmake -B build -U FRESHET_GATEWAY && nice cmake --build build", { cwd });
    const server = await serve(t, join(cwd, "build/coins"));
    const gateway = await serveGateway(t, join(fetched, "bin/freshet-gateway"), server);
    assert.equal((await fetch(`http://${gateway.address}/`)).status, 200);
  });
}
