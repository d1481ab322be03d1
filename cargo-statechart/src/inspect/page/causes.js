// Why a step happened, and what an instance is waiting for.

import { countUpTo } from "#run.js";

/** @import { Chart, Edge } from "#batch.js" */
/** @import { Instance, Run } from "#run.js" */

/** Rules that an event or an error sets off. The guards of all others are polled. */
const OFFERED = new Set(["on", "defer", "on_error"]);
/** The steps that a transition is made of. */
const EFFECTS = new Set(["exit", "enter", "push", "pop", "clear", "finish"]);
/** The steps whose subject is a state. */
const OF_STATES = new Set(["exit", "enter", "wait", "ran", "error", "fault", "panic", "finish"]);
const OF_RULES = new Set(["guard", "fire", "hold"]);
const ANSWERS = new Set(["handled", "deferred"]);

/**
 * The instance's steps around `step` that belong to one call and, within it, to one event.
 * @param {Run} run
 * @param {number} step
 */
function episode(run, step) {
  const { steps } = run.instance(step);
  const begins = (/** @type {number} */ at) => run.beginsCall(steps[at]) || run.kind(steps[at]) === "offer";
  let end = countUpTo(steps, step);
  let start = end - 1;
  while (start > 0 && !begins(start)) start -= 1;
  while (end < steps.length && !begins(end)) end += 1;
  return steps.slice(start, end);
}

/**
 * The steps that name the rule or the edge behind `step`. An event may fire a rule in each region.
 * @param {Run} run
 * @param {number} step
 */
export function causes(run, step) {
  const kind = run.kind(step);
  if (OF_RULES.has(kind) || kind === "take") return [step];
  const around = episode(run, step);
  if (EFFECTS.has(kind)) return takeBehind(run, step, around);
  if (kind !== "offer" && !ANSWERS.has(kind)) return [];
  const { rules } = run.instance(step).machine.chart;
  return around.filter((other) => run.kind(other) === "fire" && OFFERED.has(rules[run.content(other).subject].keyword));
}

/**
 * Regions take their transitions together, and only then exit and enter states. So of the last `take`s,
 * a state belongs to the one whose source or target it shares the most ancestors with.
 * @param {Run} run
 * @param {number} step
 * @param {number[]} around
 */
function takeBehind(run, step, around) {
  const before = around.filter((other) => other < step);
  const last = before.findLastIndex((other) => run.kind(other) === "take");
  const first = before.slice(0, last + 1).findLastIndex((other) => ["enter", "pop"].includes(run.kind(other))) + 1;
  const takes = before.slice(first, last + 1).filter((other) => run.kind(other) === "take");
  const { chart } = run.instance(step).machine;
  const { kind, subject } = run.content(step);
  const own = lineage(chart, subject);
  /** @param {Edge} edge */
  const ends = ({ rule, targets }) => (kind === "enter" && targets.length > 0 ? targets : [chart.rules[rule].state]);
  /** @param {number} take */
  const nearness = (take) =>
    Math.max(...ends(chart.edges[run.content(take).subject]).map((end) => lineage(chart, end).filter((state) => own.includes(state)).length));
  return takes.sort((a, b) => nearness(a) - nearness(b)).slice(-1);
}

/**
 * A state or a history, and the states around it.
 * @param {Chart} chart
 * @param {number} node
 * @returns {number[]}
 */
function lineage(chart, node) {
  const { parent } = chart.states[node] ?? chart.histories[node - chart.states.length];
  return node === 0 ? [0] : [node, ...lineage(chart, parent ?? 0)];
}

/**
 * The edges that an instance took, up to `step`, for the last event or update that moved it.
 * @param {Run} run
 * @param {Instance} instance
 * @param {number} step
 */
export function lastEdges(run, instance, step) {
  const last = instance.last("take", step);
  const takes = last < 0 ? [] : episode(run, last).filter((other) => other <= step && run.kind(other) === "take");
  return takes.map((take) => run.content(take).subject);
}

