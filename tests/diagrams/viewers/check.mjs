// Draws every .mmd and .dot file under a folder, and fails unless the viewer accepts it without
// a warning and shows each line of text that the .svg beside it shows. Further arguments are
// snapshots of scripts' diagrams, of which Mermaid must show every label.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { chromium } from "playwright-core";

const [folder, ...snapshots] = process.argv.slice(2);
const require = createRequire(import.meta.url);
const machines = readdirSync(folder, { recursive: true })
  .filter((file) => file.endsWith(".svg"))
  .map((file) => file.slice(0, -".svg".length))
  .sort();
const read = (machine, extension) => readFileSync(join(folder, `${machine}.${extension}`), "utf8");
const squeeze = (text) => text.replace(/\s/g, "");

const browser = await chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
const blank = await browser.newPage();

const textsIn = (svg, selector) =>
  blank.evaluate(
    ([svg, selector]) => {
      document.body.innerHTML = svg;
      return [...document.querySelectorAll(selector)].map((element) => element.textContent);
    },
    [svg, selector],
  );

// Each viewer gives the texts that it draws for a source.
const viewers = {
  async graphviz(source) {
    const run = spawnSync("dot", ["-Tsvg"], { input: source, encoding: "utf8" });
    if (run.status !== 0 || run.stderr) throw new Error(run.stderr);
    return textsIn(run.stdout, "text");
  },
};
const mermaids = ["mermaid-11", "mermaid-13"];
for (const version of mermaids) {
  const page = await browser.newPage();
  await page.addScriptTag({ path: require.resolve(`${version}/dist/mermaid.min.js`) });
  viewers[version] = async (source) => {
    const draw = async (source) => (await mermaid.render("diagram", source)).svg;
    return textsIn(await page.evaluate(draw, source), "foreignObject, text");
  };
}

let passed = 0;
let failed = 0;
async function check(diagram, viewer, source, lines) {
  try {
    const shown = squeeze((await viewers[viewer](source)).join(""));
    const lost = lines.filter((line) => !shown.includes(squeeze(line.replace(/…$/, ""))));
    if (lost.length > 0) throw new Error(`does not show ${JSON.stringify(lost)}`);
    passed += 1;
  } catch (error) {
    console.error(`${diagram}: ${viewer}: ${error.message}`);
    failed += 1;
  }
}

for (const machine of machines) {
  const lines = await textsIn(read(machine, "svg"), "svg > g:not(.sc-machine) text");
  await check(machine, "graphviz", read(machine, "dot"), lines);
  for (const version of mermaids) await check(machine, version, read(machine, "mmd"), lines);
}
for (const snapshot of snapshots) {
  const text = readFileSync(snapshot, "utf8");
  const source = text.slice(text.indexOf("stateDiagram-v2"));
  const decode = (label) => label.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)));
  const labels = [...source.matchAll(/state "(.*)" as | : (.*)/g)].map(([, state, arrow]) => state ?? arrow);
  const lines = labels.flatMap((label) => label.split("<br>")).map(decode);
  for (const version of mermaids) await check(snapshot, version, source, lines);
}
await browser.close();
console.log(`viewers: ${passed} passed, ${failed} failed`);
process.exit(failed > 0 || passed === 0 ? 1 : 0);
