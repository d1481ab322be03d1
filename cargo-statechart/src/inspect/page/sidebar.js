// The machines, how many instances are in each state, and the instances.

import { byId, element, inputById, setName, setText } from "#dom.js";
import { VirtualList } from "#virtual-list.js";
import { count, nameOf, processName, situation } from "#wording.js";

/** @import { Instance, Machine } from "#run.js" */
/** @import { Session } from "#session.js" */

export class Sidebar {
  /** @type {Machine | null} */
  #machine = null;
  /** Only instances in this state are listed. @type {number | null} */
  #state = null;
  /** @type {Instance[]} */
  #listed = [];
  /** @type {Instance | null} */
  #revealed = null;
  #search = inputById("instance-filter");
  #session;
  #list;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.#search.addEventListener("input", () => session.changed());
    this.#list = new VirtualList(
      byId("instances"),
      ["name", "aside"],
      (row, [name, where], index) => {
        const instance = this.#listed[index];
        setName(name, nameOf(session.run, instance));
        setName(where, situation(session.run, instance, session.cursor), 8);
        row.title = `${name.textContent}: ${where.textContent}`;
        row.ariaSelected = String(instance === session.instance);
        row.classList.toggle("faded", instance.finishedAt <= session.cursor);
      },
      (index) => session.chooseInstance(this.#listed[index]),
    );
  }

  draw() {
    const { instance, cursor } = this.#session;
    this.#drawProcesses();
    this.#drawMachines();
    if (!instance) return;
    if (instance.machine !== this.#machine) this.#addStates(instance.machine);
    const started = instance.machine.instances.filter(({ steps }) => steps[0] <= cursor);
    this.#drawStates(instance, started);
    this.#drawInstances(instance, started);
  }

  /**
   * Chooses the instance that is `distance` rows from the chosen one.
   * @param {number} distance
   */
  move(distance) {
    const place = this.#listed.findIndex((instance) => instance === this.#session.instance);
    const instance = this.#listed[place < 0 ? 0 : place + distance];
    if (instance) this.#session.chooseInstance(instance);
  }

  #drawProcesses() {
    const { run } = this.#session;
    const rows = byId("processes");
    rows.hidden = byId("processes-title").hidden = run.processes.length < 2;
    for (let process = rows.childElementCount; process < run.processes.length; process++) {
      const name = element("span", "name", processName(run, process));
      rows.append(element("div", "row", element("span", "aside", `#${process + 1}`), name));
    }
  }

  #drawMachines() {
    const { run, instance, cursor } = this.#session;
    const rows = byId("machines");
    for (const machine of run.machines.slice(rows.childElementCount)) {
      const row = element("button", "row", element("span", "name"), element("span", "aside"));
      row.title = `${machine.chart.module}::${machine.chart.name}, and how many are running`;
      row.addEventListener("click", () => this.#session.chooseMachine(machine));
      rows.append(row);
    }
    const namesakes = Map.groupBy(run.machines, ({ chart }) => chart.name);
    run.machines.forEach((machine, place) => {
      const row = rows.children[place];
      const { name, module, line } = machine.chart;
      const alike = namesakes.get(name) ?? [];
      const process = machine.instances[0]?.origin.process ?? 0;
      const where = run.processes.length > 1 ? `, #${process + 1}` : `, line ${line}`;
      const isModuleEnough = alike.every((other) => other === machine || other.chart.module !== module);
      let running = 0;
      for (const { steps, finishedAt } of machine.instances) if (steps[0] <= cursor && cursor < finishedAt) running += 1;
      setText(row.children[0], alike.length === 1 ? name : `${name} in ${module}${isModuleEnough ? "" : where}`);
      setText(row.children[1], count(running));
      row.ariaPressed = String(machine === instance?.machine);
    });
  }

  /** @param {Machine} machine */
  #addStates(machine) {
    this.#machine = machine;
    this.#state = null;
    const depths = [-1];
    const rows = machine.chart.states.slice(1).map(({ name, parent }, place) => {
      const state = place + 1;
      depths[state] = depths[parent ?? 0] + 1;
      const row = element("button", "row", element("span", "name", name), element("span", "bar"), element("span", "aside"));
      row.style.paddingLeft = `${12 + 12 * Math.min(depths[state], 6)}px`;
      row.title = `List the instances that are in ${name}`;
      row.addEventListener("click", () => {
        this.#state = this.#state === state ? null : state;
        this.#session.changed();
      });
      return row;
    });
    byId("states").replaceChildren(...rows);
  }

  /**
   * @param {Instance} chosen
   * @param {Instance[]} started
   */
  #drawStates(chosen, started) {
    const { run, cursor } = this.#session;
    const counts = chosen.machine.chart.states.map(() => 0);
    let total = 0;
    for (const instance of started) {
      const active = run.active(instance, cursor);
      for (const state of active) counts[state] += 1;
      if (active.length > 0) total += 1;
    }
    const lit = run.active(chosen, cursor);
    [...byId("states").children].forEach((row, place) => {
      const state = place + 1;
      const bar = /** @type {HTMLElement} */ (row.children[1]);
      bar.style.setProperty("--share", `${Math.ceil((100 * counts[state]) / (total || 1))}%`);
      setText(row.children[2], count(counts[state]));
      row.classList.toggle("faded", counts[state] === 0);
      row.classList.toggle("lit", lit.includes(state));
      row.ariaPressed = String(state === this.#state);
    });
  }

  /**
   * @param {Instance} chosen
   * @param {Instance[]} started
   */
  #drawInstances(chosen, started) {
    const { run, cursor } = this.#session;
    const state = this.#state;
    const search = this.#search.value.trim().toLowerCase();
    const found = started.filter(
      (instance) =>
        (state === null || run.active(instance, cursor).includes(state)) &&
        (search === "" || nameOf(run, instance).toLowerCase().includes(search)),
    );
    const running = found.filter(({ finishedAt }) => finishedAt > cursor);
    this.#listed = running.concat(found.filter(({ finishedAt }) => finishedAt <= cursor));
    const within = state === null ? "" : ` in ${chosen.machine.chart.states[state].name}`;
    setText(byId("instance-count"), count(found.length) + within);
    this.#list.show(found.length, chosen === this.#revealed ? undefined : this.#listed.indexOf(chosen));
    this.#revealed = chosen;
  }
}
