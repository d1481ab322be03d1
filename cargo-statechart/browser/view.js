// A page under test.

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** @import { TestContext } from "node:test" */
/** @import { Browser, Page } from "playwright-core" */

const PATIENCE = 30_000;
const SCREENSHOTS = fileURLToPath(new URL("screenshots", import.meta.url));

/**
 * Tries `check` until it no longer throws.
 * @param {() => Promise<void>} check
 */
export async function eventually(check) {
  for (const end = Date.now() + PATIENCE; ; await sleep(30)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export class View {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /**
   * The test fails if the page throws, logs an error, opens a dialog or asks for anything from elsewhere.
   * @param {TestContext} test
   * @param {Browser} browser
   * @param {string} address
   */
  static async open(test, browser, address) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("dialog", (dialog) => problems.push(dialog.message()));
    page.on("request", (request) => request.url().startsWith(address) || problems.push(request.url()));
    page.on("console", (message) => {
      const isServerGone = message.location().url.includes("/batches/");
      if (message.type() === "error" && !isServerGone) problems.push(message.text());
    });
    test.after(async () => {
      await page.close();
      assert.deepEqual(problems, []);
    });
    await page.goto(address);
    return new View(page);
  }

  /**
   * The text of each match, with a space between its parts.
   * @param {string} selector
   */
  texts(selector) {
    return this.page.$$eval(selector, (matches) =>
      matches.map((match) => [...match.childNodes].flatMap((part) => part.textContent || []).join(" ")),
    );
  }

  /**
   * Waits until the matches have these texts.
   * @param {string} selector
   * @param {(string | RegExp)[]} expected
   */
  shows(selector, ...expected) {
    return eventually(async () => {
      const texts = await this.texts(selector);
      const patterns = texts.map((text, place) => {
        const pattern = expected[place];
        return pattern instanceof RegExp && pattern.test(text) ? pattern : text;
      });
      assert.deepEqual(patterns, expected, `${selector} shows ${JSON.stringify(texts)}, not ${expected.join(", ")}`);
    });
  }

  /**
   * Waits until the matches in a diagram are these states.
   * @param {string} selector
   * @param {string[]} names
   */
  lights(selector, ...names) {
    return eventually(async () => {
      const nodes = await this.page.$$eval(selector, (matches) => matches.map((match) => match.getAttribute("data-node")));
      assert.deepEqual(nodes, names.map((name) => `s_${name}`));
    });
  }

  /**
   * Saves the page in both themes, and checks that they differ as they should.
   * @param {string} name
   */
  async photograph(name) {
    for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.screenshot({ path: join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
      assert.equal(await this.isDark(), colorScheme === "dark");
    }
  }

  async isDark() {
    const colour = await this.page.$eval(".sheet", (sheet) => getComputedStyle(sheet).backgroundColor);
    return Number(/\d+/.exec(colour)) < 128;
  }
}
