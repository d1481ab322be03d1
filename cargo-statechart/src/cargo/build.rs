//! Running a cargo command that builds, and reading its messages.

use std::io::{self, BufReader, Write};
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::thread;

use anyhow::Context;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message};

use crate::signals::Signals;

#[derive(Default)]
pub struct Build {
    pub has_succeeded: bool,
    pub artifacts: Vec<Artifact>,
    /// Those that cargo was not asked to print itself.
    pub diagnostics: Vec<Diagnostic>,
}

impl Build {
    /// Runs `cargo`, which has a `--message-format` of JSON, to its end. What it prints after the build,
    /// such as the tests' output, is passed on.
    pub fn run(cargo: &mut Command, signals: &Signals) -> anyhow::Result<(Self, ExitStatus)> {
        let spawned = cargo.stdout(Stdio::piped()).spawn();
        let mut cargo = spawned.context("cannot start cargo")?;
        let output = cargo.stdout.take().context("cargo has no output")?;
        let reader = thread::spawn(|| Self::read(output));
        let exit = signals.wait(&mut cargo, || {})?;
        // A process that cargo left behind may hold the pipe open.
        if signals.has_any() {
            return Ok((Self::default(), exit));
        }
        Ok((reader.join().expect("reading does not panic")?, exit))
    }

    fn read(output: ChildStdout) -> io::Result<Self> {
        let mut output = BufReader::new(output);
        let mut build = Self::default();
        for message in Message::parse_stream(&mut output) {
            match message? {
                Message::CompilerArtifact(artifact) => build.artifacts.push(artifact),
                Message::CompilerMessage(message) => build.diagnostics.push(message.message),
                Message::TextLine(line) => writeln!(io::stdout(), "{line}")?,
                Message::BuildFinished(finished) => {
                    build.has_succeeded = finished.success;
                    break;
                }
                _ => {}
            }
        }
        io::copy(&mut output, &mut io::stdout())?;
        Ok(build)
    }

    /// As rustc prints them.
    pub fn errors(&self) -> String {
        let errors = (self.diagnostics.iter()).filter(|it| it.level != DiagnosticLevel::Warning);
        errors.filter_map(|it| it.rendered.as_deref()).collect()
    }
}
