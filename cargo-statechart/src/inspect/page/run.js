// All that is known of a run. A step is its place in the run, counted from 0.

/** @import { Batch, Chart, Content, Layers, NewInstance, Panic, Process, Status } from "#batch.js" */

/** @typedef {Map<string, number[]>} Marks The steps of the kinds that are looked up from far away, by `markOf`. */

/** A row is two doubles and four words: time, frame, instance, content, configuration, and twice its text plus 1 if it begins a call. */
const ROW_BYTES = 32;
export const FAILURES = new Set(["error", "fault", "panic"]);
const RESTACKS = new Set(["appear", "push", "pop", "clear"]);

/**
 * How many of the ascending `steps` are at or before `step`.
 * @param {number[]} steps
 * @param {number} step
 */
export function countUpTo(steps, step) {
  let low = 0;
  let high = steps.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (steps[middle] <= step) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The last of the ascending `steps` at or before `step`, or -1.
 * @param {number[]} steps
 * @param {number} step
 */
export const lastUpTo = (steps, step) => steps[countUpTo(steps, step) - 1] ?? -1;

export class Machine {
  /** @type {Instance[]} */
  instances = [];

  /** @param {Chart} chart */
  constructor(chart) {
    this.chart = chart;
    this.parents = new Set(chart.states.map((state) => state.parent));
  }
}

export class Instance {
  name = "";
  /** @type {Instance | null} */
  outer = null;
  /** By the state that holds them, oldest first. @type {Map<number, Instance[]>} */
  inner = new Map();
  /** @type {number[]} */
  steps = [];
  /** Those of the root, which is in no layer. @type {Marks} */
  marks = new Map();
  /** The steps that have changed its stack. @type {number[]} */
  restacks = [];
  /** The marks of each layer after each of those, lowest first. @type {Marks[][]} */
  stacks = [];
  finishedAt = Infinity;

  /**
   * @param {number} id Its place in the run's list.
   * @param {Machine} machine
   * @param {NewInstance} origin
   */
  constructor(id, machine, origin) {
    this.id = id;
    this.machine = machine;
    this.origin = origin;
  }

  /**
   * The states that hold it inside `outermost`, such as `/3/2`.
   * @param {Instance | null} outermost
   * @returns {string}
   */
  pathIn(outermost) {
    return this === outermost || !this.outer ? "" : `${this.outer.pathIn(outermost)}/${this.origin.outer_state}`;
  }

  /**
   * Whether it is `other`, or inside it.
   * @param {Instance | null} other
   * @returns {boolean}
   */
  isWithin(other) {
    return this === other || (this.outer?.isWithin(other) ?? false);
  }
}

export class Run {
  length = 0;
  /** @type {Process[]} */
  processes = [];
  /** @type {Machine[]} */
  machines = [];
  /** @type {Instance[]} */
  instances = [];
  /** Without their texts, which many more steps differ in. @type {Content[]} */
  contents = [];
  /** @type {string[]} */
  texts = [];
  /** @type {string[]} */
  notices = [];
  /** @type {Status} */
  status = { kind: "running" };
  /** @type {Panic[]} */
  panics = [];
  /** The steps that are errors, faults or panics. @type {number[]} */
  failures = [];
  /** Changes when an instance gets a name or an outer instance after its first step. */
  revision = 0;

  /** @type {Layers[]} */
  #configurations = [];
  /** By content. @type {ReturnType<typeof markOf>[]} */
  #marks = [];
  /** By chart, line and file. @type {Map<string, string>} */
  #waits = new Map();
  /** By process and number. @type {Map<string, Instance>} */
  #numbered = new Map();
  /** Instances whose outer one has not appeared, by its process and number. @type {Map<string, Instance[]>} */
  #orphans = new Map();
  #bytes = new Uint8Array(0);
  #doubles = new Float64Array(0);
  #words = new Uint32Array(0);

  /** @param {Batch} batch */
  add({ news, rows }) {
    this.processes.push(...news.processes);
    this.notices.push(...news.notices);
    this.status = news.status ?? this.status;
    for (const chart of news.charts) this.machines.push(new Machine(chart));
    for (const origin of news.instances) this.#addInstance(origin);
    for (const layers of news.configurations) this.#configurations.push(layers);
    for (const { chart, line, file, source } of news.waits) this.#waits.set(`${chart} ${line} ${file}`, source);
    for (const panic of news.panics) this.panics.push(panic);
    for (const text of news.texts) this.texts.push(text);
    for (const shared of news.contents) {
      const content = { ...shared, text: "", detail: this.texts[shared.detail] };
      this.contents.push(content);
      this.#marks.push(markOf(content, this.machines[content.chart].chart));
    }
    this.#reserve(this.length * ROW_BYTES + rows.length);
    this.#bytes.set(rows, this.length * ROW_BYTES);
    const end = this.length + rows.length / ROW_BYTES;
    while (this.length < end) this.#index(this.length++);
  }

  /**
   * In microseconds.
   * @param {number} step
   */
  time(step) {
    return this.#doubles[step * 4];
  }

  /** @param {number} step */
  frame(step) {
    return this.#doubles[step * 4 + 1];
  }

  /** @param {number} step */
  instanceId(step) {
    return this.#words[step * 8 + 4];
  }

  /** @param {number} step */
  contentId(step) {
    return this.#words[step * 8 + 5];
  }

  /** @param {number} step */
  beginsCall(step) {
    return (this.#words[step * 8 + 7] & 1) === 1;
  }

  /** @param {number} step */
  textId(step) {
    return this.#words[step * 8 + 7] >>> 1;
  }

  /** @param {number} step */
  kind(step) {
    return this.contents[this.contentId(step)].kind;
  }

  /** @param {number} step */
  instance(step) {
    return this.instances[this.instanceId(step)];
  }

  /** @param {number} step */
  content(step) {
    return { ...this.contents[this.contentId(step)], text: this.texts[this.textId(step)] };
  }

  /**
   * The states of each layer of `instance` once `step` has happened, lowest layer first.
   * @param {Instance} instance
   * @param {number} step
   */
  layers(instance, step) {
    const own = lastUpTo(instance.steps, step);
    return own < 0 ? [] : this.#configurations[this.#words[own * 8 + 6]];
  }

  /**
   * The states of the top layer.
   * @param {Instance} instance
   * @param {number} step
   */
  active(instance, step) {
    return this.layers(instance, step).at(-1) ?? [];
  }

  /**
   * The last step up to `step` that has the mark of `state`, in the layer that has that state then, or -1.
   * @param {Instance} instance
   * @param {string} mark
   * @param {number} state
   * @param {number} step
   */
  last(instance, mark, state, step) {
    return lastUpTo(this.#marksOf(instance, state, step).get(mark) ?? [], step);
  }

  /**
   * The last inner machine that `state` had started by `step`, in the layer that has that state then.
   * @param {Instance} instance
   * @param {number} state
   * @param {number} step
   */
  innerAt(instance, state, step) {
    const started = (/** @type {Instance} */ inner) => inner.steps[0] <= step;
    const layer = this.#marksOf(instance, state, step);
    const isHeld = this.layers(instance, step).some((states) => states.includes(state));
    const all = instance.inner.get(state);
    return all?.findLast((inner) => started(inner) && (!isHeld || this.#marksOf(instance, state, inner.steps[0]) === layer)) ?? null;
  }

  /**
   * The source line of a `wait` step.
   * @param {number} step
   */
  waitSource(step) {
    const { chart, line, text } = this.content(step);
    return this.#waits.get(`${chart} ${line} ${text}`);
  }

  /**
   * @param {number} process
   * @param {number} number
   */
  numbered(process, number) {
    return this.#numbered.get(`${process} ${number}`);
  }

  /**
   * Those of the highest layer that has `state` once `step` has happened, or else of the top one.
   * @param {Instance} instance
   * @param {number} state
   * @param {number} step
   */
  #marksOf(instance, state, step) {
    if (state === 0) return instance.marks;
    const stack = instance.stacks[countUpTo(instance.restacks, step) - 1] ?? [];
    return stack.at(this.layers(instance, step).findLastIndex((states) => states.includes(state))) ?? instance.marks;
  }

  /** @param {NewInstance} origin */
  #addInstance(origin) {
    const instance = new Instance(this.instances.length, this.machines[origin.chart], origin);
    this.instances.push(instance);
    instance.machine.instances.push(instance);
    if (origin.outer !== null) {
      const outerKey = `${origin.process} ${origin.outer}`;
      const outer = this.#numbered.get(outerKey);
      if (outer) adopt(outer, instance);
      else append(this.#orphans, outerKey, instance);
    }
    const key = `${origin.process} ${origin.number}`;
    this.#numbered.set(key, instance);
    for (const orphan of this.#orphans.get(key) ?? []) {
      adopt(instance, orphan);
      this.revision += 1;
    }
    this.#orphans.delete(key);
  }

  /** @param {number} bytes */
  #reserve(bytes) {
    if (bytes <= this.#bytes.length) return;
    const larger = new Uint8Array(Math.max(bytes, this.#bytes.length * 2));
    larger.set(this.#bytes);
    this.#bytes = larger;
    this.#doubles = new Float64Array(larger.buffer);
    this.#words = new Uint32Array(larger.buffer);
  }

  /** @param {number} step */
  #index(step) {
    const instance = this.instance(step);
    const { kind, panic } = this.contents[this.contentId(step)];
    const mark = this.#marks[this.contentId(step)];
    instance.steps.push(step);
    if (RESTACKS.has(kind)) {
      const kept = kind === "appear" ? [] : (instance.stacks.at(-1) ?? []).slice(kind === "clear" ? -1 : 0);
      instance.restacks.push(step);
      instance.stacks.push(this.layers(instance, step).map((_, layer) => kept[layer] ?? new Map()));
    }
    if (mark) {
      append((mark.state > 0 && instance.stacks.at(-1)?.at(-1)) || instance.marks, mark.key, step);
    } else if (kind === "appear" || kind === "name") {
      instance.name = this.content(step).text;
      if (kind === "name") this.revision += 1;
      else instance.finishedAt = Infinity;
    } else if (kind === "finish") {
      instance.finishedAt = Math.min(instance.finishedAt, step);
    } else if (FAILURES.has(kind)) {
      this.failures.push(step);
      if (panic !== null) this.panics[panic].own ??= step;
    }
  }
}

/**
 * @param {Content} content
 * @param {Chart} chart
 */
function markOf({ kind, subject }, chart) {
  if (kind === "take") return { key: kind, state: 0 };
  if (kind === "guard") return { key: `guard ${subject}`, state: chart.rules[subject].state };
  if (kind === "enter") return { key: `enter ${subject}`, state: subject };
  return kind === "wait" || kind === "ran" ? { key: `run ${subject}`, state: subject } : undefined;
}

/**
 * @param {Instance} outer
 * @param {Instance} inner
 */
function adopt(outer, inner) {
  if (outer.isWithin(inner)) return;
  inner.outer = outer;
  const state = inner.origin.outer_state;
  if (state !== null) append(outer.inner, state, inner);
}

/**
 * @template Key, Value
 * @param {Map<Key, Value[]>} lists
 * @param {Key} key
 * @param {Value} value
 */
function append(lists, key, value) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
