// What each file of tests starts with: a browser, a folder, and ways to start the tool.

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { Inspector, launchBrowser } from "./tool.js";
import { View } from "./view.js";

/** @import { TestContext } from "node:test" */

export const PROGRAMS = ["--", "--manifest-path", "target/inspector/Cargo.toml"];
export const CHOSEN = "#steps [aria-selected=true] :is(.verb, .name)";

export const browser = await launchBrowser();
export const folder = mkdtempSync(join(tmpdir(), "inspector-"));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * @param {TestContext} t
 * @param {string[]} args
 */
export function start(t, ...args) {
  const inspector = new Inspector(...args);
  t.after(() => inspector.signal("SIGKILL"));
  return inspector;
}

/**
 * Starts the tool, and opens its page.
 * @param {TestContext} t
 * @param {string[]} args
 */
export async function watch(t, ...args) {
  const inspector = start(t, ...args);
  const view = await View.open(t, browser, await inspector.address());
  const type = (/** @type {string[]} */ ...lines) => inspector.process.stdin.write(`${lines.join("\n")}\n`);
  return { inspector, view, type };
}

/**
 * @param {TestContext} t
 * @param {string[]} args Of cargo.
 */
export async function watchOven(t, ...args) {
  const watched = await watch(t, ...PROGRAMS, "--bin", "oven", ...args);
  await watched.inspector.printed(/Running/);
  await watched.view.shows("#machines .name", "Button", "Oven", "Whisk");
  return watched;
}

/**
 * @param {string} name
 * @param {object[]} lines
 */
export function writeTrace(name, lines) {
  writeFileSync(join(folder, name), lines.map((line) => JSON.stringify(line)).join("\n"));
  return join(folder, name);
}

/**
 * The `file:line` of some code in a program's source.
 * @param {string} file
 * @param {string} code
 */
export function placeOf(file, code) {
  const lines = readFileSync(new URL(file, import.meta.url), "utf8").split("\n");
  return `${file}:${lines.findIndex((line) => line.includes(code)) + 1}`;
}

/** @param {string} title */
export const section = (title) => `#details section:has(h3:text-is("${title}"))`;
