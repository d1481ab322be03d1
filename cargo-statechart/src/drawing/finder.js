// Finds states in the diagrams by their names and labels.

import { byId, inputById, setText } from "#dom.js";

/** @import { Viewport } from "#viewport.js" */

export class Finder {
  #input = inputById("find");
  /** @type {Element[]} */
  #matches = [];
  #place = 0;
  #viewport;
  #onMarked;

  /**
   * @param {Viewport} viewport
   * @param {() => void} onMarked
   */
  constructor(viewport, onMarked) {
    this.#viewport = viewport;
    this.#onMarked = onMarked;
    this.#input.addEventListener("input", () => {
      this.mark();
      this.#goTo(0);
    });
    this.#input.addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && this.#goTo(this.#place + (shiftKey ? -1 : 1)));
  }

  /** A state that has just the wanted name or label comes first. */
  mark() {
    const wanted = plain(this.#input.value);
    const states = [...byId("canvas").querySelectorAll("[data-state]:not(.sc-machine)")];
    const matches = wanted === "" ? [] : states.filter((state) => namesOf(state).join(" ").includes(wanted));
    const isExact = (/** @type {Element} */ state) => Number(namesOf(state).includes(wanted));
    this.#matches = matches.sort((a, b) => isExact(b) - isExact(a));
    for (const state of states) state.classList.toggle("found", matches.includes(state));
    setText(byId("found"), wanted === "" ? "" : `${matches.length} found`);
    this.#onMarked();
  }

  /** @param {number} place */
  #goTo(place) {
    const { length } = this.#matches;
    if (length === 0) return;
    this.#place = (place + length) % length;
    setText(byId("found"), `${this.#place + 1} of ${length}`);
    this.#viewport.visit(this.#matches[this.#place]);
  }
}

/** @param {string} text */
const plain = (text) => text.trim().toLowerCase();

/**
 * A heading that is cut or labelled has a tooltip with the whole label, and the name below it.
 * @param {Element} state
 */
function namesOf(state) {
  const heading = state.querySelector("g[font-size]");
  return ((heading?.querySelector("title") ?? heading)?.textContent ?? "").split("\n").map(plain);
}
