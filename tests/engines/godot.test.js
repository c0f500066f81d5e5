// The Godot addon and its demos, as ./dev godot has packed them.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { defer } from "../e2e/support/cleanup.js";
import { startDisplay } from "../e2e/support/display.js";
import { Headless } from "../e2e/support/headless.js";
import { Page, startChromium } from "../e2e/support/page.js";
import { BIN, Program } from "../e2e/support/program.js";
import { startGateway, startServer, startStack } from "../e2e/support/stack.js";
import { playWithBrowser, startCable } from "../e2e/support/together.js";
import { until } from "../e2e/support/wait.js";
import { codeBlocks } from "../packaging/support/docs.js";
import { CHECKOUT, read, run, scratch, shell } from "../packaging/support/shell.js";
import { Wine, windowsPath } from "../windows/wine.js";
import { startMirror } from "./mirror.js";

const { GODOT } = process.env;
const PACKED = join(CHECKOUT, "build/godot");
const ADDON = join(PACKED, "addons/freshet");
const SHOTS = process.env.FRESHET_SHOTS ?? PACKED;
const HEADLESS = ["--headless", "--max-fps", "60"];
/** Without a GPU, each frame takes a core. */
const WINDOWED = ["--audio-driver", "Dummy", "--max-fps", "15"];

const script = (name) => join(CHECKOUT, "tests/engines/godot", name);
const errorsIn = (log) => log.match(/^.*(ERROR|leaked).*$/gm) ?? [];

/** Godot also keeps settings and caches, which must not be the developer's own. */
function privateHome(t) {
  const home = scratch(t);
  return { XDG_DATA_HOME: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, LC_ALL: "C.UTF-8" };
}

/** Resolves with its `stdout` and `stderr`. */
async function runGodot(t, project, ...args) {
  const all = ["--no-header", ...HEADLESS, "--path", project, ...args];
  const godot = new Program(t, GODOT, all, { env: privateHome(t) });
  await until(`Godot to finish ${args}`, () => godot.status !== undefined, 120_000).catch((error) =>
    assert.fail(`${error.message}\n${godot.stderr}`),
  );
  assert.equal(await godot.exit(), 0, godot.stderr);
  return godot;
}

/** A kind of player that is the project, run by driver.gd. */
function playerOf(project, flags) {
  const driver = ["--script", script("driver.gd")];
  return class extends Headless {
    static command = [GODOT, "--quiet", ...flags, "--path", project, ...driver, "--"];

    constructor(t, ...rest) {
      super(t, ...rest);
      defer(t, async () => {
        assert.equal(await this.leave(), 0, this.program.stderr);
        assert.deepEqual(errorsIn(this.program.stderr), [], this.program.stderr);
      });
    }

    act(action, value = null) {
      this.write(`!${action}|${JSON.stringify(value)}`);
    }

    ask(action, value) {
      const count = this.all(action).length;
      this.act(action, value);
      return until(`Godot's ${action}`, () => this.all(action)[count]);
    }

    async showsAvatar(name) {
      const { covers_middle } = await this.ask("screenshot", join(SHOTS, `godot-${name}.png`));
      assert(covers_middle, "no spawned node is drawn in the middle of the window");
    }
  };
}

async function joinInWindow(t, demo, server, name) {
  const env = { ...privateHome(t), DISPLAY: await startDisplay(t, "960x540") };
  const player = new (playerOf(join(PACKED, demo), WINDOWED))(t, server, name, env);
  await until("Godot's first frames", () => player.characters().get(name), 120_000);
  return player;
}

test("the addon's calls, in typed GDScript", async (t) => {
  const { address } = await startMirror(t);
  for (const [, check] of read(script("checks.gd")).matchAll(/^func check_(\w+)/gm)) {
    await t.test(check, async (t) => {
      const args = ["--script", script("checks.gd"), "--", check, address];
      const { stdout, stderr } = await runGodot(t, join(PACKED, "nanommo"), ...args);
      assert.equal(stdout, "passed\n", stderr);
      if (check === "mistakes") assert.match(stderr, /ERROR: the value is nested too deeply/);
      else assert.deepEqual(errorsIn(stderr), [], stderr);
    });
  }
});

