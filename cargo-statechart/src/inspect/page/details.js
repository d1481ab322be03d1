// The chosen step in full: its rule, its source line, and the guards that refused.

import { causes, panicBehind, refusals, standingRefusals, waits } from "#causes.js";
import { byId, element } from "#dom.js";
import { FAILURES } from "#run.js";
import { blockName, count, nameOf, panicPlace, phrase, processName, seconds } from "#wording.js";

/** @import { Chart, Place } from "#batch.js" */
/** @import { Instance, Run } from "#run.js" */
/** @import { Session } from "#session.js" */

const REFUSALS = [["error", "Guards that failed"], ["stack", "The stack refused"], ["guard", "Guards that refused"]];

export class Details {
  #drawn = "";
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  draw() {
    const { run, instance, chosenStep: step } = this.#session;
    const nothing = instance ? `No listed step of ${nameOf(run, instance)} up to here.` : "";
    const parts = step < 0 ? [element("p", "where", nothing)] : describe(run, step);
    // The same elements stay while their text does, so that it can be selected during a run.
    const text = parts.map((part) => part.textContent).join("\n");
    if (text !== this.#drawn) byId("details").replaceChildren(...parts);
    this.#drawn = text;
  }
}

/**
 * @param {Run} run
 * @param {number} step
 */
function describe(run, step) {
  const instance = run.instance(step);
  const { chart } = instance.machine;
  const said = phrase(run.content(step), chart);
  const verb = element("span", "verb", said.verb);
  verb.dataset.tone = said.tone;
  const facts = [
    nameOf(run, instance) + (instance.outer ? ` in ${nameOf(run, instance.outer)}` : ""),
    `step ${count(step + 1)}`,
    `frame ${count(run.frame(step))}`,
    `${seconds(run.time(step), 6)} s`,
  ];
  if (run.content(step).kind === "appear" && instance.origin.copy_of !== null) facts.push(`a copy of #${instance.origin.copy_of}`);
  if (run.processes.length > 1) facts.push(processName(run, instance.origin.process));
  const refused = refusals(run, step);
  /** @type {(owner: Instance) => string[]} */
  const whose = (owner) => (owner === instance ? [] : [nameOf(run, owner)]);
  const refusedSections = REFUSALS.flatMap(([cause, title]) =>
    section(title, refused.filter(({ by }) => by === cause).map((it) => ruleCard(it.instance.machine.chart, it.rule, "refused", ...whose(it.instance)))),
  );
  const standing = standingRefusals(run, instance, step).filter(
    ({ rule }) => !refused.some((other) => other.instance === instance && other.rule === rule),
  );
  /** @type {(failed: boolean) => HTMLElement[]} */
  const standingCards = (failed) =>
    standing.filter(({ since }) => run.content(since).failed === failed).map(({ rule, since }) => ruleCard(chart, rule, "refused", `since ${seconds(run.time(since))} s`));
  const crash = panicBehind(run, step);
  return [
    element("p", "headline", verb, element("code", "", said.text)),
    element("p", "where", facts.join(" · ")),
    ...section("Panic", crash < 0 ? [] : panicCards(run, crash)),
    ...section("It was in", blockCards(run, crash < 0 ? step : crash)),
    ...section("Rule", causes(run, step).map((cause) => causeCard(run, cause, whose(run.instance(cause))))),
    ...section("State", stateCards(run, chart, step)),
    ...refusedSections,
    ...section("Still refusing", standingCards(false)),
    ...section("Still failing", standingCards(true)),
    ...section("Waiting", waits(run, instance, step).map((wait) => waitCard(run, chart, wait))),
  ];
}

/**
 * @param {string} title
 * @param {HTMLElement[]} cards
 */
function section(title, cards) {
  return cards.length === 0 ? [] : [element("section", "", element("h3", "", title), ...cards)];
}

/**
 * @param {Run} run
 * @param {number} step
 */
function panicCards(run, step) {
  const panic = run.panics[run.content(step).panic ?? -1];
  return panic.message === null ? [] : [card("failed", panic.message, panicPlace(run, panic), panic.source)];
}

/**
 * The code that was running at an error, a fault or a panic.
 * @param {Run} run
 * @param {number} step
 */
function blockCards(run, step) {
  const content = run.content(step);
  const { kind, subject, rule, detail } = content;
  if (!FAILURES.has(kind) || detail === "") return [];
  const instance = run.instance(step);
  const { chart } = instance.machine;
  const block = chart.states[subject].blocks?.[detail];
  const ofState = block ? { place: block, source: chart.quotes.blocks[subject]?.[detail] } : { place: chart.states[subject], source: chart.quotes.states[subject] };
  const { place, source } = rule === null ? ofState : { place: chart.rules[rule], source: chart.quotes.rules[rule] };
  return [card("", blockName(chart, content), [nameOf(run, instance), placeText(chart, place)], source)];
}

/**
 * @param {Run} run
 * @param {number} step
 * @param {string[]} remarks
 */
function causeCard(run, step, remarks) {
  const { chart } = run.instance(step).machine;
  const { kind, subject } = run.content(step);
  const edge = chart.edges[subject];
  if (kind !== "take" || !edge.goto) return ruleCard(chart, kind === "take" ? edge.rule : subject, "", ...remarks);
  const owner = chart.states[chart.rules[edge.rule].state].name;
  return card("", `${edge.text} → ${edge.target}`, [`in ${owner}`, placeText(chart, edge)], chart.quotes.edges[subject]);
}

/**
 * @param {Chart} chart
 * @param {number} id
 * @param {string} className
 * @param {string[]} remarks
 */
function ruleCard(chart, id, className, ...remarks) {
  const rule = chart.rules[id];
  const arrow = chart.edges.find((edge) => edge.rule === id && !edge.goto);
  const code = arrow ? `${rule.text} => ${arrow.target}` : rule.text;
  const where = [...labelOf(rule), `in ${chart.states[rule.state].name}`, ...remarks, placeText(chart, rule)];
  return card(className, code, where, chart.quotes.rules[id]);
}

/**
 * @param {Run} run
 * @param {Chart} chart
 * @param {number} step
 */
function stateCards(run, chart, step) {
  const { kind, subject, detail } = run.content(step);
  if (!["appear", "exit", "enter", "ran", "error", "fault"].includes(kind) || detail !== "") return [];
  const state = chart.states[subject];
  return [card("plain", state.name, [...labelOf(state), placeText(chart, state)], chart.quotes.states[subject])];
}

/**
 * @param {Run} run
 * @param {Chart} chart
 * @param {number} step
 */
function waitCard(run, chart, step) {
  const { subject, text, line } = run.content(step);
  const where = [`since ${seconds(run.time(step))} s`, `${text}:${line}`];
  return card("plain", `run in ${chart.states[subject].name}`, where, run.waitSource(step));
}

/** @param {{ label?: string }} part */
const labelOf = ({ label }) => (label ? [`“${label}”`] : []);

/** @type {(chart: Chart, place: Place) => string} */
const placeText = (chart, { file, line }) => `${file ?? chart.file}:${line}`;

/**
 * @param {string} className
 * @param {string} code
 * @param {string[]} where
 * @param {string | null | undefined} source
 */
function card(className, code, where, source) {
  const made = element("div", `card ${className}`, element("code", "", code), element("p", "where", where.join(" · ")));
  if (source) made.append(element("code", "source", source));
  return made;
}
