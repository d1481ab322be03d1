// Puts the page together, and feeds it the run.

import { batches } from "#batch.js";
import { Details } from "#details.js";
import { byId, element, setText } from "#dom.js";
import { Session } from "#session.js";
import { Sheets } from "#sheets.js";
import { Sidebar } from "#sidebar.js";
import { Steps } from "#steps.js";
import { Timeline } from "#timeline.js";
import { Viewport, ZOOM_STEP } from "#viewport.js";
import { statusText } from "#wording.js";

const PAGE_OF_STEPS = 20;

const session = new Session(() => {
  drawHeader();
  for (const view of views) view.draw();
});
const viewport = new Viewport();
const sidebar = new Sidebar(session);
const views = [sidebar, new Sheets(session, () => viewport.fit()), new Steps(session), new Details(session), new Timeline(session)];

function drawHeader() {
  const { processes, status, notices, length } = session.run;
  if (processes.length > 0) {
    const program = processes.length === 1 ? processes[0] : `${processes[0]} and ${processes.length - 1} more`;
    setText(byId("program"), program);
    document.title = `${program} · Statechart inspector`;
  }
  setText(byId("status"), statusText(status));
  byId("status").dataset.kind = status.kind;
  const shown = byId("notices");
  shown.append(...notices.slice(shown.childElementCount).map((notice) => element("p", "", notice)));
  byId("empty").hidden = length > 0;
  setText(byId("empty"), status.kind === "running" ? "Waiting for the first step…" : "No machine took a step.");
}

/** @param {KeyboardEvent} event */
function actionFor({ key, shiftKey, target }) {
  const move = (/** @type {number} */ distance) => () =>
    session.move(shiftKey ? session.listing.transitions : session.listing.steps, distance);
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    ArrowUp: move(-1),
    ArrowDown: move(1),
    PageUp: move(-PAGE_OF_STEPS),
    PageDown: move(PAGE_OF_STEPS),
    Home: () => session.goToFirst(),
    End: () => session.follow(),
    " ": target instanceof HTMLButtonElement ? undefined : () => session.togglePause(),
    "[": () => sidebar.move(-1),
    "]": () => sidebar.move(1),
    "/": () => byId("step-filter").focus(),
    "+": () => viewport.zoom(ZOOM_STEP),
    "=": () => viewport.zoom(ZOOM_STEP),
    "-": () => viewport.zoom(1 / ZOOM_STEP),
    0: () => viewport.fit(),
  };
  return actions[key];
}

addEventListener("keydown", (event) => {
  const { target } = event;
  if (target instanceof HTMLElement && target.matches("input[type=search], select")) {
    if (event.key === "Enter" && target instanceof HTMLInputElement) target.blur();
    return;
  }
  const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

// After a click, Space is for pausing, and not for pressing that button again.
addEventListener("click", ({ target, detail }) => detail > 0 && target instanceof Element && target.closest("button")?.blur());

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => session.changed());
byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = isDark ? "light" : "dark";
  session.changed();
});

try {
  for await (const batch of batches()) {
    session.run.add(batch);
    session.changed();
  }
} catch (error) {
  console.warn(error);
  session.run.status = { kind: "lost" };
  session.changed();
}
