//! The report in the format of lcov's `geninfo`, which editors and CI services read.

use std::collections::BTreeMap;
use std::path::Path;

use super::tally::Tally;

#[derive(Default)]
struct Line {
    states: Vec<u64>,
    rules: Vec<u64>,
}

/// Each rule is a branch of its line. lcov demands that a line is hit just if one of its branches is, so
/// states count only on a line without rules, which has the count of the least entered.
pub fn render(tally: &Tally, root: &Path) -> String {
    let mut files = BTreeMap::<_, BTreeMap<u32, Line>>::new();
    for (part, count) in tally.machines.iter().flat_map(|machine| &machine.parts) {
        let lines = files.entry(root.join(&part.file)).or_default();
        let line = lines.entry(part.line).or_default();
        if part.is_state {
            line.states.push(*count);
        } else {
            line.rules.push(*count);
        }
    }
    files
        .iter()
        .map(|(path, lines)| file(path, lines))
        .collect()
}

fn file(path: &Path, lines: &BTreeMap<u32, Line>) -> String {
    let mut text = format!("SF:{}\n", path.display());
    for (number, line) in lines {
        for (branch, count) in line.rules.iter().enumerate() {
            text += &format!("BRDA:{number},0,{branch},{count}\n");
        }
    }
    let branches = Vec::from_iter(lines.values().flat_map(|line| &line.rules).copied());
    text += &format!("BRF:{}\nBRH:{}\n", branches.len(), reached(&branches));

    let count = |line: &Line| {
        line.rules
            .iter()
            .max()
            .or(line.states.iter().min())
            .copied()
    };
    let counts = Vec::from_iter(lines.values().filter_map(count));
    for (number, count) in lines.keys().zip(&counts) {
        text += &format!("DA:{number},{count}\n");
    }
    text + &format!(
        "LF:{}\nLH:{}\nend_of_record\n",
        counts.len(),
        reached(&counts)
    )
}

fn reached(counts: &[u64]) -> usize {
    counts.iter().filter(|&&count| count > 0).count()
}
