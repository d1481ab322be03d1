//! Running the user's program, and following the traces that it writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail};
use signal_hook::consts::SIGINT;

use super::batch::Status;
use super::recorder::{Process, Recorder};
use crate::cargo::Project;
use crate::trace_file;

const POLL: Duration = Duration::from_millis(25);

pub struct Program {
    command: Command,
    /// Holds a folder of traces for each run.
    runs: PathBuf,
    was_interrupted: Arc<AtomicBool>,
}

impl Program {
    pub fn new(project: &Project) -> anyhow::Result<Self> {
        Ok(Self {
            command: project.program()?,
            runs: project.target_directory().join("statechart-runs"),
            was_interrupted: Arc::default(),
        })
    }

    /// Runs the program to its end, and gives its exit code. Fails if it wrote no trace.
    pub fn record(&mut self, recorder: &mut Recorder) -> anyhow::Result<ExitCode> {
        let folder = fs::create_dir_all(&self.runs)
            .and_then(|()| tempfile::TempDir::with_prefix_in("run-", &self.runs))
            .with_context(|| format!("cannot write to {}", self.runs.display()))?
            .keep();
        // The terminal sends Ctrl-C to the program too. It ends that, and the page keeps the run.
        signal_hook::flag::register(SIGINT, Arc::clone(&self.was_interrupted))?;
        let command = self.command.env("STATECHART_TRACE", &folder);
        let mut child = command.spawn().context("cannot start the program")?;
        let mut processes = BTreeMap::new();
        let exit = loop {
            // Asked first, so that the last reading comes after the last step.
            let exit = child.try_wait()?;
            if let Err(error) = follow(&folder, &mut processes, recorder) {
                recorder.notice(format!("{error:#}"));
            }
            match exit {
                Some(exit) => break exit,
                None => thread::sleep(POLL),
            }
        };
        for process in processes.values().flatten() {
            if let Err(error) = recorder.close(process) {
                recorder.notice(format!("{error:#}"));
            }
        }
        recorder.end(self.status(exit));
        if processes.is_empty() {
            fs::remove_dir(&folder).ok();
            if !exit.success() {
                bail!("the build or the program failed before any machine took a step ({exit})");
            }
            bail!("the program ended, and no machine took a step");
        }
        eprintln!(
            "The program ended ({exit}). Its trace is in {}",
            folder.display()
        );
        let code = exit.code().and_then(|code| u8::try_from(code).ok());
        Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
    }

    pub fn wait_for_interrupt(&self) {
        while !self.was_interrupted.load(Ordering::SeqCst) {
            thread::sleep(POLL);
        }
    }

    fn status(&self, exit: ExitStatus) -> Status {
        if self.was_interrupted.swap(false, Ordering::SeqCst) || exit.success() {
            Status::Ended(exit.to_string())
        } else {
            Status::Failed(exit.to_string())
        }
    }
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
