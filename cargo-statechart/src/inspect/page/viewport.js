// Panning and zooming the diagrams.

import { byId } from "#dom.js";

const MARGIN = 20;
const LEAST_SCALE = 0.05;
const MOST_SCALE = 5;
const MOST_FITTED_SCALE = 1.25;
/** A pointer that moves less than this many pixels is clicking. */
const DRAG_DISTANCE = 4;
export const ZOOM_STEP = 1.25;

export class Viewport {
  #stage = byId("stage");
  #canvas = byId("canvas");
  #x = 0;
  #y = 0;
  #scale = 1;
  #isFitted = true;

  constructor() {
    const stage = this.#stage;
    const resizes = new ResizeObserver(() => this.#isFitted && this.fit());
    resizes.observe(stage);
    resizes.observe(this.#canvas);
    byId("zoom-in").addEventListener("click", () => this.zoom(ZOOM_STEP));
    byId("zoom-out").addEventListener("click", () => this.zoom(1 / ZOOM_STEP));
    byId("zoom-fit").addEventListener("click", () => this.fit());
    stage.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    stage.addEventListener("pointerdown", (event) => event.button === 0 && this.#drag(event));
  }

  fit() {
    const { clientWidth: width, clientHeight: height } = this.#stage;
    const { offsetWidth, offsetHeight } = this.#canvas;
    const fitting = Math.min((width - 2 * MARGIN) / offsetWidth, (height - 2 * MARGIN) / offsetHeight);
    this.#scale = Math.max(LEAST_SCALE, Math.min(fitting, MOST_FITTED_SCALE));
    this.#place((width - offsetWidth * this.#scale) / 2, (height - offsetHeight * this.#scale) / 2);
    this.#isFitted = true;
  }

  /**
   * The point at `x` and `y` on the stage stays where it is.
   * @param {number} factor
   */
  zoom(factor, x = this.#stage.clientWidth / 2, y = this.#stage.clientHeight / 2) {
    const scale = Math.max(LEAST_SCALE, Math.min(this.#scale * factor, MOST_SCALE));
    const growth = scale / this.#scale;
    this.#scale = scale;
    this.#place(x - (x - this.#x) * growth, y - (y - this.#y) * growth);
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
      if (stage.hasPointerCapture(pointerId)) this.#place(x + clientX, y + clientY);
    };
    addEventListener("pointermove", onMove, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), { signal: drag.signal });
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #place(x, y) {
    this.#x = x;
    this.#y = y;
    this.#isFitted = false;
    this.#canvas.style.transform = `translate(${x}px, ${y}px) scale(${this.#scale})`;
  }
}
