// The pages can be read on a laptop, and come back as they were left.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { CHOSEN, PROGRAMS, browser, folder, start, watch, watchOven, writeTrace } from "./fixtures.js";
import { TOOL } from "./tool.js";
import { View, eventually } from "./view.js";

const STAGES = Array.from({ length: 60 }, (_, stage) => stage + 1);

/**
 * A run through a row of 60 states.
 * @param {string} name
 * @param {object} header
 */
function writeLine(name, header = {}) {
  const states = STAGES.map((id) => ({ name: `Stage${id}`, label: id === 37 ? "Paint shop" : undefined, kind: "state", parent: 0, line: 1 }));
  const rules = STAGES.slice(1).map((id) => ({ state: id - 1, keyword: "on", text: "on Next", line: 1 }));
  const edges = STAGES.slice(1).map((id) => ({ rule: id - 2, goto: false, kind: "to", targets: [id], target: `Stage${id}`, text: "on Next", line: 1 }));
  const root = { name: "Line", kind: "state", initial: [1], line: 1 };
  /** @type {(step: string, call: number, more: object) => object} */
  const step = (step, call, more) => ({ step, time: call, instance: 1, frame: 0, call, ...more });
  return writeTrace(name, [
    { statechart_trace: 1, program: "line", ...header },
    { chart: 0, name: "Line", module: "line", file: "line.rs", line: 1, column: 1, states: [root, ...states], rules, edges },
    step("appear", 0, { chart: 0, layers: [[1]] }),
    ...edges.flatMap((_, edge) => [step("take", edge + 1, { edge }), step("exit", edge + 1, { state: edge + 1 }), step("enter", edge + 1, { state: edge + 2 })]),
  ]);
}

test("a chart of 60 states is readable, keeps its step in sight, and can be searched and surveyed", async (t) => {
  const { view } = await watch(t, writeLine("line.jsonl"));
  const { page } = view;
  await view.lights(".active", "Stage60");
  await view.isInSight(".active");
  await view.isReadable();
  for (const [step, state] of [["3", "Stage2"], ["90", "Stage31"]]) {
    await page.fill("#timeline", step);
    await view.lights(".active", state);
    await view.isInSight(".active");
  }
  await view.photograph("large");

  for (const [words, found, state] of [["paint", "1 of 1", "Stage37"], ["stage37", "1 of 1", "Stage37"], ["Stage5", "1 of 11", "Stage5"]]) {
    await page.fill("#find", words);
    await view.shows("#found", found);
    await view.isInSight(`.found[data-node=s_${state}]`);
  }
  await page.keyboard.press("Enter");
  await view.isInSight("[data-node=s_Stage50]");
  await page.click("#overview [data-mark=active]", { force: true });
  await view.isInSight(".active");

  const width = () => page.$eval("#stage", (stage) => stage.clientWidth);
  assert.ok((await width()) < 800);
  await page.click("[data-folds=nav]");
  await page.click("[data-folds=aside]");
  assert.equal(await width(), 1280);
  await page.click("#zoom-fit");
  assert.ok(await page.isHidden("#overview"));
});

test("all of the list has a contrast of 4.5, also the later steps", async (t) => {
  const { view, type } = await watchOven(t);
  await view.page.click("#machines .row:has-text('Oven')");
  type("2", "start");
  await view.shows(CHOSEN, "handled", "Start");
  await view.page.keyboard.press("Shift+ArrowLeft");
  await view.shows(CHOSEN, "take", "Dark → On");
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await view.page.emulateMedia({ colorScheme });
    assert.ok((await view.leastContrast("#steps .later > *")) >= 4.5);
    assert.ok((await view.leastContrast(".row > *, #details :is(code, .where, h3), #status")) >= 4.5);
  }
});

test("a filter's words begin words, and arrow keys leave the scope alone", async (t) => {
  const { view, type } = await watchOven(t);
  const { page } = view;
  type("start");
  await page.focus("#scope");
  await page.selectOption("#scope", "all");
  await view.shows("#step-count", "24");
  await page.focus("#scope");
  await page.keyboard.press("ArrowUp");
  await view.shows(CHOSEN, /./, /./);
  assert.equal(await page.inputValue("#scope"), "all");
  await page.fill("#step-filter", "enter On");
  await view.shows("#steps .name", "On");
  await page.fill("#step-filter", "enter button");
  await view.shows("#steps .name", "Released");
});

