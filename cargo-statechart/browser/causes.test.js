// What the page says about a step is true of that step, also in a crash.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CHOSEN, folder, placeOf, section, watch, watchOven, writeTrace } from "./fixtures.js";

const OVEN = "the oven beside the window of the kitchen, left #2";
const PANIC_LINE = placeOf("oven.rs", "no probe");

test("each state of a step in two regions names its own rule, and both arrows are lit", async (t) => {
  const { view, type } = await watchOven(t);
  await view.page.click("#machines .row:has-text('Oven')");
  type("start");
  await view.shows(CHOSEN, "handled", "Start");
  for (const [verb, state, rule] of [["enter", "On", "On"], ["enter", "Cooking", "Cooking"], ["exit", "Idle", "Cooking"], ["exit", "Dark", "On"]]) {
    await view.page.keyboard.press("ArrowLeft");
    await view.shows(CHOSEN, verb, state);
    await view.shows(`${section("Rule")} code:first-child`, `on Order::Start => ${rule}`);
    await view.shows(".taken text", "on Order::Start", "on Order::Start");
    if (state === "Cooking") await view.photograph("regions");
  }
});

test("an inner machine's guard is why an event is ignored, and is quoted whole", async (t) => {
  const { view, type } = await watchOven(t);
  await view.page.click("#machines .row:has-text('Oven')");
  type("2");
  await view.shows(CHOSEN, "ignored", "Stir(2): a guard refused");
  await view.shows(`${section("Guards that refused")} .where`, `in Slow · Whisk #3 · ${placeOf("oven.rs", "on Order::Stir")}`);
  await view.shows(`${section("Guards that refused")} .source`, /^on Order::Stir\(speed\)\n +if speed > 5 .*\n +&& speed < 9 => Fast;$/);
  await view.page.getByTitle("The machine in Bowl").click();
  await view.shows(".inner .refused text >> nth=0", /^on Order::Stir/);
});

