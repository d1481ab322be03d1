// Keeps the user's choice in the page's address, as `#step=69&instance=9`, so that a reload or a link shows the same.

import { isUnderWay } from "#batch.js";

/** @import { Session } from "#session.js" */

/** A change of address is slow, so of a quick series only the first and the last are made. */
const PAUSE_MILLISECONDS = 400;

export class Address {
  hasNamedInstance = false;
  /** What the address asks for, until the run has it. @type {URLSearchParams | null} */
  #wanted = null;
  #written = "";
  #pause = 0;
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
    if (this.#wanted || choices === 0 || !instance) return;
    const { process, number } = instance.origin;
    const parts = [isFollowing ? [] : `step=${cursor + 1}`, `instance=${number}`, process > 0 ? `process=${process + 1}` : []];
    const hash = `#${parts.flat().join("&")}`;
    if (hash === this.#written) return;
    this.#written = hash;
    const write = () => location.hash !== hash && history.replaceState(null, "", hash);
    if (this.#pause === 0) write();
    clearTimeout(this.#pause);
    this.#pause = window.setTimeout(() => {
      this.#pause = 0;
      write();
    }, PAUSE_MILLISECONDS);
  }

  #read() {
    clearTimeout(this.#pause);
    [this.#written, this.#pause] = ["", 0];
    this.#wanted = new URLSearchParams(location.hash.slice(1));
    this.hasNamedInstance = this.#wanted.has("instance") || this.#wanted.has("step");
  }
}
