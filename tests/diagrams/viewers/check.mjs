// Draws every .mmd and .dot file under a folder, and fails unless the viewer accepts it without
// a warning and shows each line of text that the .svg beside it shows.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { chromium } from "playwright-core";

const folder = process.argv[2];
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

// Each viewer gives the texts that it draws for a machine.
const viewers = {
  async graphviz(machine) {
    const run = spawnSync("dot", ["-Tsvg"], { input: read(machine, "dot"), encoding: "utf8" });
    if (run.status !== 0 || run.stderr) throw new Error(run.stderr);
    return textsIn(run.stdout, "text");
  },
};
for (const version of ["mermaid-11", "mermaid-13"]) {
  const page = await browser.newPage();
  await page.addScriptTag({ path: require.resolve(`${version}/dist/mermaid.min.js`) });
  viewers[version] = async (machine) => {
    const draw = async (source) => (await mermaid.render("diagram", source)).svg;
    return textsIn(await page.evaluate(draw, read(machine, "mmd")), "foreignObject, text");
  };
}

let [passed, failed] = [0, 0];
for (const machine of machines) {
  const lines = await textsIn(read(machine, "svg"), "svg > g:not(.sc-machine) text");
  for (const [name, viewer] of Object.entries(viewers)) {
    try {
      const shown = squeeze((await viewer(machine)).join(""));
      const lost = lines.filter((line) => !shown.includes(squeeze(line.replace(/…$/, ""))));
      if (lost.length > 0) throw new Error(`does not show ${JSON.stringify(lost)}`);
      passed += 1;
    } catch (error) {
      console.error(`${machine}: ${name}: ${error.message}`);
      failed += 1;
    }
  }
}
await browser.close();
console.log(`viewers: ${passed} passed, ${failed} failed`);
process.exit(failed > 0 || passed === 0 ? 1 : 0);
