// A list of any length that has elements only for the rows in view.

import { element } from "#dom.js";

/** As `.row` in page.css. */
const ROW_HEIGHT = 24;
/** Browsers cap an element's height. A longer list scrolls by more than a row for each row's height. */
const MOST_HEIGHT = 8_000_000;

export class VirtualList {
  #length = 0;
  /** The first row in view, with the fraction of it that is above the view. */
  #top = 0;
  #scrolledTo = 0;
  /** To ask for it in a draw would lay the page out once more. */
  #height = 0;
  /** The row to keep in view when that height changes, until the user scrolls. @type {number | undefined} */
  #revealed;
  #rows = element("div", "");
  #spacer = element("div", "", this.#rows);
  #scroller;
  #cells;
  #fill;

  /**
   * @param {HTMLElement} scroller
   * @param {string[]} cells The class of each part of a row.
   * @param {(row: HTMLElement, cells: HTMLElement[], index: number) => void} fill
   * @param {(index: number) => void} choose
   */
  constructor(scroller, cells, fill, choose) {
    this.#scroller = scroller;
    this.#cells = cells;
    this.#fill = fill;
    scroller.classList.add("virtual");
    scroller.append(this.#spacer);
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollTop === this.#scrolledTo) return;
      this.#scrolledTo = scroller.scrollTop;
      this.#revealed = undefined;
      this.#top = (scroller.scrollTop / Math.max(1, scroller.scrollHeight - scroller.clientHeight)) * this.#lastTop;
      this.#draw();
    });
    // In a live list, the row under the pointer may be another by the time the button comes up.
    this.#rows.addEventListener("mousedown", ({ target, button }) => {
      const place = [...this.#rows.children].findIndex((row) => row.contains(/** @type {Node} */ (target)));
      if (place >= 0 && button === 0) choose(Math.floor(this.#top) + place);
    });
    new ResizeObserver(() => {
      this.#height = scroller.clientHeight;
      this.show(this.#length, this.#revealed);
    }).observe(scroller);
  }

  /**
   * @param {number} length
   * @param {number} [revealed] A row to bring into view.
   */
  show(length, revealed) {
    this.#length = length;
    this.#spacer.style.height = `${Math.min(length * ROW_HEIGHT, MOST_HEIGHT)}px`;
    let top = this.#top;
    if (revealed !== undefined) {
      this.#revealed = revealed;
      const margin = Math.min(3, this.#rowsInView / 3);
      top = Math.max(Math.min(top, revealed - margin), revealed + 1 + margin - this.#rowsInView);
    }
    this.#top = Math.max(0, Math.min(top, this.#lastTop));
    this.#draw();
    // After all other changes to the page, so that one layout serves them all.
    queueMicrotask(() => this.#scroll());
  }

  #scroll() {
    const scroller = this.#scroller;
    const offset = (this.#top / (this.#lastTop || 1)) * (scroller.scrollHeight - scroller.clientHeight);
    // Setting it would stop a scroll that the user has under way.
    if (Math.abs(offset - this.#scrolledTo) < 1) return;
    scroller.scrollTop = offset;
    this.#scrolledTo = scroller.scrollTop;
  }

  get #rowsInView() {
    return this.#height / ROW_HEIGHT;
  }

  get #lastTop() {
    return Math.max(0, this.#length - this.#rowsInView);
  }

  #draw() {
    const first = Math.floor(this.#top);
    const count = Math.min(Math.ceil(this.#rowsInView) + 1, this.#length - first);
    const rows = this.#rows;
    while (rows.childElementCount > count) rows.lastElementChild?.remove();
    while (rows.childElementCount < count) {
      const row = element("div", "row", ...this.#cells.map((cell) => element("span", cell)));
      row.role = "option";
      rows.append(row);
    }
    rows.style.translate = `0 ${Math.round((first - this.#top) * ROW_HEIGHT)}px`;
    childrenOf(rows).forEach((row, place) => this.#fill(row, childrenOf(row), first + place));
  }
}

/** @param {HTMLElement} parent */
const childrenOf = (parent) => /** @type {HTMLElement[]} */ ([...parent.children]);
