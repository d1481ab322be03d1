// The chosen step in full: its rule, its source line, and the guards that refused.

import { causes, refusals, standingRefusals, waits } from "#causes.js";
import { byId, element } from "#dom.js";
import { count, nameOf, phrase, seconds } from "#wording.js";

/** @import { Chart, Place } from "#batch.js" */
/** @import { Run } from "#run.js" */
/** @import { Session } from "#session.js" */

export class Details {
  #drawn = "";
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  draw() {
    const { run, chosenStep: step } = this.#session;
    const parts = step < 0 ? [element("p", "where", "No listed step up to here.")] : describe(run, step);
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
  const refused = refusals(run, step);
  const standing = standingRefusals(run, instance, step).filter(({ rule }) => !refused.includes(rule));
  const rules = causes(run, step).filter((cause) => run.content(cause).detail !== "false");
  const stillRefusing = standing.map(({ rule, since }) => ruleCard(run, chart, rule, "refused", `since ${seconds(run.time(since))} s`));
  return [
    element("p", "headline", verb, element("code", "", said.text)),
    element("p", "where", facts.join(" · ")),
    ...section("Rule", rules.map((cause) => causeCard(run, chart, cause))),
    ...section("State", stateCards(run, chart, step)),
    ...section("Guards that refused", refused.map((rule) => ruleCard(run, chart, rule, "refused"))),
    ...section("Still refusing", stillRefusing),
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
 * @param {Chart} chart
 * @param {number} step
 */
function causeCard(run, chart, step) {
  const { kind, subject } = run.content(step);
  const edge = chart.edges[subject];
  if (kind !== "take" || !edge.goto) return ruleCard(run, chart, kind === "take" ? edge.rule : subject, "");
  const owner = chart.states[chart.rules[edge.rule].state].name;
  return card(run, chart, edge, "", `${edge.text} → ${edge.target}`, [`in ${owner}`]);
}

/**
 * @param {Run} run
 * @param {Chart} chart
 * @param {number} id
 * @param {string} className
 * @param {string[]} remarks
 */
function ruleCard(run, chart, id, className, ...remarks) {
  const rule = chart.rules[id];
  const arrow = chart.edges.find((edge) => edge.rule === id && !edge.goto);
  const code = arrow ? `${rule.text} => ${arrow.target}` : rule.text;
  const label = rule.label === null ? [] : [`“${rule.label}”`];
  return card(run, chart, rule, className, code, [...label, `in ${chart.states[rule.state].name}`, ...remarks]);
}

/**
 * @param {Run} run
 * @param {Chart} chart
 * @param {number} step
 */
function stateCards(run, chart, step) {
  const { kind, subject } = run.content(step);
  if (!["appear", "exit", "enter", "ran", "error", "fault"].includes(kind)) return [];
  const state = chart.states[subject];
  return [card(run, chart, state, "plain", state.name, state.label === null ? [] : [`“${state.label}”`])];
}

/**
 * @param {Run} run
 * @param {Chart} chart
 * @param {number} step
 */
function waitCard(run, chart, step) {
  const { subject, text, detail } = run.content(step);
  const place = { file: text, line: Number(detail) };
  return card(run, chart, place, "plain", `run in ${chart.states[subject].name}`, [`since ${seconds(run.time(step))} s`]);
}

/**
 * @param {Run} run
 * @param {Chart} chart
 * @param {Place} place
 * @param {string} className
 * @param {string} code
 * @param {string[]} remarks
 */
function card(run, chart, { file, line }, className, code, remarks) {
  const path = file ?? chart.file;
  const source = run.source(path, line);
  const warning = source?.is_newer ? ["the file is newer than the run"] : [];
  const where = element("p", "where", [...remarks, `${path}:${line}`, ...warning].join(" · "));
  const made = element("div", `card ${className}`, element("code", "", code), where);
  if (source) made.append(element("code", "source", source.text));
  return made;
}
