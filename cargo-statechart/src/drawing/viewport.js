// Panning and zooming the diagrams.

import { byId } from "#dom.js";

/** @typedef {{ x: number, y: number, width: number, height: number }} Box In the pixels of the unscaled canvas. */

const MARGIN = 16;
const LEAST_SCALE = 0.02;
const MOST_SCALE = 5;
/** A diagram's smallest text has 12 pixels, and at this scale still has 11. */
const LEAST_READABLE_SCALE = 0.92;
/** How much of its surroundings comes into view with a state. */
const SURROUNDINGS = 60;
/** A pointer that moves less than this many pixels is clicking. */
const DRAG_DISTANCE = 4;
export const ZOOM_STEP = 1.25;

export class Viewport {
  #stage = byId("stage");
  #canvas = byId("canvas");
  #x = 0;
  #y = 0;
  #scale = 1;
  /** Who has placed the diagrams: `read` keeps them readable and `fit` whole, until the user moves them by `hand`. */
  #mode = "read";
  /** What `read` keeps in sight. @type {Element | null} */
  #subject = null;
  #onMoved;

  /** @param {() => void} onMoved */
  constructor(onMoved) {
    const stage = this.#stage;
    this.#onMoved = onMoved;
    new ResizeObserver(() => this.arrange(false)).observe(stage);
    byId("zoom-in").addEventListener("click", () => this.zoom(ZOOM_STEP));
    byId("zoom-out").addEventListener("click", () => this.zoom(1 / ZOOM_STEP));
    byId("zoom-fit").addEventListener("click", () => this.fit());
    byId("zoom-read").addEventListener("click", () => this.arrange(true));
    stage.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    stage.addEventListener("pointerdown", (event) => event.button === 0 && this.#drag(event));
  }

  /** @returns {Box} */
  get inView() {
    const scale = this.#scale;
    return { x: -this.#x / scale, y: -this.#y / scale, width: this.#stage.clientWidth / scale, height: this.#stage.clientHeight / scale };
  }

  get showsAll() {
    return contains(this.inView, { x: 0, y: 0, width: this.#canvas.offsetWidth, height: this.#canvas.offsetHeight });
  }

  /**
   * @param {Element} part
   * @returns {Box}
   */
  boxOf(part) {
    const origin = this.#canvas.getBoundingClientRect();
    const { x, y, width, height } = part.getBoundingClientRect();
    const scale = this.#scale;
    return { x: (x - origin.x) / scale, y: (y - origin.y) / scale, width: width / scale, height: height / scale };
  }

  /**
   * For when the diagrams or their room have changed.
   * @param {boolean} isAfresh Whether to forget how the user has moved them.
   */
  arrange(isAfresh) {
    if (isAfresh) this.#mode = "read";
    if (this.#mode !== "hand") {
      const { clientWidth: width, clientHeight: height } = this.#stage;
      const fitting = Math.min((width - 2 * MARGIN) / this.#canvas.offsetWidth, (height - 2 * MARGIN) / this.#canvas.offsetHeight);
      this.#placeWithin(this.#x, this.#y, clamp(fitting || 1, this.#mode === "fit" ? LEAST_SCALE : LEAST_READABLE_SCALE, 1));
      if (this.#subject?.isConnected) this.reveal(this.#subject);
    }
    this.#onMoved();
  }

  fit() {
    this.#mode = "fit";
    this.arrange(false);
  }

  /**
   * Brings `part` into view, now and when the room changes.
   * @param {Element} part
   * @param {boolean} isAskedFor Otherwise, diagrams that the user has moved stay where they are.
   */
  keepInSight(part, isAskedFor) {
    if (isAskedFor || (part !== this.#subject && this.#mode !== "hand")) this.reveal(part);
    this.#subject = part;
  }

  /**
   * Shows `part` at a size for reading, and stays there.
   * @param {Element} part
   */
  visit(part) {
    this.#place(this.#x, this.#y, Math.max(this.#scale, LEAST_READABLE_SCALE));
    this.reveal(part);
    this.#mode = "hand";
  }

  /** @param {{ x: number, y: number }} point On the canvas. */
  centreOn({ x, y }) {
    this.#mode = "hand";
    this.#placeWithin(this.#stage.clientWidth / 2 - x * this.#scale, this.#stage.clientHeight / 2 - y * this.#scale, this.#scale);
  }

  /**
   * The point at `x` and `y` on the stage stays where it is.
   * @param {number} factor
   */
  zoom(factor, x = this.#stage.clientWidth / 2, y = this.#stage.clientHeight / 2) {
    const scale = clamp(this.#scale * factor, LEAST_SCALE, MOST_SCALE);
    const growth = scale / this.#scale;
    this.#mode = "hand";
    this.#place(x - (x - this.#x) * growth, y - (y - this.#y) * growth, scale);
  }

  /**
   * Moves nothing if `part` is well in view. Of a state that is larger than the view, it shows the heading.
   * @param {Element} part
   */
  reveal(part) {
    const view = this.inView;
    let box = this.boxOf(part);
    if (box.width > view.width || box.height > view.height) box = this.boxOf(part.querySelector("g[font-size]") ?? part);
    const around = { x: box.x - SURROUNDINGS, y: box.y - SURROUNDINGS, width: box.width + 2 * SURROUNDINGS, height: box.height + 2 * SURROUNDINGS };
    const overview = byId("overview");
    const isCovered = () => !this.showsAll && overlap(this.boxOf(overview), box);
    const scale = this.#scale;
    if (!contains(view, around) || isCovered()) {
      this.#placeWithin((view.width / 2 - box.x - box.width / 2) * scale, (view.height / 2 - box.y - box.height / 2) * scale, scale);
    }
    if (isCovered()) this.#place(this.#x, this.#y + (this.boxOf(overview).y - box.y - box.height) * scale - MARGIN, scale);
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    event.preventDefault();
    const { left, top } = this.#stage.getBoundingClientRect();
    // A pinch comes as small turns of the wheel with Ctrl held.
    const rate = event.ctrlKey ? 0.01 : 0.002;
    this.zoom(Math.exp(-Math.max(-0.4, Math.min(event.deltaY * rate, 0.4))), event.clientX - left, event.clientY - top);
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    const stage = this.#stage;
    const x = this.#x - down.clientX;
    const y = this.#y - down.clientY;
    const drag = new AbortController();
    /** @param {PointerEvent} move */
    const onMove = ({ pointerId, clientX, clientY }) => {
      if (pointerId !== down.pointerId) return;
      // With the pointer captured, letting go clicks nothing in the diagram.
      if (Math.hypot(clientX - down.clientX, clientY - down.clientY) >= DRAG_DISTANCE) stage.setPointerCapture(pointerId);
      if (!stage.hasPointerCapture(pointerId)) return;
      this.#mode = "hand";
      this.#place(x + clientX, y + clientY, this.#scale);
    };
    addEventListener("pointermove", onMove, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), { signal: drag.signal });
  }

  /**
   * Along each axis, centres the diagrams if they fit, and otherwise leaves no more than a margin empty.
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #placeWithin(x, y, scale) {
    /** @type {(offset: number, room: number, length: number) => number} */
    const within = (offset, room, length) => (length <= room ? (room - length) / 2 : clamp(offset, room - length - MARGIN, MARGIN));
    const { offsetWidth, offsetHeight } = this.#canvas;
    this.#place(within(x, this.#stage.clientWidth, offsetWidth * scale), within(y, this.#stage.clientHeight, offsetHeight * scale), scale);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #place(x, y, scale) {
    this.#x = x;
    this.#y = y;
    this.#scale = scale;
    this.#canvas.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.#onMoved();
  }
}

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @type {(outer: Box, inner: Box) => boolean} */
const contains = (outer, inner) =>
  outer.x <= inner.x && outer.y <= inner.y && inner.x + inner.width <= outer.x + outer.width && inner.y + inner.height <= outer.y + outer.height;

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
