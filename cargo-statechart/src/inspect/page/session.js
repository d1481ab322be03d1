// What the user has chosen to look at.

import { Listing } from "#listing.js";
import { Run, countUpTo, lastUpTo } from "#run.js";

/** @import { Instance, Machine } from "#run.js" */

export class Session {
  run = new Run();
  /** @type {Instance | null} */
  instance = null;
  /** Whose steps are listed: `instance`, `machine` or `all`. */
  scope = "instance";
  filter = "";
  /** The open inner machines, each as the path of the states that hold it, such as `/3/2`. @type {Set<string>} */
  opened = new Set();

  /** `null` follows the run's end. @type {number | null} */
  #pausedAt = null;
  #listing = new Listing(this.run, () => false, "");
  #listingKey = "";
  #isDrawPending = false;
  #draw;

  /** @param {() => void} draw */
  constructor(draw) {
    this.#draw = draw;
  }

  /** The page shows the run as it was once this step had happened. */
  get cursor() {
    return this.#pausedAt ?? this.run.length - 1;
  }

  get isFollowing() {
    return this.#pausedAt === null;
  }

  /** The last listed step up to the cursor, or -1. */
  get chosenStep() {
    return lastUpTo(this.listing.steps, this.cursor);
  }

  get listing() {
    const { run, scope, instance } = this;
    const subject = scope === "instance" ? instance : scope === "machine" ? instance?.machine.instances[0] : null;
    const key = [run.revision, run.processes.length, scope, subject?.id, this.filter].join(" ");
    if (key !== this.#listingKey) {
      /** @param {Instance} other */
      const isInScope = (other) =>
        scope === "all" || (scope === "machine" ? other.machine === instance?.machine : other.isWithin(instance));
      this.#listing = new Listing(run, isInScope, this.filter);
      this.#listingKey = key;
    }
    this.#listing.catchUp();
    return this.#listing;
  }

  /** Draws the page again, once however often it is called before the next frame. */
  changed() {
    this.instance ??= this.run.instances[0] ?? null;
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      this.#draw();
    });
  }

  /** @param {Instance} instance */
  chooseInstance(instance) {
    if (instance.machine !== this.instance?.machine) this.opened.clear();
    this.instance = instance;
    this.changed();
  }

  /** @param {Machine} machine */
  chooseMachine({ instances }) {
    const isRunning = (/** @type {Instance} */ { steps, finishedAt }) => steps[0] <= this.cursor && this.cursor < finishedAt;
    const instance = instances.find(isRunning) ?? instances[0];
    if (instance) this.chooseInstance(instance);
  }

  /**
   * Goes to `step`, and shows its instance unless that is inside the one shown.
   * @param {number} step
   */
  chooseStep(step) {
    const instance = this.run.instance(step);
    if (!instance.isWithin(this.instance)) this.chooseInstance(instance);
    this.pauseAt(step);
  }

  /** @param {number} step */
  pauseAt(step) {
    if (this.run.length > 0) this.#pausedAt = step;
    this.changed();
  }

  follow() {
    this.#pausedAt = null;
    this.changed();
  }

  togglePause() {
    if (this.isFollowing) this.pauseAt(this.cursor);
    else this.follow();
  }

  /**
   * Goes forward or back through `steps`, and stops at their ends.
   * @param {number[]} steps
   * @param {number} distance
   */
  move(steps, distance) {
    const from = distance > 0 ? countUpTo(steps, this.cursor) - 1 : countUpTo(steps, this.chosenStep - 1);
    const step = steps[Math.max(0, Math.min(from + distance, steps.length - 1))];
    if (distance > 0 ? step > this.cursor : step <= this.cursor) this.chooseStep(step);
  }

  goToFirst() {
    const [first] = this.listing.steps;
    if (first !== undefined) this.chooseStep(first);
  }

  /** @param {string} path */
  toggleInner(path) {
    if (!this.opened.delete(path)) this.opened.add(path);
    this.changed();
  }
}
