// Which steps the list shows.

import { nameOf, phrase } from "#wording.js";

/** @import { Instance, Run } from "#run.js" */

/** Each word of a filter has one bit, and the bit above them marks an instance that is out of scope. */
const MOST_WORDS = 29;
const OUT_OF_SCOPE = 1 << MOST_WORDS;

const INSIDE_WORD = /^\p{L}\p{Ll}$/u;

export class Listing {
  /** @type {number[]} */
  steps = [];
  /** Those of `steps` that take a transition. @type {number[]} */
  transitions = [];

  #scanned = 0;
  /** The words that each content has, as bits; and so for each text and instance. @type {number[]} */
  #contentBits = [];
  /** @type {number[]} */
  #textBits = [];
  /** @type {number[]} */
  #instanceBits = [];
  #run;
  #isInScope;
  #words;
  #patterns;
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
    this.#patterns = this.#words.map((word) => RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi"));
  }

  /** Takes in the steps that the run has gained. */
  catchUp() {
    const run = this.#run;
    for (const instance of run.instances.slice(this.#instanceBits.length)) {
      this.#instanceBits.push(this.#isInScope(instance) ? this.#nameBits(nameOf(run, instance)) : OUT_OF_SCOPE);
    }
    for (const content of run.contents.slice(this.#contentBits.length)) {
      const { verb, text } = phrase(content, run.machines[content.chart].chart);
      this.#contentBits.push(this.#bits(`${verb} ${text}`));
    }
    const hasWords = this.#words.length > 0;
    if (hasWords) for (const text of run.texts.slice(this.#textBits.length)) this.#textBits.push(this.#bits(text));
    for (let step = this.#scanned; step < run.length; step++) {
      let bits = this.#instanceBits[run.instanceId(step)];
      if (hasWords) bits |= this.#contentBits[run.contentId(step)] | this.#textBits[run.textId(step)];
      if (bits !== this.#wanted) continue;
      this.steps.push(step);
      if (run.kind(step) === "take") this.transitions.push(step);
    }
    this.#scanned = run.length;
  }

  /** @param {string} text */
  #bits(text) {
    let bits = 0;
    for (let bit = 0; bit < this.#patterns.length; bit++) if (beginsWord(text, this.#patterns[bit])) bits |= 1 << bit;
    return bits;
  }

  /**
   * An instance's name is in all its steps, so only a whole word of it matches.
   * @param {string} name
   */
  #nameBits(name) {
    const words = this.#words.length === 0 ? [] : name.toLowerCase().split(" ");
    return this.#words.reduce((bits, word, bit) => (words.includes(word) ? bits | (1 << bit) : bits), 0);
  }
}

/**
 * Whether `word` is in `text` other than in the middle of a word: `up` is in `WindUp`, and not in `Group`.
 * @param {string} text
 * @param {RegExp} word
 */
function beginsWord(text, word) {
  word.lastIndex = 0;
  for (let match; (match = word.exec(text)); word.lastIndex = match.index + 1) {
    if (match.index === 0 || !INSIDE_WORD.test(text.slice(match.index - 1, match.index + 1))) return true;
  }
  return false;
}
