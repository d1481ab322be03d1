// The list of steps, and its filter.

import { byId, inputById, setText } from "#dom.js";
import { countUpTo } from "#run.js";
import { VirtualList } from "#virtual-list.js";
import { count, nameOf, phrase, seconds } from "#wording.js";

/** @import { Session } from "#session.js" */

export class Steps {
  /** @type {number[]} */
  #steps = [];
  #chosen = -1;
  #session;
  #list;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    const scroller = byId("steps");
    this.#list = new VirtualList(
      scroller,
      ["time", "verb", "who", "name"],
      (row, cells, index) => this.#fill(row, cells, this.#steps[index]),
      (index) => session.chooseStep(this.#steps[index]),
    );
    // A list that follows the run would pull the reader back to its end.
    scroller.addEventListener("wheel", ({ deltaY }) => deltaY < 0 && session.pauseAt(session.cursor), { passive: true });
    const filter = inputById("step-filter");
    const scope = /** @type {HTMLSelectElement} */ (byId("scope"));
    const read = () => {
      session.filter = filter.value;
      session.scope = scope.value;
      session.changed();
    };
    filter.addEventListener("input", read);
    scope.addEventListener("change", read);
    read();
  }

  draw() {
    const { listing, chosenStep } = this.#session;
    const hasMoved = listing.steps !== this.#steps || chosenStep !== this.#chosen;
    this.#steps = listing.steps;
    this.#chosen = chosenStep;
    setText(byId("step-count"), count(this.#steps.length));
    this.#list.show(this.#steps.length, hasMoved ? countUpTo(this.#steps, chosenStep) - 1 : undefined);
  }

  /**
   * @param {HTMLElement} row
   * @param {HTMLElement[]} cells
   * @param {number} step
   */
  #fill(row, [time, verb, who, text], step) {
    const { run, scope, instance: shown } = this.#session;
    const instance = run.instance(step);
    const said = phrase(run.content(step), instance.machine.chart);
    setText(time, seconds(run.time(step)));
    setText(verb, said.verb);
    setText(who, scope === "instance" && instance === shown ? "" : nameOf(run, instance));
    setText(text, said.text);
    verb.dataset.tone = said.tone;
    row.title = said.text;
    row.ariaSelected = String(step === this.#chosen);
    row.classList.toggle("begins", run.beginsCall(step));
    row.classList.toggle("later", step > this.#chosen);
  }
}
