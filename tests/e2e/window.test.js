// The SDL window, on an X server of its own.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { test } from "node:test";
import { startDisplay } from "./support/display.js";
import { Headless } from "./support/headless.js";
import { Program } from "./support/program.js";
import { startServer } from "./support/stack.js";
import { until } from "./support/wait.js";

const skip = ["Xvfb", "xdotool"].some((name) => spawnSync(name, ["-help"]).error);

test("the window takes text only in chat", {
  skip: skip && "needs Xvfb and xdotool",
}, async (t) => {
  const DISPLAY = await startDisplay(t);
  const xdotool = (...args) => execFileSync("xdotool", args, { env: { ...process.env, DISPLAY } });
  const server = await startServer(t);
  const witness = await Headless.join(t, server, "witness");
  const env = {
    DISPLAY,
    SDL_EVENT_LOGGING: "1",
    SDL_RENDER_DRIVER: "software",
    SDL_FRAMEBUFFER_ACCELERATION: "0",
    ASAN_OPTIONS: "detect_leaks=0", // Xlib and D-Bus keep memory until the process ends.
  };
  const window = new Program(t, "freshet-client", [server.address, "--name", "Win"], { env });
  const typed = () => [...window.stderr.matchAll(/SDL_TEXTINPUT.*text='(.)'/g)].map(([, c]) => c);
  const place = () => witness.characters().get("Win");
  async function steerRight() {
    const { x } = place();
    xdotool("keydown", "d");
    await until("Win to move", () => place().dst[0] > x);
    xdotool("keyup", "d");
    await until("Win to stop", () => place().dst[0] === place().x);
    assert(!typed().includes("d"), "an input method would have taken that key");
  }
  await witness.sees("Win");
  await until("the keyboard", () => window.stderr.includes("FOCUS_GAINED"));

  await steerRight();
  xdotool("key", "Return");
  await until("text input", () => {
    if (!typed().length) xdotool("key", "o");
    return typed().length;
  });
  xdotool("key", "Return");
  assert.match((await until("the line", () => witness.heard()[0])).text, /^o+$/);
  await steerRight();
});
