//! Runs a script that goes wrong, and words and records its steps.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::{cell::Cell, env, fs, thread};

use statechart_runtime::__private::explore::{Mark, TraceFile, owner_only, with_tally};
use statechart_runtime::trace;

use crate::host::{Host, Move, Stop};
use crate::{Call, Counterexample, Failure, Time};

pub const NO_REPLAY: &str = "Either a step depends on something outside the world, or `Time::Any` \
                             has found no real instants for it; use `Time::Step` then";

impl<W> Host<'_, W> {
    /// What is broken is a counterexample only if `script` shows it.
    pub fn failure(&mut self, stop: Stop, script: &[Move]) -> Failure {
        Failure::Inconclusive(match stop {
            Stop::Unsure(reason) => reason,
            Stop::Broken(what) => match self.play(script, |_, _, _, _| {}) {
                Err(Stop::Broken(what)) => return self.counterexample(script, what),
                _ => format!("the search came to \"{what}\", but its replay did not. {NO_REPLAY}"),
            },
        })
    }

    pub fn counterexample(&mut self, script: &[Move], mut text: String) -> Failure {
        with_tally(|tally| (tally.is_muted, tally.file) = (false, Some(TraceFile::default())));
        let mut steps = Vec::new();
        let note = |host: &Self, _: &mut W, time, call| {
            steps.push((format!("{time:?}"), call, host.word_rules()));
        };
        trace::capture(|| drop(self.play(script, note)));
        let names = steps.iter().map(|step| self.explorer.name(step.1));
        let width = names.clone().map(str::len).max().unwrap_or(0);
        let is_exact = |call| matches!((self.explorer.time, call), (Time::Any, Call::Update(..)));
        for (index, ((time, call, rules), name)) in steps.iter().zip(names).enumerate() {
            let is_last = (steps.get(index + 1)).is_none_or(|it| is_exact(*call) && it.0 != *time);
            if !rules.is_empty() || matches!(call, Call::Action(_)) || is_last {
                let rules = rules.join(&format!("\n{:1$}", "", width + 16));
                text += format!("\n{time:>12}  {name:width$}  {rules}").trim_end();
            }
        }
        let file = with_tally(|tally| tally.file.take()).flatten();
        let trace = (file.filter(|it| !it.text.is_empty())).map(|it| write_trace(&it.text));
        text += &match &trace {
            Some(Ok(path)) => format!("\nsee it: cargo statechart inspect {path:?}"),
            Some(Err(error)) => format!("\nits trace could not be written: {error}"),
            None => String::new(),
        };
        Failure::Counterexample(Counterexample {
            calls: steps.iter().map(|step| step.1).collect(),
            trace: trace.and_then(Result::ok),
            text,
        })
    }

    /// A line for each rule among the marks, with the target that it has taken.
    fn word_rules(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (chart, mark) in self.fired() {
            let (rule, target) = match mark {
                Mark::Fire(rule) => (&chart.rules[rule], None),
                Mark::Take(at) => (&chart.rules[chart.edges[at].rule], Some(&chart.edges[at])),
                _ => continue,
            };
            let (state, text, at) = (chart.states[rule.state].name, rule.text, rule.location);
            let line = |arrow: &str| format!("{state}: {text}{arrow} ({at})");
            lines.retain(|it| target.is_none() || *it != line(""));
            let arrow = target.map(|edge| format!(" => {}", edge.target));
            lines.push(line(&arrow.unwrap_or_default()));
        }
        lines
    }
}

/// The file is named for the program and the test, so the next run replaces it.
fn write_trace(text: &str) -> io::Result<PathBuf> {
    thread_local!(static WRITTEN: Cell<usize> = const { Cell::new(0) });
    let (program, thread) = (env::current_exe()?, thread::current());
    let target = (program.ancestors()).find(|folder| folder.join("CACHEDIR.TAG").exists());
    let folder = (target.unwrap_or(Path::new("target"))).join("statechart-counterexamples");
    let stem = program.file_stem().unwrap_or_default().to_string_lossy();
    let test = (thread.name()).map_or_else(|| format!("{:?}", thread.id()), String::from);
    let name = format!("{stem}-{test}").replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    WRITTEN.set(WRITTEN.get() + 1);
    let path = folder.join(format!("{name:.200}-{}.jsonl", WRITTEN.get()));
    fs::create_dir_all(folder)?;
    let mut file = owner_only().create(true).truncate(true).open(&path)?;
    file.write_all(text.as_bytes()).map(|()| path)
}