/**
 * The guards that refused in the call, and for the event, that `step` belongs to. For an event, that
 * includes those of the inner machines that were asked.
 * @param {Run} run
 * @param {number} step
 * @returns {{ instance: Instance, rule: number }[]}
 */
export function refusals(run, step) {
  const instance = run.instance(step);
  const around = episode(run, step);
  const guards = around.map((other) => run.content(other)).filter(({ kind, detail }) => kind === "guard" && detail === "false");
  const own = [...new Set(guards.map(({ subject }) => subject))].map((rule) => ({ instance, rule }));
  if (run.kind(around[0]) !== "offer") return own;
  const inside = run.active(instance, around[0]).flatMap((state) => {
    const steps = instance.innerAt(state, around[around.length - 1])?.steps ?? [];
    const offers = steps.slice(countUpTo(steps, around[0]), countUpTo(steps, around[around.length - 1]));
    const offer = offers.find((other) => run.kind(other) === "offer");
    return offer === undefined ? [] : refusals(run, offer);
  });
  return [...inside, ...own];
}

/**
 * The panic that cut short the call that `step` belongs to, once it has happened.
 * @param {Run} run
 * @param {number} step
 */
export function panicBehind(run, step) {
  if (!["panic", "finish"].includes(run.kind(step))) return undefined;
  const own = episode(run, step).findLast((other) => other <= step && run.kind(other) === "panic") ?? -1;
  const { process } = run.instance(step).origin;
  return run.panics.findLast((panic) => panic.step <= own && panic.process === process);
}

/**
 * The instance and the state that a step is about: its own, its rule's, or else the active leaf entered last.
 * @param {Run} run
 * @param {number} step
 */
export function subjectOf(run, step) {
  const instance = run.instance(step);
  const { chart } = instance.machine;
  const { kind, subject } = run.content(step);
  const [refusal] = kind === "ignored" ? refusals(run, step) : [];
  const rule = kind === "take" ? chart.edges[subject].rule : OF_RULES.has(kind) ? subject : refusal?.instance === instance ? refusal.rule : -1;
  const state = OF_STATES.has(kind) ? subject : (chart.rules[rule]?.state ?? 0);
  return { instance, state: state === 0 ? lastEntered(run, instance, step) : state };
}

/**
 * @param {Run} run
 * @param {Instance} instance
 * @param {number} step
 */
export function lastEntered(run, instance, step) {
  const entry = (/** @type {number} */ state) => instance.last(`enter ${state}`, step);
  return run.active(instance, step).toSorted((a, b) => entry(a) - entry(b)).at(-1) ?? 0;
}

/**
 * The polled rules of the active states whose last answer was no. A trace has such an answer only
 * when it changes, which may be long before.
 * @param {Run} run
 * @param {Instance} instance
 * @param {number} step
 */
export function standingRefusals(run, instance, step) {
  if (instance.finishedAt <= step) return [];
  const active = new Set([0, ...run.active(instance, step)]);
  return instance.machine.chart.rules.flatMap(({ state, keyword }, rule) => {
    if (!active.has(state) || OFFERED.has(keyword)) return [];
    const since = instance.last(`guard ${rule}`, step);
    const stands = since > instance.last(`enter ${state}`, step) && run.content(since).detail === "false";
    return stands ? [{ rule, since }] : [];
  });
}

/**
 * The `wait` steps at which the active states' `run`s stand.
 * @param {Run} run
 * @param {Instance} instance
 * @param {number} step
 */
export function waits(run, instance, step) {
  if (instance.finishedAt <= step) return [];
  return [0, ...run.active(instance, step)].flatMap((state) => {
    const last = instance.last(`run ${state}`, step);
    return last > instance.last(`enter ${state}`, step) && run.kind(last) === "wait" ? [last] : [];
  });
}
