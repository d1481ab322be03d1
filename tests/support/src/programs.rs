//! Programs that a test writes, builds and runs.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use crate::rustc::{compile, programs_folder, shown};

/// The seeds of a generated test: `0..quick`, unless the environment asks for others.
///
/// `SEEDS=1000..1100` names them. `SEED_FACTOR=4` takes four times as many, as `.ci/long` does.
pub fn seeds(quick: u64) -> Range<u64> {
    if let Ok(range) = std::env::var("SEEDS") {
        let (first, end) = range.split_once("..").expect("`SEEDS` is a range");
        return first.parse().unwrap()..end.parse().unwrap();
    }
    0..quick * std::env::var("SEED_FACTOR").map_or(1, |factor| factor.parse().unwrap())
}

/// Whether [`seeds`] gives the many of a long run. Only those are sure to reach every construct.
pub fn is_long_run() -> bool {
    std::env::var_os("SEED_FACTOR").is_some()
}

/// Writes `program` to a file in the target folder. No two tests may use one `name`.
pub fn temporary_source(name: &str, program: &str) -> PathBuf {
    let path = programs_folder().join(format!("{name}.rs"));
    std::fs::write(&path, program).unwrap();
    path
}

/// Compiles `program` as a user's crate, and runs it. Both must succeed.
#[track_caller]
pub fn build_and_run(name: &str, program: &str) {
    let source = temporary_source(name, program);
    let executable = source.with_extension(std::env::consts::EXE_EXTENSION);
    let build = compile(&source, &executable);
    assert!(build.status.success(), "{}", shown(&build));
    let run = Command::new(executable).output().unwrap();
    let [printed, errors] = [&run.stdout, &run.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(run.status.success(), "{}\n{printed}{errors}", run.status);
}
