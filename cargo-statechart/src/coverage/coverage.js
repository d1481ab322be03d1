// Ties the list of what was missed to the diagrams. The address names the chosen row.

import { Viewer } from "#viewer.js";

/** @type {(parent: ParentNode, selector: string | undefined) => HTMLElement[]} */
const all = (parent, selector) => (selector ? /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]) : []);

const viewer = new Viewer(() => undefined, () => {});
/** The diagram of each row, and the row's marks in it. @type {Map<HTMLElement, { sheet: HTMLElement, marks: HTMLElement[] }>} */
const rows = new Map();

for (const section of all(document, "nav section")) {
  const [sheet] = all(section, ".sheet");
  sheet.remove();
  sheet.hidden = false;
  for (const row of all(section, "a")) {
    const marks = all(sheet, row.dataset.marks);
    rows.set(row, { sheet, marks });
    // A second click changes no address.
    row.addEventListener("click", () => choose(row));
    for (const mark of marks) {
      mark.classList.add("missed");
      mark.role = "link";
      mark.addEventListener("click", (event) => {
        event.stopPropagation();
        all(document, "[data-folds=nav][aria-expanded=false]")[0]?.click();
        row.click();
      });
    }
  }
}

/** @param {HTMLElement | undefined} chosen */
function choose(chosen) {
  const own = chosen && rows.get(chosen);
  if (!own) return;
  for (const [row, { marks }] of rows) {
    row.ariaCurrent = String(row === chosen);
    for (const mark of marks) mark.classList.toggle("chosen", row === chosen);
  }
  if (!own.sheet.isConnected) viewer.show([own.sheet]);
  const subject = own.marks[0] ?? own.sheet.querySelector(".missed");
  if (subject) viewer.viewport.keepInSight(subject.querySelector("g[font-size]") ?? subject, true);
}

const named = () => [...rows.keys()].find(({ id }) => `#${id}` === location.hash);
addEventListener("hashchange", () => choose(named()));
choose(named() ?? all(document, "nav section:has(.part) .machine")[0] ?? all(document, ".machine")[0]);
