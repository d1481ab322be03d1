// The inspector's page, on real runs.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { writeCrowd } from "./crowd.js";
import { CHOSEN, PROGRAMS, browser, folder, placeOf, section, start, watch, writeTrace } from "./fixtures.js";
import { View, eventually } from "./view.js";

/** @import { TestContext } from "node:test" */

/** @param {TestContext} t */
async function watchGate(t) {
  const watched = await watch(t, ...PROGRAMS);
  await watched.inspector.printed(/Running/);
  await watched.view.lights(".active", "Working", "Locked");
  return watched;
}

test("a step shows its rule, its source line and the guards that refused", async (t) => {
  const { view, type } = await watchGate(t);
  await view.shows("#status", "Running");
  type("push");
  await view.shows(CHOSEN, "ignored", "Push: a guard refused");
  await view.shows(`${section("Guards that refused")} .source`, "on Push if *coins > 0 => Open;", "on Push if *coins > 9 => Open;");
  await view.shows(`${section("Guards that refused")} .where`, RegExp(`in Locked · ${placeOf("gate.rs", "> 0")}$`), `in Working · ${placeOf("gate.rs", "> 9")}`);
  assert.equal(await view.page.locator(".sc-edge.refused").count(), 2);
  await view.photograph("refused");

  type("coin", "push", "hello");
  await view.shows(CHOSEN, "ignored", "Say(\"hello\"): no rule matches");
  await view.lights(".active", "Working", "Open");
  await view.shows(`${section("Still refusing")} .source`, "when *coins == 0 => Locked;");
  await view.shows(`${section("Waiting")} .source`, "wait!(until *coins > 5);");
  await view.shows("#states .row", "Working 2", "Locked 1", "Open 1", "Paused 0");
  assert.equal(await view.page.getAttribute(".taken", "data-from"), "s_Locked");

  await view.page.click("#canvas [data-node=s_Open] text");
  await view.shows(CHOSEN, "enter", "Open");
  await view.shows(`${section("Rule")} .source`, "on Push if *coins > 0 => Open;");
  await view.shows(section("Guards that refused"));

  type("pause");
  await view.page.click("#live");
  await view.lights(".active", "Paused");
  await view.lights(".covered", "Working", "Open");
  await view.photograph("stack");
});

test("the keyboard steps through a run, which goes on meanwhile", async (t) => {
  const { view, type } = await watchGate(t);
  const { keyboard } = view.page;
  type("coin", "push", "pause");
  await view.lights(".active", "Paused");
  for (const [key, verb, text, ...active] of [
    ["Home", "appear", "Gate "],
    ["ArrowRight", "enter", "Working", "Working"],
    ["Shift+ArrowRight", "take", "Locked → Open", "Working", "Locked"],
    ["ArrowRight", "exit", "Locked", "Working"],
    ["ArrowRight", "enter", "Open", "Working", "Open"],
    ["ArrowLeft", "exit", "Locked", "Working"],
  ]) {
    await keyboard.press(key);
    await view.shows(CHOSEN, verb, text);
    await view.lights(".active", ...active);
  }
  const [steps] = await view.texts("#step-count");
  type("pause");
  await eventually(async () => assert.notDeepEqual(await view.texts("#step-count"), [steps]));
  await view.shows(CHOSEN, "exit", "Locked");
  await keyboard.press("End");
  await view.lights(".active", "Working", "Open");

  await keyboard.press("/");
  await keyboard.type("ENTER -working");
  await view.shows("#steps .name", "Locked", "Open", "Paused");
  await view.page.selectOption("#scope", "all");
  await view.shows("#steps .who", "Gate #1", "<b>spare</b> #2", "Gate #1", "Gate #1");
  await view.page.click("#steps .row:nth-child(2)");
  await view.shows(".caption strong", "<b>spare</b> #2");

  await view.page.fill("#step-filter", "");
  await view.page.click("#live");
  await view.page.click("#states .row:has-text('Open')");
  await view.shows("#instances .row", "Gate #1 Open");
});

