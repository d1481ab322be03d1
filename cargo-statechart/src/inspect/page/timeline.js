// The timeline: every step of the run, with a bar where the listed ones are and a mark at each failure.

import { isUnderWay } from "#batch.js";
import { byId, inputById, setText } from "#dom.js";
import { countUpTo } from "#run.js";
import { isDark } from "#viewer.js";
import { count, seconds } from "#wording.js";

/** @import { Session } from "#session.js" */

const BAR_PITCH = 3;

export class Timeline {
  #slider = inputById("timeline");
  #ticks = /** @type {HTMLCanvasElement} */ (byId("ticks"));
  /** How many steps the slider spans. It does not grow under the pointer that drags it. */
  #span = 0;
  #isHeld = false;
  /** All that the ticks were drawn from, but for their room. @type {unknown[]} */
  #drawn = [];
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#slider.addEventListener("input", () => session.scrubTo(this.#slider.valueAsNumber));
    this.#slider.addEventListener("pointerdown", () => (this.#isHeld = true));
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => {
        this.#isHeld = false;
        session.changed();
      });
    }
    byId("first").addEventListener("click", () => session.goToFirst());
    byId("previous").addEventListener("click", () => session.move(session.listing.steps, -1));
    byId("next").addEventListener("click", () => session.move(session.listing.steps, 1));
    byId("live").addEventListener("click", () => session.follow());
    new ResizeObserver(() => this.#drawTicks()).observe(this.#ticks);
  }

  draw() {
    const { run, cursor, position, isFollowing } = this.#session;
    if (!this.#isHeld) {
      this.#span = run.length;
      this.#slider.max = String(Math.max(0, run.length - 1));
      this.#slider.value = String(position);
      // Room for the longest text, so that the track keeps its length.
      byId("position").style.minWidth = `${this.#position(run.length - 1).length}ch`;
    }
    setText(byId("position"), this.#position(cursor));
    this.#slider.ariaValueText = this.#position(cursor);
    const live = byId("live");
    const isRunning = isUnderWay(run.status);
    setText(live, isRunning ? "Live" : "End");
    live.ariaPressed = String(isFollowing && isRunning);
    const sources = [this.#session.listing, run.length, this.#span, isDark(), devicePixelRatio];
    if (sources.some((source, place) => source !== this.#drawn[place])) this.#drawTicks();
    this.#drawn = sources;
  }

  /** @param {number} step */
  #position(step) {
    const { run } = this.#session;
    return step < 0 ? "" : `${count(step + 1)} of ${count(run.length)} · ${seconds(run.time(step))} s`;
  }

  #drawTicks() {
    const { run, listing } = this.#session;
    const canvas = this.#ticks;
    const { clientWidth: width, clientHeight: height } = canvas;
    // The style sheet lends these two properties, since only real ones resolve to the theme's colours.
    const { color: barColour, caretColor: failureColour } = getComputedStyle(canvas);
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const bars = Math.floor(width / BAR_PITCH);
    const lastIn = (/** @type {number} */ bar) => Math.ceil(((bar + 1) * Math.max(1, this.#span - 1)) / (bars - 1)) - 1;
    /** @param {number[]} steps */
    const histogram = (steps) =>
      Array.from({ length: bars }, (_, bar) => countUpTo(steps, lastIn(bar)) - countUpTo(steps, lastIn(bar - 1)));
    const listed = histogram(listing.steps);
    const most = Math.max(...listed);
    pen.fillStyle = barColour;
    pen.globalAlpha = 0.45;
    listed.forEach((steps, bar) => {
      const tall = steps === 0 ? 0 : height * (0.2 + (0.5 * steps) / most);
      pen.fillRect(bar * BAR_PITCH, (height - tall) / 2, BAR_PITCH - 1, tall);
    });
    pen.fillStyle = failureColour;
    pen.globalAlpha = 1;
    histogram(run.failures).forEach((steps, bar) => steps > 0 && pen.fillRect(bar * BAR_PITCH, 0, BAR_PITCH - 1, height));
  }
}
