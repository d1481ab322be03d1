// How the program is doing: its status, its panics, the errors of its build, and warnings about its traces.

import { byId, element, setText } from "#dom.js";
import { blockName, count, nameOf, panicPlace, statusText } from "#wording.js";

/** @import { Panic } from "#batch.js" */
/** @import { Session } from "#session.js" */

/** Of more panics, the banner has the first, which may have caused the others, and the latest. */
const MOST_PANICS = 20;

export class Banner {
  #errors = element("pre", "");
  #drawnPanics = "";
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#errors.id = "errors";
    byId("empty").after(this.#errors);
  }

  draw() {
    const { processes, status, notices, panics, length } = this.#session.run;
    if (processes.length > 0) {
      const program = processes[0].program + (processes.length === 1 ? "" : ` and ${processes.length - 1} more`);
      setText(byId("program"), program);
      document.title = `${program} · Statechart inspector`;
    }
    setText(byId("status"), statusText(status, panics.length > 0));
    byId("status").dataset.kind = panics.length > 0 ? "failed" : status.kind;
    const warnings = byId("warnings");
    warnings.append(...notices.slice(warnings.childElementCount).map((notice) => element("p", "", notice)));
    this.#errors.hidden = status.kind !== "build_failed";
    if (!this.#errors.hidden) setText(this.#errors, status.text || "Cargo has printed the cause in the terminal.");
    /** @type {Record<string, string | undefined>} */
    const waiting = { building: "Cargo is building the program…", running: "Waiting for the first step…" };
    byId("empty").hidden = length > 0 || !this.#errors.hidden;
    setText(byId("empty"), waiting[status.kind] ?? "No machine took a step.");
    this.#drawPanics();
  }

  #drawPanics() {
    const { run } = this.#session;
    const { panics } = run;
    const shown = panics.length > MOST_PANICS ? [panics[0], ...panics.slice(1 - MOST_PANICS)] : panics;
    // The step of a panic can come in a later batch.
    const key = `${panics.length} ${shown.map((panic) => panic.own)}`;
    if (key === this.#drawnPanics) return;
    this.#drawnPanics = key;
    /** @type {HTMLElement[]} */
    const rows = shown.map((panic) => this.#row(panic));
    const more = panics.length - shown.length;
    byId("banner").replaceChildren(...(more > 0 ? rows.toSpliced(1, 0, element("p", "", `… and ${count(more)} more`)) : rows));
  }

  /** @param {Panic} panic */
  #row(panic) {
    const session = this.#session;
    const { run } = session;
    const step = panic.own ?? -1;
    const instance = step < 0 ? null : run.instance(step);
    const block = instance && run.content(step).detail ? `: ${blockName(instance.machine.chart, run.content(step))}` : "";
    const row = element(
      "button",
      "",
      element("strong", "", "Panic"),
      element("code", "", panic.message ?? "The trace does not have its message."),
      element("span", "", panicPlace(run, panic).join(" · ")),
      element("span", "lead", instance ? `${nameOf(run, instance)}${block} →` : "The last step before it →"),
    );
    row.addEventListener("click", () => {
      const target = step < 0 ? panic.step - 1 : step;
      if (target >= 0) session.goTo(target);
    });
    return row;
  }
}
