// Puts the page together, and feeds it the run.

import { Address } from "#address.js";
import { Banner } from "#banner.js";
import { batches, nextRun } from "#batch.js";
import { Details } from "#details.js";
import { byId } from "#dom.js";
import { Session } from "#session.js";
import { Sheets } from "#sheets.js";
import { Sidebar } from "#sidebar.js";
import { Steps } from "#steps.js";
import { Timeline } from "#timeline.js";
import { Viewer } from "#viewer.js";

const PAGE_OF_STEPS = 20;

const session = new Session(() => {
  for (const view of views) view.draw();
});
const viewer = new Viewer(actionFor, () => session.changed());
const sidebar = new Sidebar(session);
const address = new Address(session);
// The sheets measure the page, so they come after the views that change it.
const views = [new Banner(session), sidebar, new Steps(session), new Details(session), new Timeline(session), new Sheets(session, viewer), address];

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
    " ": target instanceof HTMLButtonElement || target instanceof HTMLSelectElement ? undefined : () => session.togglePause(),
    "[": () => sidebar.move(-1),
    "]": () => sidebar.move(1),
    "/": () => byId("step-filter").focus(),
  };
  return actions[key];
}

try {
  const { run } = session;
  for await (const batch of batches()) {
    const known = run.failures.length;
    run.add(batch);
    // An outer machine has a `panic` step too, after the inner one's.
    const steps = run.failures.length === known ? [] : run.panics.map((panic) => panic.own ?? -1);
    const crash = steps.findLast((step) => step >= run.failures[known]);
    if (crash !== undefined && !address.hasNamedInstance) session.noticePanic(run.instance(crash));
    address.follow();
    session.changed();
  }
} catch (error) {
  console.warn(error);
  session.run.status = { kind: "lost" };
  session.changed();
}

const key = document.getElementById("key")?.textContent;
if (key) nextRun(key).then((path) => location.replace(path));
