//! The user's rustfmt, and its settings.

use std::cell::Cell;
use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use anyhow::{Context, ensure};
use serde::Deserialize;
use unicode_width::UnicodeWidthStr;

pub const LATEST_EDITION: &str = "2024";

pub struct Rustfmt {
    /// Where it looks for `rustfmt.toml`, and rustup for a toolchain.
    folder: PathBuf,
    pub edition: String,
    pub settings: Settings,
    /// One that is waiting for its input. Starting takes rustfmt longer than most files do, so the
    /// first starts while another prints the settings.
    started: Cell<Option<Process>>,
}

/// The options of `rustfmt.toml` that matter outside the Rust.
#[derive(Deserialize)]
pub struct Settings {
    pub max_width: usize,
    pub tab_spaces: usize,
    hard_tabs: bool,
    pub newline_style: String,
    style_edition: String,
    pub disable_all_formatting: bool,
    pub skip_macro_invocations: Vec<String>,
}

impl Rustfmt {
    pub fn new(folder: &Path, edition: &str) -> anyhow::Result<Self> {
        let started = Process::start(folder, &["--edition", edition])?;
        let arguments = ["--edition", edition, "--print-config", "current", "lib.rs"];
        let output = Process::start(folder, &arguments)?.finish("")?;
        ensure!(
            output.status.success(),
            "rustfmt failed in {}: {}",
            folder.display(),
            String::from_utf8_lossy(&output.stderr).trim()
        );
        let settings: Settings =
            toml::from_slice(&output.stdout).context("cannot read rustfmt's settings")?;
        ensure!(settings.tab_spaces > 0, "rustfmt's `tab_spaces` is 0");
        Ok(Self {
            folder: folder.into(),
            edition: edition.into(),
            settings,
            started: Cell::new(Some(started)),
        })
    }

    /// The text formatted, with `\n` for line endings, or rustfmt's messages if it does not parse.
    pub fn format(&self, text: &str, edition: &str) -> anyhow::Result<Result<String, String>> {
        let style = &self.settings.style_edition;
        let arguments = ["--edition", edition, "--style-edition", style];
        let started = (edition == self.edition)
            .then(|| self.started.take())
            .flatten();
        let process = started.map_or_else(|| Process::start(&self.folder, &arguments), Ok)?;
        let output = process.finish(text)?;
        // rustfmt also fails over a line that it could not tidy, but then it prints the result.
        if output.stdout.is_empty() && !output.status.success() {
            return Ok(Err(String::from_utf8_lossy(&output.stderr).into_owned()));
        }
        let formatted = String::from_utf8(output.stdout).context("cannot read rustfmt's output")?;
        Ok(Ok(formatted.replace("\r\n", "\n")))
    }
}

/// A rustfmt that runs. It is empty once it has finished.
struct Process(Option<Child>);

impl Process {
    fn start(folder: &Path, arguments: &[&str]) -> anyhow::Result<Self> {
        // `cargo fmt` reads the same variable.
        let program = env::var_os("RUSTFMT").unwrap_or_else(|| "rustfmt".into());
        let child = Command::new(&program)
            .args(arguments)
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| {
                let program = program.display();
                format!("cannot start {program}; install it with `rustup component add rustfmt`")
            })?;
        Ok(Self(Some(child)))
    }

    fn finish(mut self, input: &str) -> anyhow::Result<Output> {
        let mut child = self.0.take().context("rustfmt has already finished")?;
        // rustfmt reads all of its input before it prints, so neither pipe can fill up and block.
        if let Some(pipe) = &mut child.stdin {
            pipe.write_all(input.as_bytes())
                .context("rustfmt stopped early")?;
        }
        Ok(child.wait_with_output()?)
    }
}

impl Drop for Process {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        self.0.take().map(Child::wait_with_output);
    }
}

impl Settings {
    /// The white space before a line that is `depth` levels in.
    pub fn indent(&self, depth: usize) -> String {
        self.margin(depth * self.tab_spaces)
    }

    /// White space that is `columns` wide.
    pub fn margin(&self, columns: usize) -> String {
        if self.hard_tabs {
            "\t".repeat(columns / self.tab_spaces) + &" ".repeat(columns % self.tab_spaces)
        } else {
            " ".repeat(columns)
        }
    }

    pub fn width(&self, line: &str) -> usize {
        let text = line.trim_start_matches('\t');
        (line.len() - text.len()) * self.tab_spaces + text.width()
    }

    /// How wide the white space is with which `line` begins.
    pub fn margin_width(&self, line: &str) -> usize {
        let blanks = line.chars().take_while(|it| matches!(it, ' ' | '\t'));
        blanks
            .map(|blank| if blank == '\t' { self.tab_spaces } else { 1 })
            .sum()
    }
}
