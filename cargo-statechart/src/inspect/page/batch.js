// Getting a run's batches, from the page itself or from the server. `batch.rs` writes them.

/**
 * @typedef {{ file?: string, line: number }} Place
 * @typedef {Place & { name: string, kind: string, label?: string, parent?: number, inner?: string, blocks?: Record<string, Place | undefined> }} State
 * @typedef {Place & { state: number, keyword: string, text: string, label?: string }} Rule
 * @typedef {Place & { rule: number, goto: boolean, text: string, target: string, targets: number[] }} Edge
 * @typedef {{ name: string, module: string, file: string, line: number, states: State[], histories: { parent: number }[],
 *   rules: Rule[], edges: Edge[],
 *   quotes: Record<"states" | "rules" | "edges", (string | null)[]> & { blocks: Record<string, string | null>[] },
 *   svg: { Ok?: string, Err?: string } }} Chart
 * @typedef {{ process: number, number: number, chart: number, outer: number | null,
 *   outer_state: number | null, copy_of: number | null }} NewInstance
 * @typedef {"appear" | "name" | "offer" | "handled" | "deferred" | "ignored" | "expired" | "guard" | "fire"
 *   | "hold" | "take" | "exit" | "enter" | "push" | "pop" | "clear" | "wait" | "ran" | "error" | "fault"
 *   | "panic" | "finish"} Kind
 * @typedef {{ kind: Kind, chart: number, subject: number, detail: number, panic: number | null, rule: number | null,
 *   line: number | null, answer: boolean | null, failed: boolean, kept: boolean }} Shared
 * @typedef {Omit<Shared, "detail"> & { text: string, detail: string }} Content
 * @typedef {number[][]} Layers
 * @typedef {{ program: string, id: number | null }} Process
 * @typedef {{ chart: number, file: string, line: number, source: string }} Wait
 * @typedef {{ process: number, step: number, message: string | null, file: string | null, line: number | null,
 *   source: string | null, thread: string | null, own?: number }} Panic `own` is the first `panic` step that it has caused.
 * @typedef {{ kind: "building" | "running" | "lost" | "build_failed" | "recorded" | "ended" | "failed", text?: string }} Status
 * @typedef {{ processes: Process[], charts: Chart[], instances: NewInstance[], contents: Shared[], texts: string[],
 *   configurations: Layers[], waits: Wait[], panics: Panic[], notices: string[], status: Status | null }} News
 * @typedef {{ news: News, rows: Uint8Array }} Batch
 */

const HEAD_BYTES = 8;
const POLL_MILLISECONDS = 1000;

/** @param {Status} status */
export const isUnderWay = ({ kind }) => kind === "building" || kind === "running";

/**
 * Ends after the last batch, and throws if the server goes before that.
 * @returns {AsyncGenerator<Batch>}
 */
export async function* batches() {
  const embedded = document.querySelectorAll("script.batch");
  for (const script of embedded) {
    yield* decode(fromBase64(script.textContent ?? ""));
    script.remove();
  }
  if (embedded.length > 0) return;
  for (let count = 0; ; ) {
    const response = await fetch(`batches/${count}`);
    if (!response.ok) throw new Error(response.statusText);
    for (const batch of decode(new Uint8Array(await response.arrayBuffer()))) {
      yield batch;
      if (batch.news.status && !isUnderWay(batch.news.status)) return;
      count += 1;
    }
  }
}

/**
 * Waits for another run on this page's port, and gives its address. `secret.rs` says how that is made.
 * @param {string} key
 */
export async function nextRun(key) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    const run = await fetch("/run").then((response) => response.text()).catch(() => "");
    const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(key + run)), 0, 16);
    const path = `/${Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("")}/`;
    if (/^[0-9a-f]{32}$/.test(run) && path !== location.pathname && (await isServed(path))) return path;
  }
}

/** @param {string} path */
const isServed = (path) => fetch(path, { method: "HEAD" }).then(({ ok }) => ok, () => false);

/**
 * @param {Uint8Array} bytes
 * @returns {Generator<Batch>}
 */
function* decode(bytes) {
  const lengths = new DataView(bytes.buffer);
  for (let start = 0; start < bytes.length; ) {
    const news = start + HEAD_BYTES;
    const rows = news + lengths.getUint32(start, true);
    start = rows + lengths.getUint32(start + 4, true);
    yield { news: JSON.parse(new TextDecoder().decode(bytes.subarray(news, rows))), rows: bytes.subarray(rows, start) };
  }
}

/** @param {string} text */
function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}
