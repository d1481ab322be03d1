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
  /** Counts the times that the user has chosen a step or an instance. */
  choices = 0;
  /** The path of an inner machine that the user has opened, until it has been brought into view. @type {string | null} */
  justOpened = null;

  /** The inner machines that the user has opened, each as the path of the states that hold it. @type {Set<string>} */
  #opened = new Set();
  /** Those that the user has closed since the last choice, though the chosen step is in them. @type {Set<string>} */
  #closed = new Set();
  /** `null` follows the run's end. @type {number | null} */
  #pausedAt = null;
  #chosen = { key: "", step: -1 };
  #listing = new Listing(this.run, () => false, "");
  #listingKey = "";
  #isDrawPending = false;
  #draw;

  /** @param {() => void} draw */
  constructor(draw) {
    this.#draw = draw;
  }

  /** Where the timeline stands. */
  get position() {
    return this.#pausedAt ?? this.run.length - 1;
  }

  /**
   * The page shows the run as it was once this step had happened. A filter can hide steps of the shown
   * instance, so the page then stays at the chosen step.
   */
  get cursor() {
    return this.filter.trim() !== "" && this.chosenStep >= 0 ? this.chosenStep : this.position;
  }

  get isFollowing() {
    return this.#pausedAt === null;
  }

  /** The last listed step up to the position that is of the shown instance or its inner machines, or -1. */
  get chosenStep() {
    const { run, instance, position, listing } = this;
    const key = `${this.#listingKey} ${instance?.id} ${position}`;
    if (key !== this.#chosen.key) {
      let place = countUpTo(listing.steps, position) - 1;
      while (place >= 0 && !run.instance(listing.steps[place]).isWithin(instance)) place -= 1;
      this.#chosen = { key, step: listing.steps[place] ?? -1 };
    }
    return this.#chosen.step;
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
    this.#show(instance);
    this.#noteChoice();
  }

  /**
   * Turns to the instance of a new panic, unless the user has paused.
   * @param {Instance} instance
   */
  noticePanic(instance) {
    if (this.isFollowing) this.#show(instance);
  }

  /**
   * @param {string} scope
   * @param {string} filter
   */
  list(scope, filter) {
    this.scope = scope;
    this.filter = filter;
    this.#showListed();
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
    this.#showOwner(step);
    this.pauseAt(step);
  }

  /**
   * Goes to `step` and its own instance, also if the filter hides it.
   * @param {number} step
   */
  goTo(step) {
    this.filter = "";
    this.#show(this.run.instance(step));
    this.pauseAt(step);
  }

  /**
   * Stays with the instance that is shown.
   * @param {number} step
   */
  pauseAt(step) {
    if (this.run.length > 0) this.#pausedAt = step;
    this.#noteChoice();
  }

  /** @param {number | null} step `null` follows the run's end. */
  scrubTo(step) {
    if (this.run.length > 0) this.#pausedAt = step;
    this.#showListed();
    this.#noteChoice();
  }

  follow() {
    this.scrubTo(null);
  }

  togglePause() {
    if (this.isFollowing) this.pauseAt(this.position);
    else this.follow();
  }

  /**
   * Goes forward or back through `steps`, and stops at their ends.
   * @param {number[]} steps
   * @param {number} distance
   */
  move(steps, distance) {
    const here = this.chosenStep < 0 ? this.position : this.chosenStep;
    const from = distance > 0 ? countUpTo(steps, here) - 1 : countUpTo(steps, here - 1);
    const step = steps[Math.max(0, Math.min(from + distance, steps.length - 1))];
    if (distance > 0 ? step > here : step <= here) this.chooseStep(step);
  }

  goToFirst() {
    const [first] = this.listing.steps;
    if (first !== undefined) this.chooseStep(first);
  }

  /**
   * The inner machine that took the chosen step is open, and so are those around it.
   * @param {string} path
   */
  isOpen(path) {
    const chosen = this.chosenStep < 0 ? "" : this.run.instance(this.chosenStep).pathIn(this.instance);
    return this.#opened.has(path) || (`${chosen}/`.startsWith(`${path}/`) && !this.#closed.has(path));
  }

  /** @param {string} path */
  toggleInner(path) {
    const [from, to] = this.isOpen(path) ? [this.#opened, this.#closed] : [this.#closed, this.#opened];
    from.delete(path);
    to.add(path);
    this.justOpened = path;
    this.changed();
  }

  #noteChoice() {
    this.choices += 1;
    this.#closed.clear();
    this.changed();
  }

  /** Shows the instance of the last listed step up to the position. */
  #showListed() {
    const step = lastUpTo(this.listing.steps, this.position);
    if (step >= 0) this.#showOwner(step);
  }

  /** @param {number} step */
  #showOwner(step) {
    const instance = this.run.instance(step);
    if (!instance.isWithin(this.instance)) this.#show(instance);
  }

  /** @param {Instance} instance */
  #show(instance) {
    if (instance.machine !== this.instance?.machine) this.#opened.clear();
    this.instance = instance;
  }
}
