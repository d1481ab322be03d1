//! Prints the benchmark tables as Markdown. `docs/performance.md` describes the method.

mod builds;
mod futures;
mod markdown;
mod scratch;
mod sizes;
mod speed;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use statechart_benches::{ROWS, Row};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
usage: cargo run --release -p statechart-benches -- [PART..] [OPTION..]

With no part, prints the table of targets: speed and build.
Without `--release`, it times debug builds against their own targets.

parts
  flat flat-second flat-third repeating bare nested nested-repeating flat-type nested-type
  async parallel parallel-repeating guarded wide history stack raise defer update send clock
  deadline carry agent crowd sequence named-sequence tasks inner burst paced
  load-postcard load-json save-json
                 one row of the table
  speed          all of those rows
  build          the rows for building 500 states, and 200 with `#[snapshot]`
  sizes          each machine's size, and that of its code and tables
  cold           the cold build of the dependency, beside statig's
  growth         build time and memory from 100 to 1,000 states
  awaiting       build time from 30 to 300 states that await
  all            everything

options
  --rounds N     timed rounds of each contender (default 2000, or 200 in debug)
  --builds N     times that each build is repeated (default 3)
  --only NAME    run just the contenders whose names contain NAME, for a profiler
";

const OTHER_PARTS: [&str; 7] = [
    "speed", "build", "sizes", "cold", "growth", "awaiting", "all",
];

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        print!("{USAGE}");
        return Ok(());
    }
    let mut count = |option: &'static str, default: usize| -> Result<usize> {
        let count: Option<NonZeroUsize> = arguments.opt_value_from_str(option)?;
        Ok(count.map_or(default, NonZeroUsize::get))
    };
    let rounds = if cfg!(debug_assertions) { 200 } else { 2000 };
    let (rounds, repeats) = (count("--rounds", rounds)?, count("--builds", 3)?);
    let only: Option<String> = arguments.opt_value_from_str("--only")?;
    let mut parts = arguments.finish();
    if parts.is_empty() {
        parts = vec!["speed".into(), "build".into()];
    }
    let known = ROWS.iter().map(|row| row.name).chain(OTHER_PARTS);
    if let Some(part) = parts
        .iter()
        .find(|part| known.clone().all(|name| *part != name))
    {
        return Err(format!("unknown argument `{}`\n\n{USAGE}", part.display()).into());
    }

    let wanted = |name: &str| parts.iter().any(|part| part == name || part == "all");
    let rows = ROWS
        .iter()
        .filter(|row| wanted("speed") || wanted(row.name));
    let rows: Vec<&Row> = rows.collect();
    if let Some(name) = only {
        return speed::profile(&rows, &name, rounds);
    }
    if !rows.is_empty() || wanted("build") {
        markdown::comparison_header();
    }
    for row in rows {
        speed::compare(row, rounds)?;
    }
    if wanted("speed") || wanted("load-postcard") {
        let [ours, theirs] = statechart_benches::postcard_bytes();
        markdown::Comparison {
            work: "its save in postcard",
            against: "a derived enum",
            ours: &[ours],
            theirs: &[theirs],
            unit: "bytes",
            target: Some(5.0),
        }
        .print();
    }
    if wanted("speed") || wanted("async") {
        futures::compare();
    }
    if wanted("build") {
        builds::large_machine(repeats)?;
        builds::saving(repeats)?;
    }
    if wanted("sizes") {
        sizes::report()?;
    }
    if wanted("cold") {
        builds::cold(repeats)?;
    }
    if wanted("growth") {
        builds::growth(repeats)?;
    }
    if wanted("awaiting") {
        futures::growth(repeats)?;
    }
    Ok(())
}
