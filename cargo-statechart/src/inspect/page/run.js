// All that is known of a run. A step is its place in the run, counted from 0.

/** @import { Batch, Chart, Content, Layers, NewInstance, Panic, Process, Status } from "#batch.js" */

/** A row is two doubles and four words: time, frame, instance, content, configuration, and twice its text plus 1 if it begins a call. */
const ROW_BYTES = 32;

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
  /** Its steps of the kinds that are looked up from far away, by `markOf`. @type {Map<string, number[]>} */
  marks = new Map();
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
   * Its last step with that mark up to `step`, or -1.
   * @param {string} mark
   * @param {number} step
   */
  last(mark, step) {
    return lastUpTo(this.marks.get(mark) ?? [], step);
  }

  /**
   * The last inner machine that `state` had started by `step`.
   * @param {number} state
   * @param {number} step
   */
  innerAt(state, step) {
    return this.inner.get(state)?.findLast((inner) => inner.steps[0] <= step) ?? null;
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
  /** By content. @type {(string | undefined)[]} */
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
      this.#marks.push(markOf(content));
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
   * The source line of a `wait` step.
   * @param {number} step
   */
  waitSource(step) {
    const { chart, detail, text } = this.content(step);
    return this.#waits.get(`${chart} ${detail} ${text}`);
  }

  /**
   * The `panic` step of a panic, or -1 if it was in no machine.
   * @param {Panic} panic
   */
  stepOf({ step, process, block, message }) {
    if (step >= this.length || this.kind(step) !== "panic" || this.instance(step).origin.process !== process) return -1;
    // A fault panics outside the blocks, so its line comes before a step that has no message.
    return block !== null || message === null || this.content(step).text === "" ? step : -1;
  }

  /**
   * @param {number} process
   * @param {number} number
   */
  numbered(process, number) {
    return this.#numbered.get(`${process} ${number}`);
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
    const kind = this.kind(step);
    const mark = this.#marks[this.contentId(step)];
    instance.steps.push(step);
    if (mark) {
      append(instance.marks, mark, step);
    } else if (kind === "appear" || kind === "name") {
      instance.name = this.content(step).text;
      if (kind === "name") this.revision += 1;
      else instance.finishedAt = Infinity;
    } else if (kind === "finish") {
      instance.finishedAt = Math.min(instance.finishedAt, step);
    } else if (kind === "error" || kind === "fault" || kind === "panic") {
      this.failures.push(step);
    }
  }
}

/** @param {Content} content */
function markOf({ kind, subject }) {
  if (kind === "take") return "take";
  if (kind === "wait" || kind === "ran") return `run ${subject}`;
  return kind === "guard" || kind === "enter" ? `${kind} ${subject}` : undefined;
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
