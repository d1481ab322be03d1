//! Where `STATECHART_TRACE` sends the steps.

use core::fmt::Write as _;
use std::borrow::ToOwned;
use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::string::String;
use std::time::Instant;
use std::vec::Vec;
use std::{env, format, process, ptr};

use super::panics::Panic;
use super::{Chart, Step, json};

/// What the environment asks for.
pub(super) struct Settings {
    /// `None` for standard error.
    pub folder: Option<PathBuf>,
    /// Empty for all machines.
    only: Vec<String>,
}

impl Settings {
    pub fn read() -> Option<Self> {
        let target = env::var_os("STATECHART_TRACE").filter(|target| !target.is_empty())?;
        let only = env::var("STATECHART_TRACE_ONLY").unwrap_or_default();
        let names = only.split([',', ' ']).filter(|name| !name.is_empty());
        Some(Self {
            folder: (target != "stderr").then(|| target.into()),
            only: names.map(ToOwned::to_owned).collect(),
        })
    }

    pub fn keeps(&self, chart: &Chart) -> bool {
        let is_named = |name: &String| match name.rsplit_once("::") {
            Some((module, name)) => name == chart.name && is_tail(module, chart.module),
            None => name == chart.name,
        };
        self.only.is_empty() || self.only.iter().any(is_named)
    }
}

/// Whether `tail` is the last segments of `path`.
fn is_tail(tail: &str, path: &str) -> bool {
    path.strip_suffix(tail)
        .is_some_and(|head| head.is_empty() || head.ends_with("::"))
}

pub(super) struct Output {
    started: Option<Instant>,
    file: Option<File>,
    has_failed: bool,
    /// Each chart's number in the file, by its address.
    charts: BTreeMap<usize, usize>,
    /// For standard error. It is printed once the recorder is unlocked, since a thread that holds
    /// the lock of standard error may be waiting for the recorder.
    pub unprinted: String,
}

impl Output {
    pub const NEW: Self = Self {
        started: None,
        file: None,
        has_failed: false,
        charts: BTreeMap::new(),
        unprinted: String::new(),
    };

    /// Writes a step, a step with its panic, or a panic outside the machines. Only a file gets panics.
    pub fn write(&mut self, settings: &Settings, step: Option<&Step>, panic: Option<&Panic>) {
        let time = self.started.get_or_insert_with(Instant::now).elapsed();
        let Some(folder) = &settings.folder else {
            let seconds = time.as_secs_f64();
            if let Some(step) = step {
                let _ = writeln!(self.unprinted, "[{seconds:8.3}] {step}");
            }
            return;
        };
        if self.has_failed {
            return;
        }
        if let Err(error) = self.append(folder, step, panic, time.as_micros()) {
            self.has_failed = true;
            let _ = writeln!(
                self.unprinted,
                "warning: STATECHART_TRACE: cannot write a trace in `{}`: {error}",
                folder.display()
            );
        }
    }

    /// Nothing is buffered, so the file is whole up to a hang, an abort or a kill.
    fn append(
        &mut self,
        folder: &Path,
        step: Option<&Step>,
        panic: Option<&Panic>,
        time: u128,
    ) -> io::Result<()> {
        let mut text = String::with_capacity(256);
        let file = match &mut self.file {
            Some(file) => file,
            unopened => {
                let program = program_name();
                json::header(&mut text, &program);
                unopened.insert(create_file(folder, &program)?)
            }
        };
        if let Some(step) = step {
            let chart = step.instance.chart;
            let next = self.charts.len();
            let address = ptr::from_ref(chart).addr();
            let number = *self.charts.entry(address).or_insert_with(|| {
                json::chart(&mut text, next, chart);
                next
            });
            json::step(&mut text, step, number, time, panic);
        } else if let Some(panic) = panic {
            json::panic_outside_machines(&mut text, panic, time);
        }
        file.write_all(text.as_bytes())
    }
}

fn program_name() -> String {
    let path = env::current_exe().unwrap_or_default();
    let name = path.file_stem().unwrap_or("program".as_ref());
    name.to_string_lossy().into_owned()
}

/// Process ids come round again, and in a container they always do, so an older file may have the name.
fn create_file(folder: &Path, program: &str) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let stem = format!("{program}-{}", process::id());
    let mut name = format!("{stem}.jsonl");
    let mut attempt = 1;
    let mut options = owner_only();
    options.create_new(true);
    loop {
        match options.open(folder.join(name)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            result => return result,
        }
        name = format!("{stem}-{attempt}.jsonl");
    }
}

/// Options to write a trace. It holds the events' payloads, which are not for other users.
pub fn owner_only() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
