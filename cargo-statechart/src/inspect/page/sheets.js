// The diagram of the chosen instance, and beside it those of its open inner machines.

import { lastEdges, lastEntered, panicBehind, refusals, subjectOf } from "#causes.js";
import { element, setName, setText } from "#dom.js";
import { nameOf, situation } from "#wording.js";

/** @import { Instance, Machine } from "#run.js" */
/** @import { Session } from "#session.js" */
/** @import { Viewer } from "#viewer.js" */

export class Sheets {
  /** By the paths of the states that hold them. The outermost has the empty one. @type {Map<string, Sheet>} */
  #sheets = new Map();
  #session;
  #viewer;
  #choices = 0;

  /**
   * @param {Session} session
   * @param {Viewer} viewer
   */
  constructor(session, viewer) {
    this.#session = session;
    this.#viewer = viewer;
  }

  draw() {
    const session = this.#session;
    const isSameInstance = this.#sheets.get("")?.instance === session.instance;
    /** @type {Map<string, Sheet>} */
    const sheets = new Map();
    /** @type {(path: string, holder: string, machine: Machine, instance: Instance | null) => void} */
    const add = (path, holder, machine, instance) => {
      const old = this.#sheets.get(path);
      const sheet = old?.machine === machine ? old : new Sheet(session, path, machine);
      sheets.set(path, sheet);
      sheet.draw(holder, instance);
      machine.chart.states.forEach(({ name }, state) => {
        const innerPath = `${path}/${state}`;
        if (!session.isOpen(innerPath)) return;
        // A generic machine's instances may hold different machines, so only this one's count.
        const inner = instance && session.run.innerAt(instance, state, session.cursor);
        const known = inner ?? instance?.inner.get(state)?.[0] ?? (isSameInstance ? this.#sheets.get(innerPath) : null);
        if (known) add(innerPath, `${name} › `, known.machine, inner);
      });
    };
    if (session.instance) add("", "", session.instance.machine, session.instance);
    const elements = [...sheets.values()].map((sheet) => sheet.element);
    const old = this.#sheets;
    this.#sheets = sheets;
    if (elements.length !== old.size || elements.some((sheet) => !sheet.isConnected)) this.#viewer.show(elements);
    this.#viewer.marksChanged();
    const subject = this.#subject();
    if (subject) this.#viewer.viewport.keepInSight(subject, session.choices !== this.#choices);
    this.#choices = session.choices;
    const opened = sheets.get(session.justOpened ?? "/");
    session.justOpened = null;
    if (opened) this.#viewer.viewport.reveal(opened.part(opened.instance ? lastEntered(session.run, opened.instance, session.cursor) : 0));
  }

  /** The chosen step's state or, if the user has closed its machine, the state that holds that. */
  #subject() {
    const { run, chosenStep, cursor, instance: shown } = this.#session;
    if (!shown) return undefined;
    let { instance, state } = chosenStep < 0 ? { instance: shown, state: lastEntered(run, shown, cursor) } : subjectOf(run, chosenStep);
    while (instance.outer && !this.#sheets.has(instance.pathIn(shown))) [instance, state] = [instance.outer, instance.origin.outer_state ?? 0];
    return this.#sheets.get(instance.pathIn(shown))?.part(state);
  }
}

class Sheet {
  /** @type {Instance | null} */
  instance = null;
  #title = element("strong", "");
  #situation = element("span", "");
  #outward = element("button", "");
  #picture = element("div", "picture");
  /** By the state that holds an inner machine. @type {Map<number, HTMLButtonElement>} */
  #openers = new Map();
  #session;
  #path;
  #states;
  #arrows;
  #notes;

