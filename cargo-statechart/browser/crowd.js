// Writes the trace of a made-up crowd, of any length, for the benchmark.

import { closeSync, openSync, writeSync } from "node:fs";

const GROUPS = 4;
const LEAVES = 5;
const LINES_AT_ONCE = 10_000;

/** Groups of leaves. Each leaf has a rule for an event and a polled one, both guarded. */
function crowdChart() {
  /** @type {{ name: string, kind: string, parent?: number, initial?: number[], line: number }[]} */
  const states = [{ name: "Villager", kind: "state", initial: [1], line: 1 }];
  /** @type {number[]} */
  const leaves = [];
  for (let group = 0; group < GROUPS; group++) {
    const parent = states.length;
    states.push({ name: `Group${group}`, kind: "state", parent: 0, initial: [parent + 1], line: 1 });
    for (let leaf = 0; leaf < LEAVES; leaf++) {
      leaves.push(states.length);
      states.push({ name: `Task${group}${leaf}`, kind: "state", parent, line: 1 });
    }
  }
  const rules = leaves.flatMap((state) => [
    { state, keyword: "on", text: "on Hit(force) if force > 0.5", line: 1 },
    { state, keyword: "when", text: "when me.is_tired()", line: 1 },
  ]);
  const edges = rules.map(({ text }, rule) => {
    const target = leaves[((rule >> 1) + 1 + (rule % 2)) % leaves.length];
    return { rule, goto: false, kind: "to", targets: [target], target: states[target].name, text, line: 1 };
  });
  const chart = { chart: 0, name: "Villager", module: "crowd", file: "src/crowd.rs", line: 1, column: 1, states, rules, edges };
  return { chart, leaves };
}

/**
 * No two events have the same payload, which is the costly case.
 * @param {string} path
 * @param {number} steps
 * @param {number} instances
 */
export function writeCrowd(path, steps, instances) {
  const { chart, leaves } = crowdChart();
  const file = openSync(path, "w");
  let lines = [JSON.stringify({ statechart_trace: 1, program: "crowd", process: 1, started: 0 }), JSON.stringify(chart)];
  const flush = () => {
    writeSync(file, lines.map((line) => `${line}\n`).join(""));
    lines = [];
  };
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const current = new Array(instances).fill(leaves[0]);
  let written = 0;
  for (let call = 0; written < steps; call++) {
    const index = call % instances;
    const frame = Math.floor(call / instances);
    /** @type {(step: string, more: object) => void} */
    const write = (step, more) => {
      if (written < steps) lines.push(JSON.stringify({ step, time: ++written * 20, instance: index + 1, frame, call: frame, ...more }));
    };
    /** @param {number} rule */
    const take = (rule) => {
      const from = current[index];
      const [to] = chart.edges[rule].targets;
      const groups = [from, to].map((leaf) => chart.states[leaf].parent);
      write("fire", { rule });
      write("take", { edge: rule });
      write("exit", { state: from });
      if (groups[0] !== groups[1]) {
        write("exit", { state: groups[0] });
        write("enter", { state: groups[1] });
      }
      write("enter", { state: to });
      current[index] = to;
    };
    const rule = 2 * leaves.indexOf(current[index]);
    if (frame === 0) {
      write("appear", { chart: 0, layers: [[]] });
      write("enter", { state: 1 });
      write("enter", { state: leaves[0] });
    } else if (random() < 0.3) {
      write("guard", { rule: rule + 1, answer: true });
      take(rule + 1);
    } else {
      const force = random();
      const event = `Hit(${force.toFixed(8)})`;
      write("offer", { event, from: "sent" });
      write("guard", { rule, answer: force > 0.5 });
      if (force > 0.5) take(rule);
      write(force > 0.5 ? "handled" : "ignored", force > 0.5 ? { event } : { event, why: "guard" });
    }
    if (lines.length >= LINES_AT_ONCE) flush();
  }
  flush();
  closeSync(file);
}
