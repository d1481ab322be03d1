// Why a step happened, and what an instance is waiting for.

import { countUpTo } from "#run.js";

/** @import { Instance, Run } from "#run.js" */

/** Rules that an event or an error sets off. The guards of all others are polled. */
const OFFERED = new Set(["on", "defer", "on_error"]);
/** The steps that a transition is made of. */
const EFFECTS = new Set(["exit", "enter", "push", "pop", "clear", "finish"]);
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
  if (["guard", "fire", "hold", "take"].includes(kind)) return [step];
  const around = episode(run, step);
  if (EFFECTS.has(kind)) return around.filter((other) => other < step && run.kind(other) === "take").slice(-1);
  if (kind !== "offer" && !ANSWERS.has(kind)) return [];
  const { rules } = run.instance(step).machine.chart;
  return around.filter((other) => run.kind(other) === "fire" && OFFERED.has(rules[run.content(other).subject].keyword));
}

/**
 * The rules whose guards refused in the call, and for the event, that `step` belongs to.
 * @param {Run} run
 * @param {number} step
 */
export function refusals(run, step) {
  const guards = episode(run, step).map((other) => run.content(other));
  const refused = guards.filter(({ kind, detail }) => kind === "guard" && detail === "false");
  return [...new Set(refused.map(({ subject }) => subject))];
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