  /**
   * @param {Session} session
   * @param {string} path
   * @param {Machine} machine
   */
  constructor(session, path, machine) {
    this.#session = session;
    this.#path = path;
    this.machine = machine;
    const caption = element("div", "caption", this.#title, this.#situation, this.#outward);
    this.element = element("section", path === "" ? "sheet" : "sheet inner", caption, this.#picture);
    this.#outward.addEventListener("click", () => {
      if (path !== "") session.toggleInner(path);
      else if (this.instance?.outer) session.chooseInstance(this.instance.outer);
    });
    const { Ok: svg, Err: cause } = machine.chart.svg;
    // The tool drew this markup itself, and escaped the text in it.
    const drawn = svg && new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
    this.#picture.append(drawn || element("p", "", `This machine could not be drawn: ${cause}`));
    this.#states = this.#parts("state");
    this.#arrows = this.#parts("edge");
    this.#notes = this.#parts("rule");
    for (const { part, id } of this.#states) {
      part.classList.toggle("leaf", !machine.parents.has(id));
      part.addEventListener("click", () => this.#goTo("enter", id));
    }
    for (const { part, id } of this.#arrows) {
      part.addEventListener("click", (event) => {
        event.stopPropagation();
        this.#goTo("take", id);
      });
    }
  }

  /**
   * @param {string} holder What stands before the instance's name.
   * @param {Instance | null} instance
   */
  draw(holder, instance) {
    const { run, cursor, chosenStep } = this.#session;
    const { chart } = this.machine;
    this.instance = instance;
    const layers = instance ? run.layers(instance, cursor) : [];
    const covered = layers.slice(0, -1);
    const depth = covered.length === 0 ? "" : `, over ${covered.length} covered ${covered.length === 1 ? "layer" : "layers"}`;
    setName(this.#title, holder + (instance ? nameOf(run, instance) : chart.name));
    setText(this.#situation, instance ? situation(run, instance, cursor) + depth : "not started");
    this.#outward.hidden = this.#path === "" && !instance?.outer;
    setText(this.#outward, this.#path === "" && instance?.outer ? `In ${nameOf(run, instance.outer)}` : "Close");

    const active = new Set(layers.at(-1));
    const below = new Set(covered.flat());
    for (const { part, id } of this.#states) {
      part.classList.toggle("active", active.has(id));
      part.classList.toggle("covered", below.has(id) && !active.has(id));
    }
    const taken = instance ? lastEdges(run, instance, cursor) : [];
    const refused = (chosenStep < 0 ? [] : refusals(run, chosenStep)).filter((it) => it.instance === instance).map(({ rule }) => rule);
    const crash = chosenStep < 0 ? -1 : panicBehind(run, chosenStep);
    const panic = crash >= 0 && run.instance(crash) === instance ? run.content(crash) : undefined;
    for (const { part, id } of this.#states) part.classList.toggle("crashed", id > 0 && id === panic?.subject);
    for (const { part, id } of this.#arrows) {
      const { rule } = chart.edges[id];
      part.classList.toggle("taken", taken.includes(id) && !refused.includes(rule) && rule !== panic?.rule);
      part.classList.toggle("refused", refused.includes(rule));
      part.classList.toggle("crashed", rule === panic?.rule);
    }
    for (const { part, id } of this.#notes) {
      part.classList.toggle("refused", refused.includes(id));
      part.classList.toggle("crashed", id === panic?.rule);
    }
    this.#drawOpeners();
  }

  /**
   * For the root, that is the caption.
   * @param {number} state
   */
  part(state) {
    return this.#states.find(({ id }) => id > 0 && id === state)?.part ?? this.#title;
  }

  #drawOpeners() {
    for (const { part, id: state } of this.#states) {
      const path = `${this.#path}/${state}`;
      const isOpen = this.#session.isOpen(path);
      const isShown = isOpen || this.instance?.inner.has(state);
      let opener = this.#openers.get(state);
      if (!opener) {
        const box = isShown && part.querySelector("rect");
        if (!box) continue;
        opener = element("button", "opener");
        opener.style.left = `${box.x.baseVal.value + box.width.baseVal.value}px`;
        opener.style.top = `${box.y.baseVal.value + box.height.baseVal.value / 2}px`;
        opener.ariaLabel = opener.title = `The machine in ${this.machine.chart.states[state].name}`;
        opener.addEventListener("click", () => this.#session.toggleInner(path));
        this.#openers.set(state, opener);
        this.#picture.append(opener);
      }
      opener.hidden = !isShown;
      opener.ariaExpanded = String(isOpen);
      setText(opener, isOpen ? "−" : "+");
    }
  }

  /** @param {"state" | "edge" | "rule"} kind */
  #parts(kind) {
    const parts = [...this.#picture.querySelectorAll(`[data-${kind}]`)];
    return parts.map((part) => ({ part, id: Number(part.getAttribute(`data-${kind}`)) }));
  }

  /**
   * Goes to the last time before the cursor that the instance took such a step, or else round to the last of all.
   * @param {"enter" | "take"} kind
   * @param {number} subject
   */
  #goTo(kind, subject) {
    const { run, cursor } = this.#session;
    const steps = this.instance?.steps.filter((step) => run.kind(step) === kind && run.content(step).subject === subject) ?? [];
    const step = steps.findLast((step) => step < cursor) ?? steps.at(-1);
    if (step !== undefined) this.#session.chooseStep(step);
  }
}
