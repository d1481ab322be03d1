// The list of steps, and its filter.

import { byId, inputById, setName, setText } from "#dom.js";
import { countUpTo } from "#run.js";
import { VirtualList } from "#virtual-list.js";
import { count, nameOf, phrase, seconds } from "#wording.js";

/** @import { Session } from "#session.js" */

export class Steps {
  /** @type {number[]} */
  #steps = [];
  #chosen = -1;
  #revealed = -1;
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
    scroller.addEventListener("wheel", ({ deltaY }) => deltaY < 0 && session.isFollowing && session.togglePause(), { passive: true });
    const filter = inputById("step-filter");
    const scope = /** @type {HTMLSelectElement} */ (byId("scope"));
    const read = () => session.list(scope.value, filter.value);
    filter.addEventListener("input", read);
    scope.addEventListener("change", () => {
      scope.blur();
      read();
    });
    read();
  }

  draw() {
    const { listing, chosenStep, isFollowing, position } = this.#session;
    const revealed = countUpTo(listing.steps, isFollowing || chosenStep < 0 ? position : chosenStep) - 1;
    const hasMoved = listing.steps !== this.#steps || revealed !== this.#revealed;
    this.#revealed = revealed;
    this.#steps = listing.steps;
    this.#chosen = chosenStep;
    if (inputById("step-filter").value !== this.#session.filter) inputById("step-filter").value = this.#session.filter;
    setText(byId("step-count"), count(this.#steps.length));
    this.#list.show(this.#steps.length, hasMoved ? revealed : undefined);
  }

  /**
   * @param {HTMLElement} row
   * @param {HTMLElement[]} cells
   * @param {number} step
   */
  #fill(row, [time, verb, who, text], step) {
    const { run, scope, cursor, instance: shown } = this.#session;
    const instance = run.instance(step);
    const said = phrase(run.content(step), instance.machine.chart);
    setText(time, seconds(run.time(step)));
    setText(verb, said.verb);
    setName(who, scope === "instance" && instance === shown ? "" : nameOf(run, instance));
    setName(text, said.text, ["enter", "exit"].includes(said.verb) ? 18 : Infinity);
    verb.dataset.tone = said.tone;
    row.ariaSelected = String(step === this.#chosen);
    row.classList.toggle("begins", run.beginsCall(step));
    row.classList.toggle("later", step > cursor);
  }
}
