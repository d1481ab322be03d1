// Getting a run's batches, from the page itself or from the server. `batch.rs` writes them.

/**
 * @typedef {{ file: string | null, line: number }} Place
 * @typedef {Place & { name: string, label: string | null, parent: number | null, inner: string | null }} State
 * @typedef {Place & { state: number, keyword: string, text: string, label: string | null }} Rule
 * @typedef {Place & { rule: number, goto: boolean, text: string, target: string }} Edge
 * @typedef {{ name: string, module: string, file: string, line: number, states: State[], rules: Rule[],
 *   edges: Edge[], svg: { Ok?: string, Err?: string } }} Chart
 * @typedef {{ process: number, number: number, chart: number, outer: number | null,
 *   outer_state: number | null, copy_of: number | null }} NewInstance
 * @typedef {"appear" | "name" | "offer" | "handled" | "deferred" | "ignored" | "expired" | "guard" | "fire"
 *   | "hold" | "take" | "exit" | "enter" | "push" | "pop" | "clear" | "wait" | "ran" | "error" | "fault"
 *   | "panic" | "finish"} Kind
 * @typedef {{ kind: Kind, chart: number, subject: number, detail: number }} Shared
 * @typedef {{ kind: Kind, chart: number, subject: number, text: string, detail: string }} Content
 * @typedef {number[][]} Layers
 * @typedef {{ file: string, line: number, text: string, is_newer: boolean }} SourceLine
 * @typedef {{ kind: "running" | "lost" | "recorded" | "ended" | "failed", exit?: string }} Status
 * @typedef {{ processes: string[], charts: Chart[], instances: NewInstance[], contents: Shared[], texts: string[],
 *   configurations: Layers[], sources: SourceLine[], notices: string[], status: Status | null }} News
 * @typedef {{ news: News, rows: Uint8Array }} Batch
 */

const HEAD_BYTES = 8;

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
      if (batch.news.status) return;
      count += 1;
    }
  }
}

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