test("every event of the client's header is a signal, and every signal is in the manual", () => {
  const source = read(CHECKOUT, "engines/godot/src/poll.c");
  const header = read(CHECKOUT, "native-client/include/freshet/client.h");
  const eventsIn = (text) => new Set(text.match(/FRESHET_EVENT_[A-Z]+/g));
  assert.deepEqual(eventsIn(source), eventsIn(header));
  const signals = source.match(/(?<=emit\(client, ")\w+/g);
  assert(signals.includes("welcomed"));
  const manual = read(CHECKOUT, "docs/godot.md");
  for (const signal of signals) assert(manual.includes(`\`${signal}`), signal);
});

test("summit's step in GDScript plays the server's vectors", async (t) => {
  const path = join(CHECKOUT, "tests/vectors/summit.json");
  const args = ["--script", script("summit_vectors.gd"), "--", path];
  const { stdout } = await runGodot(t, join(PACKED, "summit"), ...args);
  const states = JSON.parse(read(path)).runs.flatMap(({ legs }) => legs.map(({ to }) => to));
  assert.deepEqual(JSON.parse(stdout), states);
});

test("nanommo, headless, plays with a browser", (t) =>
  playWithBrowser(t, playerOf(join(PACKED, "nanommo"), HEADLESS), privateHome(t)));

test("nanommo, in a window, is played with the mouse and the keys", async (t) => {
  const { server, gateway } = await startStack(t, "--spawn", "2000,2000");
  const page = await Page.join(t, await startChromium(t), gateway, "Paige");
  const godot = await joinInWindow(t, "nanommo", server, "Zoë");
  godot.act("click", { x: -120, y: 40 });
  await page.seesAt("Zoë", { x: 1880, y: 2040 });
  godot.act("down", "Down");
  await until("her to walk down", async () => (await page.sees("Zoë")).y > 2060);
  godot.act("up", "Down");
  await page.say("Hello from a browser");
  await godot.hears("Paige", "Hello from a browser");
  await godot.showsAvatar("nanommo");
});

test("summit, in a window, is predicted, plays with a browser, and resumes", async (t) => {
  const flags = ["--listen", "127.0.0.1:0", "--seed", 1, "--drain", 0];
  const server = await new Program(t, "freshet-summit", flags).listening();
  const gateway = await startGateway(t, server, "--web", resolve(BIN, "../share/freshet/summit"));
  const cable = await startCable(t, server);
  const godot = await joinInWindow(t, "summit", cable, "Ada");
  const drawSeldom = () => {
    globalThis.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 500);
  };
  const page = await Page.join(t, await startChromium(t), gateway, "Bo", { prepare: drawSeldom });
  await page.tab.evaluate(() => {
    globalThis.seen = { height: 0, balls: 0 };
    freshet.on("update", ({ entity: { fields, confirmed } }) => {
      if (fields.name === "Ada") seen.height = Math.max(seen.height, confirmed.position.z);
    });
    freshet.on("enter", ({ entity }) => (seen.balls += entity.kind.name === "ball"));
  });
  const own = () => godot.characters().get("Ada");
  const press = (key) => {
    godot.act("down", key);
    godot.act("up", key);
  };
  /** Resolves with whether every tick of it was predicted rightly. */
  async function jump() {
    await page.tab.evaluate("seen.height = 0");
    const before = await godot.ask("stats");
    press("Space");
    await until("her to leave the ground", () => own()?.z > 0);
    await until("the page to see that", () => page.tab.evaluate("seen.height > 0"));
    await until("her to land", () => own()?.z === 0);
    const after = await godot.ask("stats");
    const isChecked = after.predicted_ticks > before.predicted_ticks + 20;
    return isChecked && after.mispredicted_ticks === before.mispredicted_ticks;
  }

  await t.test("the browser's climber stands where the browser has it", async () => {
    const { x, y, z } = await page.sees("Bo");
    await godot.seesAt("Bo", { x, y });
    assert.deepEqual(godot.characters().get("Bo").node, [x, z, -y]);
  });

  // A busy machine makes some input late, and then the server rightly corrects the jump.
  await t.test("a jump is replayed exactly", () => until("an exact jump", jump, 90_000));

  await t.test("it resumes after a cut link", async () => {
    const { id } = own();
    cable.isCut = true;
    await until("it to notice", () => godot.all("reconnecting")[0], 40_000);
    cable.isCut = false;
    await godot.prints("reconnected");
    await until("an exact jump", jump, 90_000);
    assert.deepEqual([own().id, godot.all("reset")], [id, []]);
  });

  await t.test("the browser sees her throw and run", async () => {
    press("F");
    await until("a ball", () => page.tab.evaluate("seen.balls"));
    const from = await page.sees("Ada");
    godot.act("down", "Right");
    await until("her to run", async () => (await page.sees("Ada")).x > from.x + 1);
    godot.act("up", "Right");
    await godot.showsAvatar("summit");
  });
});

test("the manual's project is imported by the editor, and walks", async (t) => {
  const [server, project] = [await startServer(t, "--spawn", "2000,2000"), scratch(t)];
  cpSync(join(PACKED, "addons"), join(project, "addons"), { recursive: true });
  const files = {
    "project.godot": 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"',
    "character.tscn": '[gd_scene format=3]\n[node name="Character" type="Sprite2D"]',
    "main.gd": codeBlocks("godot.md", "gdscript").join("\n"),
    "main.tscn": `[gd_scene format=3]
      [ext_resource type="Script" path="res://main.gd" id="1"]
      [node name="Main" type="Node2D"]
      script = ExtResource("1")
      [node name="Client" type="FreshetClient" parent="."]
      address = "${server.address}"
      [node name="Spawner" type="FreshetSpawner2D" parent="."]
      [node name="Camera2D" type="Camera2D" parent="."]`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(project, name), `${text}\n`);
  // Godot crashes if it quits just after it has first found any extension (its issue 111048).
  const { stderr } = await runGodot(t, project, "--import", "--frame-delay", 800);
  assert.deepEqual(errorsIn(stderr), [], stderr);

  const witness = await Headless.join(t, server, "witness");
  const walker = await playerOf(project, HEADLESS).join(t, server, "walker", privateHome(t));
  walker.act("down", "Right");
  await until("its sprite to move", () => walker.characters().get("walker").x > 2020);
  walker.act("up", "Right");
  await until("the witness to see that", () => witness.characters().get("walker")?.x > 2010);
});

test("each library exports one function, and the one for Windows loads under Wine", async (t) => {
  const exported = await shell("nm -D --defined-only libfreshet-godot.so", { cwd: ADDON });
  assert.match(exported, /^\w+ T freshet_godot_start\n$/);
  const dump = await run("x86_64-w64-mingw32-objdump", ["-p", join(ADDON, "freshet-godot.dll")]);
  assert.deepEqual(dump.match(/(?<=^\t\[ +\d+\] )[a-z_]+$/gm), ["freshet_godot_start"]);
  const needed = dump.match(/(?<=DLL Name: ).*/g).sort();
  assert.deepEqual(needed, ["KERNEL32.dll", "freshet-client.dll", "msvcrt.dll"]);

  const wine = new Wine();
  defer(t, () => wine.stop());
  await wine.boot();
  // regsvr32 exits with 3 if it cannot load a library, and with 4 if that is no COM server.
  const env = { ...wine.env, WINEPATH: "", DLL: windowsPath(join(ADDON, "freshet-godot.dll")) };
  assert.equal(await shell('wine regsvr32 /s "$DLL" || echo $?', { env }), "4\n");
});