test("markup in labels, names and payloads stays text, also in an exported page", async (t) => {
  const payload = "</script><b onmouseover=alert(3)>&amp;";
  const html = join(folder, "gate.html");
  const exporter = start(t, "--html", html, ...PROGRAMS);
  exporter.process.stdin.end(`${payload}\npush\n`);
  assert.equal(await exporter.exit, 0, exporter.stderr);
  assert.equal(exporter.stdout, `${payload}\n`);

  const view = await View.open(t, browser, pathToFileURL(html).href);
  await view.shows("#status", /has ended/);
  await view.shows("[data-node=s_Locked] > g:first-of-type text", "<img src=x onerror=alert(1)>");
  await view.shows(".sc-edge[data-from=s_Locked] text", "</text><script>alert(2)</script>");
  await view.shows(`${section("Guards that refused")} .where`, /^“<\/text><script>alert\(2\)<\/script>”/, /in Working/);
  await view.shows("#steps .row:has-text('Say(\"') .name", `Say("${payload}")`, `Say("${payload}")`);
  await view.shows("#instances .name", "Gate #1", "<b>spare</b> #2");
  assert.equal(await view.page.locator("img, b, svg script").count(), 0);
  await view.photograph("markup");
});

test("after a crash the page says so and keeps the run", async (t) => {
  const { inspector, view, type } = await watchGate(t);
  type("coin", "push", "break");
  await view.shows("#status", "The program has crashed or failed (exit status: 101)");
  await view.shows("#steps .row:has-text('panic') .verb", "panic");
  await view.photograph("crash");
  await inspector.printed(/Ctrl-C to quit/);
  inspector.signal("SIGINT");
  assert.equal(await inspector.exit, 101);
  await view.page.keyboard.press("Shift+ArrowLeft");
  await view.shows(CHOSEN, "take", "Locked → Open");
});

test("if the tool is killed the page says so and keeps the run", async (t) => {
  const { inspector, view } = await watchGate(t);
  inspector.signal("SIGKILL");
  await view.shows("#status", /The inspector has quit/);
  await view.lights(".active", "Working", "Locked");
});

test("a long trace that is cut off can be read, panned and zoomed", async (t) => {
  const trace = join(folder, "crowd.jsonl");
  writeCrowd(trace, 40_001, 200);
  writeFileSync(trace, readFileSync(trace).subarray(0, -10));
  const view = await View.open(t, browser, await start(t, trace).address());
  const { page } = view;
  await view.shows("#notices p", /line 40003: the trace is cut off/);
  await view.shows("#position", /^40,000 of 40,000/);
  await page.hover("#instances");
  await page.mouse.wheel(0, 10_000);
  await view.shows("#instances .row:last-child .name", "Villager #200");

  const box = async () => (await page.locator(".sheet").boundingBox()) ?? assert.fail();
  await page.click("#zoom-fit");
  const fitted = await box();
  await page.mouse.move(700, 400);
  await page.mouse.down();
  await page.mouse.move(760, 430, { steps: 3 });
  await page.mouse.up();
  assert.equal(Math.round((await box()).x - fitted.x), 60);
  await page.mouse.wheel(0, -200);
  await eventually(async () => assert.ok((await box()).width > 1.4 * fitted.width));
  await page.click("#zoom-fit");
  assert.deepEqual(await box(), fitted);

  await page.click("#theme");
  assert.ok(await view.isDark());
});

test("scrubbing shows how many instances were in each state", async (t) => {
  const trace = join(folder, "scrubbed.jsonl");
  writeCrowd(trace, 40_000, 200);
  const [, chart, ...steps] = readFileSync(trace, "utf8").trim().split("\n").map((line) => JSON.parse(line));
  const view = await View.open(t, browser, await start(t, trace).address());
  await view.shows("#position", /^40,000 of/);
  for (const last of [35_000, 1_234, 20_001]) {
    const moves = steps.slice(0, last + 1).filter(({ step }) => step === "enter" || step === "exit");
    /** @type {{ name: string }[]} */
    const states = chart.states;
    const rows = states.map(({ name }, id) => {
      const changes = moves.filter(({ state }) => state === id).map(({ step }) => (step === "enter" ? 1 : -1));
      return `${name} ${changes.reduce((sum, change) => sum + change, 0)}`;
    });
    await view.page.fill("#timeline", String(last));
    await view.shows("#states .row", ...rows.slice(1));
  }
});

