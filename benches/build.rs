//! Writes the machines that take events, one file a contender.

use std::path::Path;
use std::{env, fs};

use statechart_bench_charts::Chart;
use statechart_bench_charts::Library::{
    AsyncStatechart, AsyncStatig, HandWritten, RustFsm, Sml, Smlang, Statechart,
    StatechartOverType, Statig,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = env::var("OUT_DIR")?;
    for (name, chart, peers) in [
        (
            "flat",
            Chart::flat(12),
            [Statig, Smlang, StatechartOverType].as_slice(),
        ),
        ("second", Chart::flat_with_seed(12, 2), &[]),
        ("third", Chart::flat_with_seed(12, 3), &[]),
        ("bare", Chart::flat(12).without_blocks(), &[RustFsm]),
        (
            "nested",
            Chart::nested(30),
            &[Statig, AsyncStatechart, AsyncStatig, StatechartOverType],
        ),
        ("parallel", Chart::parallel(3), &[Sml]),
        ("guarded", Chart::parallel(3).with_guards_and_actions(), &[]),
        ("wide", Chart::parallel(8), &[]),
    ] {
        for library in [Statechart, HandWritten].iter().chain(peers) {
            let file = format!("{name}_{}.rs", library.name());
            fs::write(Path::new(&folder).join(file), library.module(&chart))?;
        }
    }
    Ok(())
}
