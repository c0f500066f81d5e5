// A browser's player outlives its page and its gateway.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Headless } from "./support/headless.js";
import { LibraryClient } from "./support/library.js";
import { Page, startChromium } from "./support/page.js";
import { startChatter, startGateway, startStack } from "./support/stack.js";
import { until } from "./support/wait.js";

/** Runs in the page, and keeps each login that it sends. For WebTransport, it is encoded first. */
function recordLogins() {
  globalThis.logins = [];
  const watch = (prototype, name) => {
    const original = prototype[name];
    prototype[name] = function record(frame) {
      if (String(frame).startsWith("login|")) logins.push(JSON.parse(frame.slice("login|".length)));
      return original.call(this, frame);
    };
  };
  watch(WebSocket.prototype, "send");
  watch(TextEncoder.prototype, "encode");
}

test("a tab keeps its character until it leaves", async (t) => {
  const { server, gateway } = await startStack(t, "--grace", 600);
  const witness = await Headless.join(t, server, "witness");
  const browser = await startChromium(t);
  const page = await Page.join(t, browser, gateway, "bob", { prepare: recordLogins });
  const lastLogin = ({ tab }) => until("a login", () => tab.evaluate(() => logins.at(-1)));
  const { secret } = await lastLogin(page);
  const { id } = await witness.sees("bob");

  await t.test("a reload carries on with no prompt, and repeats no command", async () => {
    await page.say("before");
    await witness.hears("bob", "before");
    await page.tab.reload();
    await page.shows("#status-state", /Online/);
    assert(await page.tab.isHidden("#join"));
    await page.say("after");
    await witness.hears("bob", "after");
    await page.hears("bob", "after");
    assert.equal(witness.heard().length, 2);
    assert.equal(await page.tab.evaluate(() => freshet.view.avatar.id), id);
    assert.match(secret, /^[0-9a-f]{64}$/);
    assert.equal((await lastLogin(page)).secret, secret);
  });

  await t.test("a copy of the tab does not take the player", async () => {
    // A window that a page opens gets a copy of sessionStorage, as a duplicated tab does.
    const opened = page.tab.waitForEvent("popup");
    await page.tab.evaluate(() => void open(location.href));
    const copy = new Page(await opened);
    await copy.shows("#status-state", /Watching/);
    await copy.tab.click("#join-button");
    await copy.shows("#join-error", /in another tab/);
    await copy.tab.close();
    assert.equal(await page.tab.evaluate(() => freshet.state), "playing");
    assert.deepEqual(witness.all("leave"), []);
  });

  await t.test("the Leave button removes it at once, and for good", async () => {
    await page.screenshot("leave");
    await page.tab.click("#leave");
    await until("bob to go", () => !witness.characters().has("bob"), 2000);
    await page.shows("#join", /Your name/);
    await page.shows("#status-state", /Watching/);
    await page.sees("witness");
    assert(await page.tab.isHidden("#banner"));
    assert(!(await page.characters()).has("bob"));
  });

  await t.test("a token moves from the address into the login", async () => {
    const address = page.tab.url();
    await page.tab.goto(`${address}?link#room&token=a.b.c`);
    await page.tab.click("#join-button");
    assert.equal((await lastLogin(page)).token, "a.b.c");
    assert.equal(page.tab.url(), `${address}?link#room`);
  });
});

for (const ending of ["stop", "crash"]) {
  test(`across a gateway's ${ending}, each command and event arrives once`, async (t) => {
    const server = await startChatter(t);
    const gateway = await startGateway(t, server);
    const witness = await Headless.join(t, server, "witness");
    const bob = await LibraryClient.join(t, gateway, "bob");
    const said = [];
    const chatUntil = (what, check) =>
      until(what, () => {
        const text = String(said.length);
        if (bob.client.send("say", text) === "ok") said.push(text);
        return check();
      });

    await chatUntil("some chat", () => bob.heard().length > 5);
    const restarted = gateway[ending]().then(() =>
      startGateway(t, server, "--listen", gateway.address),
    );
    await chatUntil("a resume", () => bob.interruptions.length && bob.client.state === "playing");
    await restarted;
    for (const listener of [witness, bob]) {
      await listener.hears("bob", said.at(-1));
      assert.deepEqual(
        listener.heard().map(({ text }) => text),
        said,
      );
    }
    assert.deepEqual(witness.all("leave"), []);
  });
}
