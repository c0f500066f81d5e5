import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { defer } from "./cleanup.js";
import { isBot } from "./lag.js";
import { Player } from "./player.js";
import { until } from "./wait.js";
import { pageUrl } from "./web.js";

/** Small, because without a GPU every pixel of every frame is drawn on a core that tests need. */
export const SMALL_WINDOW = { viewport: { width: 480, height: 360 } };

function findChromium() {
  const folders = process.env.PATH.split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env.FRESHET_CHROMIUM ?? candidates.find((file) => existsSync(file));
  assert(path, "Chromium is not on PATH; install it, or set FRESHET_CHROMIUM");
  return path;
}

const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*, EXCLUDE localhost";

export async function startChromium(t) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", LOOPBACK_ONLY],
  });
  defer(t, () => browser.close());
  return browser;
}

/**
 * Runs in the page, for a link that carries only TCP. The page's files come directly, since a slow
 * link would take too long over them.
 */
export function connectThrough(address) {
  globalThis.WebTransport = undefined;
  globalThis.WebSocket = class extends WebSocket {
    constructor(_url, subprotocol) {
      super(`ws://${address}/`, subprotocol);
    }
  };
}

/** The stock page. An exception, or a file that is missing or that the CSP blocks, fails the test. */
export class Page extends Player {
  /**
   * `device` is a Playwright context's options. `prepare` runs in the page before its own scripts,
   * with `argument`.
   */
  static async open(t, browser, gateway, { device = SMALL_WINDOW, prepare, argument } = {}) {
    const tab = await (await browser.newContext(device)).newPage();
    const problems = [];
    tab.on("pageerror", (error) => problems.push(error.message));
    tab.on("console", (message) => {
      const expected = /^(WebSocket|Failed to establish a) connection to/.test(message.text());
      if (message.type() === "error" && !expected) problems.push(message.text());
    });
    defer(t, () => assert.deepEqual(problems, []));
    if (prepare) await tab.addInitScript(prepare, argument);
    await tab.goto(pageUrl(gateway));
    return new Page(tab);
  }

  static async join(t, browser, gateway, name, options) {
    const page = await Page.open(t, browser, gateway, options);
    await page.login(name);
    return page;
  }

  constructor(tab) {
    super("the page");
    this.tab = tab;
  }

  async login(name) {
    this.name = name;
    await this.tab.fill("#join-name", name);
    await this.tab.click("#join-button");
    await this.sees(name);
  }

  async say(text) {
    await this.tab.fill("#chat-input", text);
    await this.tab.press("#chat-input", "Enter");
  }

  /** Where it draws them. */
  async characters() {
    const entries = await this.tab.evaluate(() =>
      [...freshet.entities.values()].map(({ fields, pose }) => [fields.name, pose.position]),
    );
    return new Map(entries);
  }

  async botTicks() {
    const entries = await this.tab.evaluate(() =>
      [...freshet.entities.values()].map(({ fields, confirmedTick }) => [
        fields.name,
        confirmedTick,
      ]),
    );
    return entries.filter(([name]) => isBot(name)).map(([, tick]) => tick);
  }

  heard() {
    return this.tab.$$eval("#chat-log p:has(.from)", (lines) =>
      lines.map((line) => ({
        from: line.querySelector(".from").textContent,
        text: line.querySelector(".text").textContent,
      })),
    );
  }

  shows(selector, pattern) {
    const element = this.tab.locator(selector);
    return until(
      `${selector} to show ${pattern}`,
      async () => (await element.isVisible()) && pattern.test(await element.textContent()),
    );
  }

  /** Plain ground has three colours, and nanommo's island has dozens. */
  showsPlainGround() {
    const plainShare = (canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const pixels = new Uint32Array(data.buffer);
      const count = (abgr) => pixels.filter((pixel) => pixel === abgr).length / pixels.length;
      const [light, dark, outside] = [0xff68c48c, 0xff63be85, 0xff527f4d].map(count);
      return dark > 0 ? light + dark + outside : 0;
    };
    return until("plain ground", async () => (await this.tab.$eval("#world", plainShare)) > 0.85);
  }

  async screenshot(name) {
    const folder = process.env.FRESHET_SHOTS;
    if (folder) await this.tab.screenshot({ path: join(folder, `${name}.png`) });
  }
}
