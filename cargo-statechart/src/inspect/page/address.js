// Keeps the user's choice in the page's address, as `#step=69&instance=9`, so that a reload or a link shows the same.

import { isUnderWay } from "#batch.js";

/** @import { Session } from "#session.js" */

/** Browsers refuse to change an address too often. */
const PAUSE_MILLISECONDS = 100;

export class Address {
  hasNamedInstance = false;
  /** What the address asks for, until the run has it. @type {URLSearchParams | null} */
  #wanted = null;
  #isPausing = false;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#read();
    addEventListener("hashchange", () => {
      this.#read();
      this.follow();
    });
  }

  /** Goes where the address says, once that much of the run has come. */
  follow() {
    const wanted = this.#wanted;
    if (!wanted) return;
    const session = this.#session;
    const { run } = session;
    const [step, number, process] = ["step", "instance", "process"].map((key) => Math.max(0, parseInt(wanted.get(key) ?? "") || 0));
    const instance = run.numbered((process || 1) - 1, number);
    if (isUnderWay(run.status) && (step > run.length || (number > 0 && !instance))) return;
    this.#wanted = null;
    if (instance) session.chooseInstance(instance);
    if (step === 0 || run.length === 0) return;
    if (instance) session.pauseAt(Math.min(step, run.length) - 1);
    else session.chooseStep(Math.min(step, run.length) - 1);
  }

  draw() {
    const { choices, instance, isFollowing, cursor } = this.#session;
    if (this.#wanted || this.#isPausing || choices === 0 || !instance) return;
    const { process, number } = instance.origin;
    const parts = [isFollowing ? [] : `step=${cursor + 1}`, `instance=${number}`, process > 0 ? `process=${process + 1}` : []];
    const hash = `#${parts.flat().join("&")}`;
    if (hash === location.hash) return;
    history.replaceState(null, "", hash);
    this.#isPausing = true;
    setTimeout(() => {
      this.#isPausing = false;
      this.draw();
    }, PAUSE_MILLISECONDS);
  }

  #read() {
    this.#wanted = new URLSearchParams(location.hash.slice(1));
    this.hasNamedInstance = this.#wanted.has("instance") || this.#wanted.has("step");
  }
}
