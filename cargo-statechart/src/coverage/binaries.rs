//! Finds every machine that was compiled, also those that no test starts and so no trace has.
//!
//! With `trace`, each machine leaves its chart in the binary as JSON, behind a marker.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use anyhow::Context;
use cargo_metadata::Artifact;
use memchr::memmem;
use serde::Deserialize;
use statechart_compiler::CHART_MARKER;

use crate::trace_file::{self, Chart};

/// A game's debug build can be larger than memory has room for.
const CHUNK: u64 = 1 << 20;

/// The charts in what was built from local packages. One may be there several times.
pub fn charts_in(artifacts: &[Artifact]) -> anyhow::Result<Vec<Chart>> {
    let local = artifacts.iter().filter(|artifact| {
        artifact.package_id.repr.starts_with("path+")
            && !artifact.target.is_custom_build()
            && !artifact.target.is_proc_macro()
    });
    let mut charts = Vec::new();
    for path in local.flat_map(|artifact| &artifact.filenames) {
        // Debug information may be a folder.
        if path.is_file() {
            let found = File::open(path).and_then(charts_in_file);
            charts.extend(found.with_context(|| format!("cannot read {path}"))?);
        }
    }
    Ok(charts)
}

fn charts_in_file(mut file: impl Read + Seek) -> io::Result<Vec<Chart>> {
    let mut charts = Vec::new();
    for offset in ends_of_markers(&mut file)? {
        file.seek(SeekFrom::Start(offset))?;
        let mut json = serde_json::Deserializer::from_reader(BufReader::new(&mut file));
        // The marker alone is also in any program that links the compiler.
        let chart = Chart::deserialize(&mut json).ok();
        charts.extend(chart.filter(|chart| trace_file::check(chart).is_ok()));
    }
    Ok(charts)
}

fn ends_of_markers(file: &mut impl Read) -> io::Result<Vec<u64>> {
    let mut ends = Vec::new();
    let mut window = Vec::new();
    let mut window_start = 0;
    while file.take(CHUNK).read_to_end(&mut window)? > 0 {
        let found = memmem::find_iter(&window, CHART_MARKER);
        ends.extend(found.map(|at| window_start + (at + CHART_MARKER.len()) as u64));
        // What is kept may begin a marker, and is too short to hold one.
        let searched = window.len().saturating_sub(CHART_MARKER.len() - 1);
        window.drain(..searched);
        window_start += searched as u64;
    }
    Ok(ends)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    #[test]
    fn a_chart_is_found_once_wherever_a_chunk_ends() {
        let chart = r#"{"name":"M","module":"m","file":"m.rs","line":1,"column":1,
            "states":[{"name":"M","kind":"state","line":1}],"rules":[],"edges":[]}"#;
        for before in 0..=CHART_MARKER.len() + 1 {
            let mut binary = vec![0xff; CHUNK as usize - before];
            binary.extend(format!("{CHART_MARKER}{chart}\0{CHART_MARKER}other text").bytes());
            let charts = charts_in_file(Cursor::new(binary)).unwrap();
            assert_eq!(Vec::from_iter(charts.iter().map(|c| &c.name)), ["M"]);
        }
    }
}
