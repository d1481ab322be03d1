// Running `cargo statechart inspect` and a browser, for the tests and the benchmark.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";

/** .ci/inspector sets it, and starts in the repository's root. */
export const TOOL = process.env.CARGO_STATECHART ?? "cargo-statechart";

export const launchBrowser = () =>
  chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });

export class Inspector {
  stdout = "";
  stderr = "";

  /** @param {string[]} args */
  constructor(...args) {
    // In a process group of its own, as a shell would start it.
    this.process = spawn(TOOL, ["statechart", "inspect", ...args], { detached: true });
    this.process.stdout.on("data", (data) => (this.stdout += data));
    this.process.stderr.on("data", (data) => (this.stderr += data));
    this.exit = once(this.process, "close").then(([code]) => code);
  }

  /**
   * Waits for `pattern` in what the tool or the program prints, and gives the match.
   * @param {RegExp} pattern
   */
  async printed(pattern) {
    for (let hasEnded = false; ; ) {
      const match = pattern.exec(this.stderr + this.stdout);
      if (match) return match[0];
      const hasBuildFailed = /The build's errors .* quit\)/.test(this.stderr);
      if (hasEnded || hasBuildFailed) throw new Error(`ended without printing ${pattern}:\n${this.stderr}`);
      const pause = new Promise((resolve) => setTimeout(resolve, 5, false));
      hasEnded = await Promise.race([this.exit.then(() => true), pause]);
    }
  }

  address() {
    return this.printed(/http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\//);
  }

  /**
   * Signals the tool and the program, as Ctrl-C in a terminal does.
   * @param {NodeJS.Signals} signal
   */
  signal(signal) {
    const { pid, exitCode, signalCode } = this.process;
    if (pid !== undefined && exitCode === null && signalCode === null) process.kill(-pid, signal);
  }
}
