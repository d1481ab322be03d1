//! `cargo statechart coverage`.

mod binaries;
mod html;
mod lcov;
mod tally;
mod text;

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use self::tally::Tally;
use crate::cargo::{Build, Project};
use crate::output::{self, Readers};
use crate::signals::{self, Signals};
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
    for (option, path) in [("--html", &arguments.html), ("--lcov", &arguments.lcov)] {
        path.iter()
            .try_for_each(|path| output::refuse_trace(option, path))?;
    }
    let project = Project::new("test", &arguments.cargo)?;
    // The system's temporary folder may be in memory, and traces can be large.
    let target = project.target_directory()?;
    fs::create_dir_all(&target)?;
    let traces = tempfile::tempdir_in(target)?;
    let mut cargo = project.command(&["--message-format=json-render-diagnostics"]);
    cargo
        .env("STATECHART_TRACE", traces.path())
        .env_remove("STATECHART_TRACE_ONLY");
    let signals = Signals::catch()?;
    let (build, status) = Build::run(&mut cargo, &signals)?;
    if signals.has_any() {
        ensure!(!status.success(), "the tests were interrupted");
        return Ok(signals::exit_code(status));
    }
    ensure!(build.has_succeeded, "the tests could not be built");

    let mut charts = binaries::charts_in(&build.artifacts)?;
    charts.retain(|chart| project.owns(&chart.file));
    let mut tally = Tally::new(charts);
    ensure!(
        !tally.machines.is_empty(),
        "what `cargo test` built has no `state_machine!` from this workspace. To select more, \
         pass arguments such as `-- --workspace`"
    );
    for file in trace_file::files_in(traces.path())? {
        ensure!(!signals.has_any(), "the count was interrupted");
        if trace_file::is_trace(&file) {
            tally.count(&file)?;
        }
    }

    io::stdout().write_all(text::render(&tally).as_bytes())?;
    let write = |path, text: &str| {
        output::write(path, Readers::Anyone, |file| {
            file.write_all(text.as_bytes())
        })
    };
    if let Some(path) = &arguments.html {
        write(
            path,
            &html::render(&tally, project.root(), status.success()),
        )?;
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