test("an event that one inner machine refuses names the rule of the one that handles it", async (t) => {
  const { view, type } = await watchOven(t);
  type("pair");
  await view.page.click("#machines .row:has-text('Pair')");
  await view.shows(CHOSEN, "handled", "Stir(1)");
  await view.shows(`${section("Rule")} .where`, /^in Ready · Mixer #6 /);
  await view.shows(`${section("Guards that refused")} .where`, /^in Slow · Whisk #5 /);
});

test("a region's step has no other region's refusal, and a finish has the rule that led to it", async (t) => {
  const { view, type } = await watchOven(t);
  type("toaster");
  await view.page.click("#machines .row:has-text('Toaster')");
  await view.shows(CHOSEN, "finish", "Toaster in Off");
  await view.shows(`${section("Rule")} code:first-child`, "done => Off");
  await view.page.fill("#step-filter", "enter hot");
  await view.shows(`${section("Rule")} code:first-child`, "on Order::Start => Hot");
  await view.shows("#details h3", "Rule", "State");
  await view.page.fill("#step-filter", "handled start");
  await view.shows(`${section("Guards that refused")} .where`, /^in Down /);
});

test("each layer has its own inner machine and wait, and each failure names its code", async (t) => {
  const { view, type } = await watchOven(t);
  const { page } = view;
  type("pantry");
  await page.click("#machines .row:has-text('Pantry')");
  await view.shows(CHOSEN, "handled", "Back");
  await page.getByTitle("The machine in Shelf").click();
  await view.shows(".inner .caption > :not(button)", "Shelf › Whisk #5", "Slow");
  await view.shows(`${section("Waiting")} .source`, "wait!(until false);");
  await page.fill("#step-filter", "ignored start");
  await view.shows(".inner .caption > :not(button)", "Shelf › Whisk #6", "Fast");
  await view.shows(`${section("Waiting")} .source`, "wait!(1 frame);");
  await view.shows(`${section("The stack refused")} .source`, "on Order::Start => push Shelf;");
  await page.fill("#step-filter", "fault");
  await view.shows(`${section("It was in")} code`, "the target of `on Order::Start` in Shelf", "on Order::Start => push Shelf;");

  await page.fill("#step-filter", "failed");
  await view.shows("#steps :is(.verb, .name)", "failed", 'on Order::Burn if Err("no match")?', "ignored", "Burn: a guard failed");
  await view.shows("#details h3", "Guards that failed", "Waiting");
  for (const code of ['"no match"', '"no light"']) {
    await page.fill("#step-filter", `error ${code.split(" ")[1]}`);
    await view.shows(`${section("It was in")} .where`, `Pantry #4 · ${placeOf("oven.rs", code)}`);
    await view.shows(`${section("It was in")} .source`, RegExp(code));
  }
});

test("panics on two threads each lead to their own instance", async (t) => {
  const states = [{ name: "Job", kind: "state", line: 1 }];
  /** @type {(step: string, instance: number, more: object) => object} */
  const step = (step, instance, more) => ({ step, time: 0, instance, frame: 0, call: 1, ...more });
  const trace = writeTrace("threads.jsonl", [
    { statechart_trace: 1, program: "jobs" },
    { chart: 0, name: "Job", file: "job.rs", line: 1, column: 1, states, rules: [], edges: [] },
    ...[1, 2].map((instance) => step("appear", instance, { chart: 0, layers: [[]] })),
    ...[1, 2].map((job) => ({ panic: `job ${job}`, number: job, file: "job.rs", line: 2, thread: "main" })),
    ...[1, 2].map((job) => step("panic", job, { number: job })),
  ]);
  const { view } = await watch(t, trace);
  await view.shows("#banner button", "Panic job 1 job.rs:2 Job #1 →", "Panic job 2 job.rs:2 Job #2 →");
  await view.page.click("#banner button >> nth=0");
  await view.shows(`${section("Panic")} code`, "job 1");
});

test("the diagram and the details are about one step, whatever is listed", async (t) => {
  const { view, type } = await watchOven(t);
  const { page } = view;
  type("start");
  await page.selectOption("#scope", "all");
  await view.shows("#step-count", "24");
  /** @type {(name: string, verb: string, text: string, ...active: string[]) => Promise<void>} */
  const isAt = async (name, verb, text, ...active) => {
    await view.shows("#details .headline", `${verb} ${text}`);
    await view.shows("#details > .where", RegExp(`^${name} `));
    await view.shows(".sheet:last-child .caption strong", RegExp(`${name}$`));
    await view.lights(".sheet:last-child .active.leaf", ...active);
  };
  await page.fill("#timeline", "1");
  await isAt("Button #1", "enter", "Released", "Released");
  await page.keyboard.press("End");
  await isAt(OVEN, "handled", "Start", "Cooking", "On", "Bowl");
  await page.fill("#step-filter", "enter idle");
  await isAt(OVEN, "enter", "Idle", "Idle");
  await page.fill("#step-filter", "enter slow");
  await isAt("Whisk #3", "enter", "Slow", "Slow");
  await page.fill("#step-filter", "");
  await page.click("#machines .row:has-text('Button')");
  await isAt("Button #1", "enter", "Released", "Released");
});

for (const [ending, exit] of [["unwind", "exit status: 101"], ["abort", "SIGABRT"]]) {
  test(`a panic that ends in an ${ending} has its message and line, and leads to its block`, async (t) => {
    const { view, type } = await watchOven(t, "--config", `profile.dev.panic="${ending}"`);
    await view.shows(".caption strong", "Button #1");
    type("start", "burn");
    await view.shows("#status", RegExp(`crashed or failed .*${exit}`));
    await view.shows("#banner button", `Panic no probe ${PANIC_LINE} ${OVEN}: \`enter\` of Burning →`);
    await view.shows(".caption strong", OVEN);
    await view.shows("#details h3", "Panic", "It was in");
    await view.lights(".crashed", "Burning");

    await view.page.click("#machines .row:has-text('Button')");
    await view.page.fill("#step-filter", "released");
    await view.page.click("#banner button");
    await view.shows(CHOSEN, "panic", "no probe");
    await view.shows(`${section("Panic")} .card`, `no probe ${PANIC_LINE} *probes.first().expect("no probe")`);
    await view.shows(`${section("It was in")} code`, "`enter` of Burning", "state Burning { enter { measure(&[]); } }");
    await view.isInSight(".crashed");
    await view.photograph(`panic-${ending}`);
  });
}

test("a panic on another thread is shown while the program goes on, and after it has ended well", async (t) => {
  const { inspector, view, type } = await watchOven(t);
  type("thread");
  await view.shows("#banner button", `Panic no probe ${PANIC_LINE} · on the thread worker The last step before it →`);
  await view.shows("#status[data-kind=failed]", "Running after a panic");
  inspector.process.stdin.end();
  await view.shows("#status[data-kind=failed]", "The program has ended after a panic (exit status: 0)");
});

test("a build says that it is under way, and why it has failed", async (t) => {
  const project = join(folder, "broken");
  mkdirSync(join(project, "src"), { recursive: true });
  writeFileSync(join(project, "Cargo.toml"), "[package]\nname = 'broken'\nedition = '2024'");
  writeFileSync(join(project, "build.rs"), "fn main() { while std::fs::metadata(\"go\").is_err() { std::thread::yield_now() } }");
  writeFileSync(join(project, "src/main.rs"), "fn main() { missing }");
  const { inspector, view } = await watch(t, "--", "--manifest-path", join(project, "Cargo.toml"));
  await view.shows("#status", "Building");
  writeFileSync(join(project, "go"), "");
  await view.shows("#status", "The build has failed");
  await view.shows("#errors", /cannot find value `missing`.*\n.*main.rs:1:13/);
  await inspector.printed(/cannot find value `missing`[^]*Ctrl-C to quit/);
  inspector.signal("SIGINT");
  assert.equal(await inspector.exit, 101);
});

test("the frozen trace of format 1 opens", async (t) => {
  const { view } = await watch(t, join(import.meta.dirname, "../../cargo-statechart/tests/inspect/format-1"));
  await view.shows("#position", /^171 of 171/);
  await view.shows("#machines .name", "Oven", "Whisk", "Timer");
  await view.page.click("#banner button");
  await view.shows(CHOSEN, "panic", "the call was cut short");
});
