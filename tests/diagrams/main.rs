//! The feature `diagrams`.

mod charts;
mod files;
mod geometry;
mod labels;
mod layout;
mod parts;
mod project;
mod robot;
mod snapshots;
mod tutorial;

use std::path::{Path, PathBuf};

use test_support as support;

/// A file that building this test has written, such as `charts/Hero.svg`.
fn written(file: &str) -> String {
    let folder = option_env!("STATECHART_DIAGRAM_DIR").map_or_else(
        || Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("statecharts"),
        PathBuf::from,
    );
    let file = folder.join("statechart-suite/tests/diagrams").join(file);
    std::fs::read_to_string(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
}
