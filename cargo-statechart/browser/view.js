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
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("dialog", (dialog) => problems.push(dialog.message()));
    page.on("request", (request) => request.url().startsWith(address.replace(/[0-9a-f]{32}\/$/, "")) || problems.push(request.url()));
    page.on("console", (message) => {
      const isServerGone = /\/(batches\/\d+|run)$/.test(message.location().url);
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
   * Waits until the match is whole inside `frame`, and not behind the overview.
   * @param {string} selector
   */
  isInSight(selector, frame = "#stage") {
    return eventually(async () => {
      const [box, around, overview] = await Promise.all([selector, frame, "#overview"].map((it) => this.page.locator(it).boundingBox()));
      assert.ok(box && around, selector);
      const isInside = box.x >= around.x && box.y >= around.y - 1 && box.x + box.width <= around.x + around.width && box.y + box.height <= around.y + around.height + 1;
      assert.ok(isInside, `${selector} is at ${JSON.stringify(box)}`);
      assert.ok(!overview || box.x + box.width <= overview.x || box.y + box.height <= overview.y, `${selector} is behind the overview`);
    });
  }

  /** Checks that no text in a diagram is drawn smaller than 11 pixels. */
  async isReadable() {
    const sizes = await this.page.$$eval("#canvas text", (texts) =>
      texts.map((text) => parseFloat(getComputedStyle(text).fontSize) * new DOMMatrix(getComputedStyle(text.closest("#canvas") ?? text).transform).a),
    );
    assert.ok(sizes.length > 0 && Math.min(...sizes) >= 11, `the text has ${Math.min(...sizes)} pixels`);
  }

  /**
   * By the formula of WCAG 2, between each match's text and the nearest background.
   * @param {string} selector
   */
  async leastContrast(selector) {
    const pairs = await this.page.$$eval(selector, (matches) =>
      matches.map((match) => {
        let behind = /** @type {Element} */ (match);
        while (getComputedStyle(behind).backgroundColor.startsWith("rgba") && behind.parentElement) behind = behind.parentElement;
        const { color, opacity } = getComputedStyle(match);
        return { colours: [color, getComputedStyle(behind).backgroundColor], opacity };
      }),
    );
    assert.ok(pairs.length > 0 && pairs.every(({ opacity }) => opacity === "1"));
    const linear = (/** @type {number} */ value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    /** @param {string} colour */
    const luminance = (colour) => {
      const [red, green, blue] = (colour.match(/\d+/g) ?? []).map((value) => linear(Number(value) / 255));
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    return Math.min(...pairs.map(({ colours }) => colours.map(luminance)).map(([a, b]) => Math.max(a / b, b / a)));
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
