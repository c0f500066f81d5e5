// Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi to the system's.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import WebSocket from "ws";
import { defer } from "./cleanup.js";
import { findProgram } from "./program.js";
import { until } from "./wait.js";

const START_MS_MAX = 120_000;

/** It reaches loopback only, and starts no process that the test does not need. */
const PREFERENCES = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.update.disabledForTesting": true,
  "app.normandy.enabled": false,
  "extensions.update.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "toolkit.telemetry.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.newtabpage.enabled": false,
  "browser.newtab.preload": false,
  "dom.push.connection.enabled": false,
  "dom.ipc.processPrelaunch.enabled": false,
  "extensions.webextensions.remote": false,
  "fission.autostart": false,
};

async function launch(t) {
  const profile = mkdtempSync(join(tmpdir(), "freshet-firefox-"));
  const lines = Object.entries(PREFERENCES).map(([key, value]) => `user_pref("${key}", ${value});`);
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const program = process.env.FRESHET_FIREFOX ?? findProgram("firefox-esr", "firefox");
  const args = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"];
  const env = { ...process.env, HOME: profile, MOZ_CRASHREPORTER_DISABLE: "1" };
  // In a group of its own, so that its helpers end with it.
  const child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"], detached: true });
  const closed = once(child, "close");
  const kill = () => child.exitCode ?? process.kill(-child.pid, "SIGKILL");
  process.once("exit", kill);
  defer(t, async () => {
    process.off("exit", kill);
    kill();
    await closed;
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const listening = () => {
    assert.equal(child.exitCode, null, `Firefox ended: ${log}`);
    return log.match(/BiDi listening on (\S+)\s/)?.[1];
  };
  return until("Firefox to start", listening, START_MS_MAX);
}

/** Resolves with a tab that has Playwright's `evaluate`, for values that JSON can hold. */
export async function openInFirefox(t, url) {
  const socket = new WebSocket(`${await launch(t)}/session`);
  defer(t, () => socket.terminate());
  await once(socket, "open");
  const waiting = new Map();
  socket.on("message", (text) => {
    const answer = JSON.parse(text);
    waiting.get(answer.id)?.(answer);
  });
  socket.on("close", () => {
    for (const resolve of waiting.values()) resolve({ message: "Firefox has gone" });
  });
  const call = async (method, params) => {
    const id = waiting.size;
    socket.send(JSON.stringify({ id, method, params }));
    const answer = await new Promise((resolve) => waiting.set(id, resolve));
    assert.equal(answer.type, "success", `${method}: ${answer.message}`);
    return answer.result;
  };

  await call("session.new", { capabilities: {} });
  const [{ context }] = (await call("browsingContext.getTree", {})).contexts;
  await call("browsingContext.navigate", { context, url, wait: "complete" });
  return {
    async evaluate(action, argument) {
      const value = `(${action})(${JSON.stringify(argument)})`;
      const expression = `(async () => JSON.stringify([await ${value}]))()`;
      const options = { expression, target: { context }, awaitPromise: true };
      const { result, exceptionDetails } = await call("script.evaluate", options);
      assert(result, exceptionDetails?.text);
      return JSON.parse(result.value)[0];
    },
  };
}
