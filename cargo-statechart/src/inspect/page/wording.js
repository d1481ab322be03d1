// What the page calls steps, instances and times.

/** @import { Chart, Content, Panic, Status } from "#batch.js" */
/** @import { Instance, Run } from "#run.js" */

/**
 * @typedef {"plain" | "event" | "move" | "good" | "refusal" | "failure"} Tone
 * @typedef {{ verb: string, tone: Tone, text: string }} Phrase
 */

const WHY_IGNORED = new Map([
  ["no_rule", "no rule matches"],
  ["guard", "a guard refused"],
  ["error", "a guard failed"],
  ["stack", "the stack refused"],
  ["queue_full", "the queue of deferred events is full"],
  ["finished", "the machine has finished"],
]);
const NUMBERS = new Intl.NumberFormat("en");

/**
 * @param {Content} content
 * @param {Chart} chart
 * @returns {Phrase}
 */
export function phrase({ kind, subject, text, detail, line, answer, failed, kept }, chart) {
  /** @type {(verb: string, tone: Tone, text: string) => Phrase} */
  const say = (verb, tone, text) => ({ verb, tone, text });
  const state = chart.states[subject]?.name;
  switch (kind) {
    case "appear":
      return say(kind, "plain", `${chart.name} ${text}`);
    case "name":
      return say("named", "plain", text);
    case "offer":
      return say("event", "event", detail === "sent" ? text : `${text} (${detail})`);
    case "handled":
      return say(kind, "good", text);
    case "deferred":
      return say(kind, "event", text);
    case "ignored":
      return say(kind, "refusal", `${text}: ${WHY_IGNORED.get(detail) ?? detail}${kept ? ", and it stays deferred" : ""}`);
    case "expired":
      return say(kind, "refusal", text);
    case "guard":
      if (failed) return say("failed", "failure", chart.rules[subject].text);
      return say(answer ? "allowed" : "refused", answer ? "good" : "refusal", chart.rules[subject].text);
    case "fire":
    case "hold":
      return say(kind, "plain", chart.rules[subject].text);
    case "take": {
      const edge = chart.edges[subject];
      return say(kind, "move", `${chart.states[chart.rules[edge.rule].state].name} → ${edge.target}`);
    }
    case "exit":
    case "enter":
      return say(kind, "plain", state);
    case "push":
      return say(kind, "plain", "a layer on top");
    case "pop":
      return say(kind, "plain", "the top layer");
    case "clear":
      return say(kind, "plain", "the layers below");
    case "wait":
      return say(kind, "plain", `${state} at line ${line}`);
    case "ran":
      return say(kind, "plain", `${state} to its end`);
    case "error":
    case "fault":
      return say(kind, "failure", `${text} in ${state}`);
    case "panic":
      return say(kind, "failure", text || "the call was cut short");
    case "finish":
      return say(kind, "move", subject === 0 ? chart.name : `${chart.name} in ${state}`);
  }
}

/**
 * Among several processes, `#2.7` is instance 7 of the second.
 * @param {Run} run
 * @param {Instance} instance
 */
export function nameOf(run, { name, machine, origin }) {
  return `${name || machine.chart.name} #${run.processes.length > 1 ? `${origin.process + 1}.` : ""}${origin.number}`;
}

/**
 * @param {Run} run
 * @param {number} process
 */
export function processName(run, process) {
  const { program, id } = run.processes[process];
  return id === null ? program : `${program} (process ${id})`;
}

/**
 * The code that was running at an error, a fault or a panic, such as "the guard of `on Push if ok` in Closed".
 * @param {Chart} chart
 * @param {Content} content
 */
export function blockName(chart, { detail: block, subject, rule }) {
  if (rule === null) return `\`${block}\` of ${chart.states[subject].name}`;
  const { text, state } = chart.rules[rule];
  return `${block === "body" ? "" : `the ${block} of `}\`${text}\` in ${chart.states[state].name}`;
}

/**
 * Its file and line, its thread unless that is the main one, and its process if there are several.
 * @param {Run} run
 * @param {Panic} panic
 */
export function panicPlace(run, { file, line, thread, process }) {
  return [
    ...(file === null ? [] : [`${file}:${line}`]),
    ...(file === null || thread === "main" ? [] : [thread === null ? "on another thread" : `on the thread ${thread}`]),
    ...(run.processes.length > 1 ? [processName(run, process)] : []),
  ];
}

/**
 * Where an instance is once `step` has happened: its active leaves, or why it has none.
 * @param {Run} run
 * @param {Instance} instance
 * @param {number} step
 */
export function situation(run, instance, step) {
  if (instance.steps[0] > step) return "not started";
  const { chart, parents } = instance.machine;
  const active = run.active(instance, step);
  const leaves = active.filter((state) => !parents.has(state));
  const names = (leaves.length > 0 ? leaves : active.slice(-1)).map((state) => chart.states[state].name).join(", ");
  if (instance.finishedAt > step) return names;
  return names ? `finished in ${names}` : "stopped";
}

/**
 * @param {Status} status
 * @param {boolean} hasPanicked
 */
export function statusText({ kind, text }, hasPanicked) {
  const after = hasPanicked ? " after a panic" : "";
  return {
    building: "Building",
    build_failed: "The build has failed",
    running: `Running${after}`,
    lost: "The inspector has quit. This page keeps the run",
    recorded: hasPanicked ? "Recorded run, with a panic" : "Recorded run",
    ended: `The program has ended${after} (${text})`,
    failed: `The program has crashed or failed (${text})`,
  }[kind];
}

/** @param {number} number */
export const count = (number) => NUMBERS.format(number);

/**
 * @param {number} microseconds
 * @param {number} digits
 */
export const seconds = (microseconds, digits = 3) => (microseconds / 1e6).toFixed(digits);
