import { setTimeout as sleep } from "node:timers/promises";

/** Long, because the machine may be busy. A test that passes never waits this long. */
const PATIENCE_MS = 20_000;
const POLL_MS = 10;

/** Resolves with the first truthy result of `check`, which may be asynchronous. */
export async function until(what, check, timeoutMs = PATIENCE_MS) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (performance.now() > deadline) throw new Error(`Waited ${timeoutMs} ms for ${what}`);
    await sleep(POLL_MS);
  }
}

/** For a stretch of time that is itself under test, such as a stall. Never to wait for an event. */
export const letPass = sleep;

/** How many milliseconds `action` takes. */
export async function timed(action) {
  const start = performance.now();
  await action();
  return Math.round(performance.now() - start);
}
