// Which steps the list shows.

import { nameOf, phrase } from "#wording.js";

/** @import { Instance, Run } from "#run.js" */

/** Each word of a filter has one bit, and the bit above them marks an instance that is out of scope. */
const MOST_WORDS = 29;
const OUT_OF_SCOPE = 1 << MOST_WORDS;

export class Listing {
  /** @type {number[]} */
  steps = [];
  /** Those of `steps` that take a transition. @type {number[]} */
  transitions = [];

  #scanned = 0;
  /** The words that each content has, as bits. Many steps share a content. @type {number[]} */
  #contentBits = [];
  /** @type {number[]} */
  #instanceBits = [];
  #run;
  #isInScope;
  #words;
  #wanted = 0;

  /**
   * @param {Run} run
   * @param {(instance: Instance) => boolean} isInScope
   * @param {string} filter Words that a step must have, and words after a `-` that it must not.
   */
  constructor(run, isInScope, filter) {
    this.#run = run;
    this.#isInScope = isInScope;
    const words = filter.toLowerCase().split(/\s+/).filter((word) => word !== "" && word !== "-");
    this.#words = words.slice(0, MOST_WORDS).map((word, bit) => {
      if (word.startsWith("-")) return word.slice(1);
      this.#wanted |= 1 << bit;
      return word;
    });
  }

  /** Takes in the steps that the run has gained. */
  catchUp() {
    const run = this.#run;
    for (const instance of run.instances.slice(this.#instanceBits.length)) {
      this.#instanceBits.push(this.#isInScope(instance) ? this.#bits(nameOf(run, instance)) : OUT_OF_SCOPE);
    }
    while (this.#contentBits.length < run.contents.length) this.#contentBits.push(-1);
    for (let step = this.#scanned; step < run.length; step++) {
      const ofInstance = this.#instanceBits[run.instanceId(step)];
      if (ofInstance === OUT_OF_SCOPE || (ofInstance | this.#bitsOfContent(run.contentId(step))) !== this.#wanted) continue;
      this.steps.push(step);
      if (run.content(step).kind === "take") this.transitions.push(step);
    }
    this.#scanned = run.length;
  }

  /** @param {number} id */
  #bitsOfContent(id) {
    if (this.#words.length === 0) return 0;
    if (this.#contentBits[id] < 0) {
      const content = this.#run.contents[id];
      const { verb, text } = phrase(content, this.#run.machines[content.chart].chart);
      this.#contentBits[id] = this.#bits(`${verb} ${text}`);
    }
    return this.#contentBits[id];
  }

  /** @param {string} text */
  #bits(text) {
    const lower = text.toLowerCase();
    return this.#words.reduce((bits, word, bit) => (lower.includes(word) ? bits | (1 << bit) : bits), 0);
  }
}
