// A small map of all the diagrams, with a frame around what is in view. It shows while some are out of view.

import { byId } from "#dom.js";

/** @import { Box, Viewport } from "#viewport.js" */

const MOST_WIDTH = 170;
const MOST_HEIGHT = 130;
/** The map of a long, thin diagram is stretched to this. */
const LEAST_SIDE = 44;
/** The classes in a diagram that the map shows, most important first. */
const MARKS = ["found", "crashed", "missed", "active"];

export class Overview {
  #map = /** @type {SVGSVGElement} */ (/** @type {Element} */ (byId("overview")));
  #window = rectangle("window");
  /** Each state, and its rectangle in the map. @type {[Element, Element][]} */
  #states = [];
  #viewport;

  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.#viewport = viewport;
    const map = this.#map;
    const steer = (/** @type {PointerEvent} */ { pointerId, clientX, clientY }) => {
      if (!map.hasPointerCapture(pointerId)) return;
      viewport.centreOn(new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM()?.inverse()));
    };
    map.addEventListener("pointermove", steer);
    map.addEventListener("pointerdown", (event) => {
      map.setPointerCapture(event.pointerId);
      steer(event);
    });
  }

  measure() {
    const canvas = byId("canvas");
    const { offsetWidth: width, offsetHeight: height } = canvas;
    const scale = Math.min(MOST_WIDTH / (width || 1), MOST_HEIGHT / (height || 1));
    const side = (/** @type {number} */ length) => `${Math.max(LEAST_SIDE, length * scale)}px`;
    this.#map.setAttribute("viewBox", `0 0 ${width} ${height}`);
    Object.assign(this.#map.style, { width: side(width), height: side(height) });
    const copy = (/** @type {Element} */ part, /** @type {string} */ mark) => place(rectangle(mark), this.#viewport.boxOf(part));
    this.#states = [...canvas.querySelectorAll("[data-state]:not(.sc-machine)")].map((state) => [state, copy(state, "")]);
    const sheets = [...canvas.children].map((sheet) => copy(sheet, "sheet"));
    this.#map.replaceChildren(...sheets, ...this.#states.map(([, copy]) => copy), this.#window);
  }

  drawMarks() {
    for (const [state, copy] of this.#states) {
      const mark = MARKS.find((mark) => state.classList.contains(mark)) ?? "";
      if (copy.getAttribute("data-mark") !== mark) copy.setAttribute("data-mark", mark);
    }
  }

  drawWindow() {
    place(this.#window, this.#viewport.inView);
    this.#map.toggleAttribute("hidden", this.#viewport.showsAll);
  }
}

/** @param {string} mark */
function rectangle(mark) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  made.setAttribute("data-mark", mark);
  return made;
}

/**
 * @param {Element} rectangle
 * @param {Box} box
 */
function place(rectangle, box) {
  for (const [name, value] of Object.entries(box)) rectangle.setAttribute(name, String(value));
  return rectangle;
}
