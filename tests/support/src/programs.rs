//! Programs that a test writes, builds and runs.

use std::ops::Range;
use std::path::PathBuf;

/// The seeds of a generated test: the first `quick`, or those that `SEEDS=1000..1100` names.
pub fn seeds(quick: u64) -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else {
        return 0..quick;
    };
    let (first, end) = range.split_once("..").expect("`SEEDS` is a range");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Writes `program` to a file in the target folder. No two tests may use one `name`.
pub fn temporary_source(name: &str, program: &str) -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let folder = test.parent().unwrap().with_file_name("programs");
    std::fs::create_dir_all(&folder).unwrap();
    let path = folder.join(format!("{name}.rs"));
    std::fs::write(&path, program).unwrap();
    path
}

/// Compiles `program` as a user's crate, and runs it. It may use `test_support` too.
pub fn build_and_run(name: &str, program: &str) {
    trybuild::TestCases::new().pass(temporary_source(name, program));
}
