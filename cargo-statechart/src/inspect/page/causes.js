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
const ANSWERS = new Set(["handled", "deferred", "ignored"]);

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
 * The episode of `step`. For an event, that includes the episodes of the inner machines that were asked, first.
 * @param {Run} run
 * @param {number} step
 * @returns {number[]}
 */
function wholeEpisode(run, step) {
  const instance = run.instance(step);
  const around = episode(run, step);
  if (run.kind(around[0]) !== "offer") return around;
  const end = around.find((other) => ANSWERS.has(run.kind(other))) ?? run.length;
  const inside = [0, ...run.active(instance, around[0])].flatMap((state) => {
    // An inner machine of a copy or a loaded save appears only when it is first asked.
    const inners = new Set([around[0], end].map((at) => run.innerAt(instance, state, at)));
    const steps = [...inners].flatMap((inner) => inner?.steps.slice(countUpTo(inner.steps, around[0]), countUpTo(inner.steps, end)) ?? []);
    const offer = steps.find((other) => run.kind(other) === "offer");
    return offer === undefined ? [] : wholeEpisode(run, offer);
  });
  return [...inside, ...around];
}

/**
 * The steps that name the rule or the edge behind `step`. An event may fire a rule in each region and inner machine.
 * @param {Run} run
 * @param {number} step
 */
export function causes(run, step) {
  const { kind, answer } = run.content(step);
  if (OF_RULES.has(kind) || kind === "take") return answer === false ? [] : [step];
  if (EFFECTS.has(kind)) return panicBehind(run, step) < 0 ? takeBehind(run, step, episode(run, step)) : [];
  if (kind !== "offer" && !ANSWERS.has(kind)) return [];
  return wholeEpisode(run, step).filter(
    (other) => run.kind(other) === "fire" && ["on", "defer"].includes(run.instance(other).machine.chart.rules[run.content(other).subject].keyword),
  );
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
  const ends = ({ rule, targets }) => (["enter", "finish"].includes(kind) && targets.length > 0 ? targets : [chart.rules[rule].state]);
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
  const last = run.last(instance, "take", 0, step);
  const takes = last < 0 ? [] : episode(run, last).filter((other) => other <= step && run.kind(other) === "take");
  return takes.map((take) => run.content(take).subject);
}

/**
 * The rules that a guard or the stack has stopped in the call, and for the event, that `step` belongs to.
 * A step of one region has none of another's.
 * @param {Run} run
 * @param {number} step
 */
export function refusals(run, step) {
  const own = run.instance(step);
  const { chart } = own.machine;
  const around = lineage(chart, stateOf(run, step));
  /** @type {(instance: Instance, state: number) => boolean} */
  const isInOtherRegion = (instance, state) => {
    if (instance !== own) return instance.outer !== null && isInOtherRegion(instance.outer, instance.origin.outer_state ?? 0);
    const shared = lineage(chart, state).find((outer) => around.includes(outer)) ?? 0;
    return chart.states[shared].kind === "parallel" && shared !== state && shared !== around[0];
  };
  const found = wholeEpisode(run, step).flatMap((other) => {
    const { rule, answer, failed, kind, detail } = run.content(other);
    const by = kind === "fault" && detail === "target" ? "stack" : answer !== false ? undefined : failed ? "error" : "guard";
    const instance = run.instance(other);
    if (!by || rule === null || isInOtherRegion(instance, instance.machine.chart.rules[rule].state)) return [];
    return [/** @type {const} */ ([`${instance.id} ${rule} ${by}`, { instance, rule, by }])];
  });
  return [...new Map(found).values()];
}

/**
 * The first step of the panic that has cut short the call of `step`, which may be an inner machine's, or -1.
 * @param {Run} run
 * @param {number} step
 */
export function panicBehind(run, step) {
  const own = run.kind(step) === "finish" ? episode(run, step).findLast((other) => other < step && run.kind(other) === "panic") : step;
  return own === undefined ? -1 : (run.panics[run.content(own).panic ?? -1]?.own ?? -1);
}

/**
 * The state that a step names, or whose rule it names, or else the root.
 * @param {Run} run
 * @param {number} step
 */
function stateOf(run, step) {
  const { chart } = run.instance(step).machine;
  const { kind, subject } = run.content(step);
  if (OF_STATES.has(kind)) return subject;
  const rule = kind === "take" ? chart.edges[subject].rule : OF_RULES.has(kind) ? subject : -1;
  return chart.rules[rule]?.state ?? 0;
}

/**
 * The instance and the state that a step is about: its own, its rule's, or else the active leaf entered last.
 * @param {Run} run
 * @param {number} step
 */
export function subjectOf(run, step) {
  const instance = run.instance(step);
  const [refusal] = run.kind(step) === "ignored" ? refusals(run, step) : [];
  const state = refusal?.instance === instance ? instance.machine.chart.rules[refusal.rule].state : stateOf(run, step);
  return { instance, state: state === 0 ? lastEntered(run, instance, step) : state };
}

/**
 * @param {Run} run
 * @param {Instance} instance
 * @param {number} step
 */
export function lastEntered(run, instance, step) {
  const entry = (/** @type {number} */ state) => run.last(instance, `enter ${state}`, state, step);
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
    const since = run.last(instance, `guard ${rule}`, state, step);
    const stands = since > run.last(instance, `enter ${state}`, state, step) && run.content(since).answer === false;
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
    const last = run.last(instance, `run ${state}`, state, step);
    return last > run.last(instance, `enter ${state}`, state, step) && run.kind(last) === "wait" ? [last] : [];
  });
}
