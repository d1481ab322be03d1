//! Building and running the user's program, and following the traces that it writes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{fs, io};

use anyhow::{Context, bail};

use super::batch::Status;
use super::recorder::{Process, Recorder};
use crate::cargo::{Build, Project};
use crate::signals::Signals;
use crate::{output, trace_file};

const KEPT_RUNS: usize = 5;
const RUN_PREFIX: &str = "run-";

/// Gives cargo's exit status if the build fails. The program needs the terminal, so only a build of
/// its own tells that apart from a crash. `cargo run` then prints the warnings.
pub fn build(
    project: &Project,
    signals: &Signals,
    recorder: &mut Recorder,
) -> anyhow::Result<Option<ExitStatus>> {
    let Some(mut cargo) = project.program_build() else {
        return Ok(None);
    };
    recorder.set_status(Status::Building);
    let (build, exit) = Build::run(&mut cargo, signals)?;
    if build.has_succeeded {
        return Ok(None);
    }
    eprint!("{}", build.errors());
    recorder.end(Status::BuildFailed(build.errors()));
    Ok(Some(exit))
}

/// Runs the program to its end. Fails if it wrote no trace.
pub fn run(
    project: &Project,
    signals: &Signals,
    recorder: &mut Recorder,
) -> anyhow::Result<ExitStatus> {
    let runs = project.target_directory()?.join("statechart-runs");
    let folder = new_run(&runs).with_context(|| format!("cannot write to {}", runs.display()))?;
    recorder.set_status(Status::Running);
    let spawned = project
        .command(&[])
        .env("STATECHART_TRACE", &folder)
        .spawn();
    let mut processes = BTreeMap::new();
    let exit = signals.wait(&mut spawned.context("cannot start cargo")?, || {
        if let Err(error) = follow(&folder, &mut processes, recorder) {
            recorder.notice(format!("{error:#}"));
        }
    })?;
    for process in processes.values().flatten() {
        if let Err(error) = recorder.close(process) {
            recorder.notice(format!("{error:#}"));
        }
    }
    recorder.end(match signals.has_any() || exit.success() {
        true => Status::Ended(exit.to_string()),
        false => Status::Failed(exit.to_string()),
    });
    // Ctrl-C has ended the program, and the page keeps the run.
    signals.forget_interrupt();
    if processes.is_empty() {
        fs::remove_dir(&folder).ok();
        bail!("the program ended ({exit}), and no machine took a step");
    }
    eprintln!(
        "The program ended ({exit}). Its trace is in {}",
        folder.display()
    );
    Ok(exit)
}

/// Makes the folder of a run's traces, and deletes the oldest.
fn new_run(runs: &Path) -> io::Result<PathBuf> {
    output::create_private_folder(runs)?;
    let mut earlier = Vec::from_iter(fs::read_dir(runs)?.flatten());
    earlier.retain(|entry| entry.file_name().to_string_lossy().starts_with(RUN_PREFIX));
    earlier.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|it| it.modified()).ok()));
    for entry in earlier.iter().skip(KEPT_RUNS - 1) {
        // Another inspector may be deleting it too.
        fs::remove_dir_all(entry.path()).ok();
    }
    let folder = tempfile::TempDir::with_prefix_in(RUN_PREFIX, runs)?.keep();
    output::create_private_folder(&folder)?;
    Ok(folder)
}

/// Reads what is new in each trace. One that fails becomes `None`, and is read no further.
fn follow(
    folder: &Path,
    processes: &mut BTreeMap<PathBuf, Option<Process>>,
    recorder: &mut Recorder,
) -> anyhow::Result<()> {
    for file in trace_file::files_in(folder)? {
        if !processes.contains_key(&file) {
            let slot = processes.entry(file.clone()).or_default();
            *slot = Some(recorder.open(&file)?);
        }
    }
    for slot in processes.values_mut() {
        if let Some(process) = slot
            && let Err(error) = recorder.read(process)
        {
            recorder.notice(format!("{error:#}. The page shows the run up to there"));
            *slot = None;
        }
    }
    Ok(())
}