test("processes and long names can be told apart", async (t) => {
  mkdirSync(join(folder, "two"));
  for (const [process, side] of [[41, "left"], [42, "right"]]) {
    const trace = writeLine(`two/${side}.jsonl`, { process });
    const name = { step: "name", time: 99, instance: 1, frame: 0, call: 99, name: `the line along the long wall on the ${side}` };
    writeFileSync(trace, `\n${JSON.stringify(name)}`, { flag: "a" });
  }
  const { view } = await watch(t, join(folder, "two"));
  await view.shows("#processes .row", "#1 line (process 41)", "#2 line (process 42)");
  await view.shows("#instances .cut-in-middle > :last-child", " left #1.1", "right #2.1");
  for (const name of await view.page.locator("#instances .name").all()) {
    const [whole, end] = [await name.boundingBox(), await name.locator(".cut-in-middle > :last-child").boundingBox()];
    assert.ok(whole && end && end.x + end.width <= whole.x + whole.width + 1);
  }
});

test("the list of states cuts no name, and the other lists keep a name's end", async (t) => {
  const trace = writeLine("long.jsonl");
  writeFileSync(trace, readFileSync(trace, "utf8").replaceAll(/Stage(\d+)/g, "WaitingAtStation$1ForTheNextPart$1"));
  const { view } = await watch(t, trace);
  await view.shows("#instances .aside .cut-in-middle > :last-child", /Part60$/);
  await view.shows("#steps [aria-selected=true] .cut-in-middle > :last-child", /Part60$/);
  const names = await view.page.$$eval("#states .name", (all) => all.map((name) => name.scrollWidth <= name.clientWidth && name.scrollHeight <= name.clientHeight));
  assert.deepEqual(names, STAGES.map(() => true));
  await view.photograph("long-names");
});

test("a reload keeps the step, the instance and the theme, and the next run on the port is taken up", async (t) => {
  const { inspector, view, type } = await watchOven(t);
  const { page } = view;
  type("start");
  await page.click("#machines .row:has-text('Oven')");
  await view.shows(CHOSEN, "handled", "Start");
  await page.keyboard.press("ArrowLeft");
  await page.click("#theme");
  await eventually(async () => assert.equal(new URL(page.url()).hash, "#step=23&instance=2"));
  await page.reload();
  await view.shows(CHOSEN, "enter", "On");
  assert.ok(await view.isDark());
  await page.goto(page.url().replace(/#.*/, "#step=2"));
  await view.shows(CHOSEN, "enter", "Released");

  inspector.signal("SIGKILL");
  await view.shows("#status", /The inspector has quit/);
  const next = start(t, writeLine("next.jsonl"), "--port", new URL(page.url()).port);
  await view.lights(".active", "Stage60");
  assert.equal(page.url(), await next.address());
  assert.notEqual(page.url(), await inspector.address());
});

test("the coverage page has its list first, and its marks lead to their lines", async (t) => {
  const html = join(folder, "coverage.html");
  execFileSync(TOOL, ["statechart", "coverage", "--html", html, ...PROGRAMS, "--bins"], { stdio: "pipe" });
  const view = await View.open(t, browser, pathToFileURL(html).href);
  const { page } = view;
  await view.shows("nav .machine strong", "Gate", "Whisk", "Oven", "Button", "Mixer", "Pair", "Pantry", "Toaster");
  await view.isInSight("nav .part >> nth=0", "body");
  await page.click("nav .part:has-text('Cooking: on Order::Burn')");
  await view.isInSight(".chosen text");
  await view.isReadable();
  await page.fill("#find", "dark");
  await page.click("[data-folds=nav]");
  await page.click(".found text");
  await view.shows("nav [aria-current=true] > *", "Dark", /^never entered +· oven.rs:\d+$/, "state Dark { on Order::Start => On; }");
  await view.isInSight("nav [aria-current=true]", "nav");
  await view.photograph("coverage");
  assert.equal(await page.locator("img, svg script").count(), 0);
});

test("an exported page opens in Firefox", async (t) => {
  const html = join(folder, "firefox.html");
  assert.equal(await start(t, writeLine("firefox.jsonl"), "--html", html).exit, 0);
  // Playwright drives only its own Firefox. So the page prints what it shows, to the browser's output.
  const shown = '["#position", ".active", "#details .headline"].map((part) => document.querySelector(part)?.textContent)';
  writeFileSync(html, readFileSync(html, "utf8").replace("</body>", `<script>setInterval(() => dump(${shown}.join("|") + "\\n"), 100)</script>`));
  const profile = mkdtempSync(join(folder, "firefox-"));
  const preferences = { "browser.dom.window.dump.enabled": true, "network.dns.disabled": true, "toolkit.telemetry.enabled": false };
  writeFileSync(join(profile, "user.js"), Object.entries(preferences).map(([key, value]) => `user_pref("${key}", ${value});\n`).join(""));
  const firefox = spawn("firefox-esr", ["--headless", "--offline", "--profile", profile, `${pathToFileURL(html).href}#step=91`]);
  t.after(() => firefox.kill() && once(firefox, "close"));
  let output = "";
  firefox.stdout.on("data", (data) => (output += data));
  await eventually(async () => assert.match(output, /^91 of 178 .*\|Stage31\|enterStage31$/m));
});
