//! `cargo statechart coverage`.

mod binaries;
mod html;
mod lcov;
mod tally;
mod text;

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus, Stdio};

use anyhow::{Context, ensure};
use cargo_metadata::{Artifact, Message};

use self::tally::Tally;
use crate::cargo::Project;
use crate::trace_file;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write one page that shows the result on the diagrams
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the result in the lcov format
    #[arg(long, value_name = "FILE")]
    lcov: Option<PathBuf>,
    /// Fail if under N percent of the rules were taken; each `goto!` counts as a rule
    #[arg(long, value_name = "N", value_parser = percentage)]
    fail_under: Option<f64>,
    /// Arguments for `cargo test`
    #[arg(last = true)]
    cargo: Vec<OsString>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|number| (0.0..=100.0).contains(number))
        .ok_or("expected a number from 0 to 100")
}

pub fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let project = Project::new(&arguments.cargo)?;
    // The system's temporary folder may be in memory, and traces can be large.
    fs::create_dir_all(project.target_directory())?;
    let traces = tempfile::tempdir_in(project.target_directory())?;
    let (artifacts, status) = run_tests(&project, traces.path())?;

    let mut tally = Tally::new(binaries::charts_in(&artifacts, project.root())?);
    ensure!(
        !tally.machines.is_empty(),
        "what `cargo test` built has no `state_machine!` from this workspace. To select more, \
         pass arguments such as `-- --workspace`"
    );
    for file in trace_file::files_in(traces.path())? {
        tally.count(&file)?;
    }

    io::stdout().write_all(text::render(&tally).as_bytes())?;
    if let Some(path) = &arguments.html {
        write(path, &html::render(&tally))?;
    }
    if let Some(path) = &arguments.lcov {
        write(path, &lcov::render(&tally, project.root()))?;
    }

    ensure!(
        status.success(),
        "the tests failed, so some may not have run"
    );
    if let Some(least) = arguments.fail_under {
        let rules = tally.rules();
        ensure!(
            rules.percent() >= least,
            "{} of the rules were taken, which is under {least}%",
            rules.percent_text()
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// Gives what cargo built, and how the tests ended.
fn run_tests(project: &Project, traces: &Path) -> anyhow::Result<(Vec<Artifact>, ExitStatus)> {
    let mut cargo = project
        .command("test", &["--message-format=json-render-diagnostics"])
        .env("STATECHART_TRACE", traces)
        .env_remove("STATECHART_TRACE_ONLY")
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start cargo")?;
    let mut output = BufReader::new(cargo.stdout.take().context("cargo has no output")?);
    let artifacts = read_build(&mut output);
    // What follows the build's messages is the tests' own output.
    let copied = io::copy(&mut output, &mut io::stdout());
    drop(output);
    let status = cargo.wait()?;
    copied?;
    Ok((artifacts?.context("the tests could not be built")?, status))
}

/// `None` if the build failed.
fn read_build(output: impl BufRead) -> io::Result<Option<Vec<Artifact>>> {
    let mut artifacts = Vec::new();
    for message in Message::parse_stream(output) {
        match message? {
            Message::CompilerArtifact(artifact) => artifacts.push(artifact),
            Message::BuildFinished(build) => return Ok(build.success.then_some(artifacts)),
            Message::TextLine(line) => writeln!(io::stdout(), "{line}")?,
            _ => {}
        }
    }
    Ok(None)
}

fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}
