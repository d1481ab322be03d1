// What both pages have around their diagrams: a viewport, its overview, a finder, the theme and the panels' folds.

import { byId } from "#dom.js";
import { Finder } from "#finder.js";
import { Overview } from "#overview.js";
import { Viewport, ZOOM_STEP } from "#viewport.js";

const THEME = "statechart-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const { dataset } = document.documentElement;

export const isDark = () => (dataset.theme ? dataset.theme === "dark" : prefersDark.matches);

export class Viewer {
  viewport = new Viewport(() => this.#overview.drawWindow());
  /** @type {Overview} */
  #overview = new Overview(this.viewport);
  #finder = new Finder(this.viewport, () => this.marksChanged());

  /**
   * @param {(event: KeyboardEvent) => (() => void) | undefined} actionFor What the page's own keys do.
   * @param {() => void} onThemeChanged
   */
  constructor(actionFor, onThemeChanged) {
    addEventListener("keydown", (event) => this.#onKey(event, actionFor));
    // After a click, Space is for the page, and not for pressing that button again.
    addEventListener("click", ({ target, detail }) => detail > 0 && target instanceof Element && target.closest("button")?.blur());
    for (const button of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-folds]"))) {
      const panel = /** @type {HTMLElement | null} */ (document.querySelector(button.dataset.folds ?? ""));
      button.hidden = !panel;
      button.addEventListener("click", () => (button.ariaExpanded = String(!panel?.toggleAttribute("hidden"))));
    }
    keepTheme(onThemeChanged);
  }

  /** @param {Element[]} sheets */
  show(sheets) {
    const canvas = byId("canvas");
    const isAnotherMachine = canvas.firstElementChild !== sheets[0];
    canvas.replaceChildren(...sheets);
    this.#overview.measure();
    this.viewport.arrange(isAnotherMachine);
    this.#finder.mark();
  }

  /** For when classes in the diagrams have changed. */
  marksChanged() {
    this.#overview.drawMarks();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {(event: KeyboardEvent) => (() => void) | undefined} actionFor
   */
  #onKey(event, actionFor) {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target instanceof HTMLInputElement && target.type === "search") {
      if (key === "Escape" || (key === "Enter" && target.id !== "find")) target.blur();
      return;
    }
    const { viewport } = this;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      "+": () => viewport.zoom(ZOOM_STEP),
      "=": () => viewport.zoom(ZOOM_STEP),
      "-": () => viewport.zoom(1 / ZOOM_STEP),
      0: () => viewport.fit(),
      1: () => viewport.arrange(true),
      f: () => byId("find").focus(),
    };
    const action = actions[key.toLowerCase()] ?? actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  }
}

/** @param {() => void} onChanged */
function keepTheme(onChanged) {
  prefersDark.addEventListener("change", onChanged);
  withStorage((storage) => (dataset.theme = storage.getItem(THEME) ?? ""));
  byId("theme").addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME, dataset.theme ?? ""));
    onChanged();
  });
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A page in a sandbox, as CI services show their files, has none.
  }
}
