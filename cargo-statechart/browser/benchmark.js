// Prints how long large traces take to open, to scrub and to filter, and the memory that they need.

import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeCrowd } from "./crowd.js";
import { Inspector, launchBrowser } from "./tool.js";

/** @import { Page } from "playwright-core" */

const INSTANCES = 1_000;
const OPENINGS = 3;
const JUMPS = 200;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [250_000, 1_000_000, 2_000_000];

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
/** @param {number} bytes */
const megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;

/**
 * Ends when the page has drawn the last step.
 * @param {Page} page
 * @param {string} address
 * @param {number} steps
 */
async function open(page, address, steps) {
  await page.goto(address, { waitUntil: "commit" });
  const last = steps.toLocaleString("en");
  await page.waitForFunction((text) => document.getElementById("position")?.textContent?.startsWith(text), `${last} of ${last}`);
}

/**
 * Gives an input each value in turn. Gives the milliseconds from each to the end of the frame that shows it.
 * @param {Page} page
 * @param {string} id
 * @param {string[]} values
 */
function timeInputs(page, id, values) {
  return page.evaluate(
    async ({ id, values }) => {
      const input = /** @type {HTMLInputElement} */ (document.getElementById(id));
      const times = [];
      for (const value of values) {
        const start = performance.now();
        input.value = value;
        input.dispatchEvent(new Event("input"));
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        times.push(performance.now() - start);
      }
      return times;
    },
    { id, values },
  );
}

/** @param {Page} page */
async function pageMemory(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("HeapProfiler.collectGarbage");
  const { usedSize, backingStorageSize } = await devtools.send("Runtime.getHeapUsage");
  return usedSize + backingStorageSize;
}

const folder = mkdtempSync(join(tmpdir(), "inspector-"));
const browser = await launchBrowser();
const newPage = () => browser.newPage({ viewport: { width: 1440, height: 900 } });
console.log(`${cpus()[0].model}, ${cpus().length} cores, load ${loadavg()[0].toFixed(1)}, Chromium ${browser.version()}\n`);
console.log("| steps | file | opens | exported page opens | scrub, median | scrub, worst | filter | tool's memory | page's memory |");
console.log("|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
try {
  for (const steps of sizes) console.log(`| ${(await measure(steps)).join(" | ")} |`);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}

/** @param {number} steps */
async function measure(steps) {
  const trace = join(folder, "crowd.jsonl");
  const html = join(folder, "crowd.html");
  writeCrowd(trace, steps, INSTANCES);
  await new Inspector(trace, "--html", html).printed(/written/);
  const served = [];
  const exported = [];
  let toolMemory = 0;
  for (let opening = 0; opening < OPENINGS; opening++) {
    let page = await newPage();
    let start = performance.now();
    await open(page, pathToFileURL(html).href, steps);
    exported.push(performance.now() - start);
    await page.close();

    page = await newPage();
    start = performance.now();
    const inspector = new Inspector(trace);
    try {
      await open(page, await inspector.address(), steps);
      served.push(performance.now() - start);
      toolMemory = 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${inspector.process.pid}/status`, "utf8"))?.[1]);
    } finally {
      inspector.signal("SIGINT");
    }
    await page.close();
  }

  const page = await newPage();
  await open(page, pathToFileURL(html).href, steps);
  await page.selectOption("#scope", "all");
  await timeInputs(page, "timeline", ["0"]);
  const places = Array.from({ length: JUMPS }, (_, jump) => String(Math.floor(((jump * 0.618034) % 1) * steps)));
  const scrubs = await timeInputs(page, "timeline", places);
  const memory = await pageMemory(page);
  const filters = await timeInputs(page, "step-filter", ["ignored", "task21 -exit", "hit(0.12"]);
  await page.close();
  return [
    steps.toLocaleString("en"),
    megabytes(statSync(trace).size),
    ...[served, exported].map((times) => `${(median(times) / 1000).toFixed(2)} s`),
    ...[median(scrubs), Math.max(...scrubs), median(filters)].map((time) => `${Math.round(time)} ms`),
    megabytes(toolMemory),
    megabytes(memory),
  ];
}