test("an open inner machine is the one that its state held at that step", async (t) => {
  /** @type {(chart: number, name: string, leaf: string) => object} */
  const chart = (chart, name, leaf) => {
    const states = [{ name, kind: "state", initial: [1], line: 1 }, { name: leaf, kind: "state", parent: 0, line: 2 }];
    return { chart, name, module: "nest", file: "nest.rs", line: 1, column: 1, states, rules: [], edges: [] };
  };
  /** @type {(step: string, instance: number, more: object) => object} */
  const step = (step, instance, more) => ({ step, time: 0, instance, frame: 0, call: 0, ...more });
  const held = { chart: 1, layers: [[1]], outer: 1, outer_state: 1 };
  const lines = [
    { statechart_trace: 1 },
    chart(0, "Enemy", "Attack"),
    chart(1, "Swing", "WindUp"),
    step("appear", 1, { chart: 0, layers: [[1]] }),
    step("appear", 2, held),
    step("finish", 2, { states: [] }),
    step("appear", 3, held),
    step("ignored", 3, { event: "Cut", why: "no_rule", kept: true }),
  ];
  const { view } = await watch(t, writeTrace("nest.jsonl", lines));
  await view.page.click(".inner .caption button");
  await view.lights(".active", "Attack");
  await view.page.getByTitle("The machine in Attack").click();
  await view.lights(".active", "Attack", "WindUp");
  await view.shows(CHOSEN, "ignored", "Cut: no rule matches, and it stays deferred");
  for (const caption of ["Swing #3 WindUp", "Swing #2 stopped", "Swing #2 WindUp", "Swing not started"]) {
    await view.page.keyboard.press("ArrowLeft");
    await view.shows(".inner .caption", `Attack › ${caption} Close`);
  }
});

test("the arena can be followed live, scrubbed, looked into and exported", async (t) => {
  const inspector = start(t, "--", "--locked", "--example", "arena", "--", "--watch");
  const live = await View.open(t, browser, await inspector.address());
  await inspector.printed(/Running/);
  await live.page.click("#machines .row:has(:text-is('Hero'))");
  // The hero goes round these states for the whole fight.
  await live.lights(".sheet:first-child .active", "Swinging");
  await live.lights(".sheet:first-child .active", "Advancing");
  await inspector.printed(/grunt: .*winding up/);
  await live.shows("#status", "Running");
  await live.photograph("live");
  inspector.signal("SIGINT");
  await live.shows("#status", /The program has ended/);

  const traces = await inspector.printed(/(?<=Its trace is in ).*(?=\n)/);
  const lines = readFileSync(join(traces, readdirSync(traces)[0]), "utf8").trim().split("\n").map((line) => JSON.parse(line));
  const steps = lines.filter((line) => line.step);
  const attack = lines.find((line) => line.name === "Attack" && line.states);
  const { instance } = steps.find((step) => step.chart === attack.chart);
  const windUp = steps.findIndex((step) => step.instance === instance && step.step === "enter" && attack.states[step.state].name === "WindUp");
  const html = join(folder, "arena.html");
  assert.equal(await start(t, traces, "--html", html).exit, 0);
  const exported = await View.open(t, browser, pathToFileURL(html).href);

  for (const [name, view] of Object.entries({ served: live, exported })) {
    const { page } = view;
    await view.shows("#position", RegExp(`of ${steps.length.toLocaleString("en")} `));
    await page.fill("#timeline", String(windUp));
    await page.click("#machines .row:has(:text-is('Enemy'))");
    await view.shows(CHOSEN, "enter", "WindUp");
    await view.shows(`${section("Rule")} .source`, "when me.distance() <= def.reach => WindUp;");
    await view.lights(".active", "Fighting", "Slashing", "WindUp");
    await view.shows(".inner .caption strong", /^Fighting › Grunt/, /^Slashing › Attack/);
    await view.isInSight("[data-node=s_WindUp]");
    await view.isReadable();
    await view.photograph(`${name}-inner`);
    await page.keyboard.press("Shift+ArrowLeft");
    await view.lights(".active", "Fighting", "Slashing", "Closing");

    await page.click("#zoom-fit");
    await page.click(".inner .caption button >> nth=0");
    await view.shows(".inner");

    await page.click("#timeline", { position: { x: 1, y: 10 } });
    await view.shows("#position", /^1 of/);
    await view.lights(".active");
  }
});
