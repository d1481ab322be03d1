//! The contenders of each row do the same work.

use std::collections::HashSet;

use statechart_benches::{ROWS, Row, Run, agree};

fn start(row: &Row) -> Vec<Box<dyn Run>> {
    row.contenders.iter().map(|each| (each.start)()).collect()
}

#[test]
fn contenders_agree_after_every_step() {
    for row in ROWS {
        let mut runs = start(row);
        let mut outcomes = HashSet::new();
        let steps = if row.machines == 1 { 5000 } else { 20 };
        for step in 0..steps {
            assert_eq!(agree(row, &runs), Ok(()), "after {step} steps");
            outcomes.insert(runs[0].outcome());
            for run in &mut runs {
                run.advance(1);
            }
        }
        // Machines that stood still would agree too. With no blocks, the outcome is the state.
        let least = if row.name == "bare" { 12 } else { steps / 5 };
        assert!(outcomes.len() >= least, "{}: {}", row.name, outcomes.len());
    }
}

#[test]
fn a_contender_that_does_other_work_is_named() {
    for row in ROWS {
        let mut runs = start(row);
        // Long enough for a sentry to stop standing.
        runs[1].advance(if row.machines == 1 { 200 } else { 10 });
        let other = row.contenders[1].name;
        let message = format!("{}: ours and {other} give different results", row.name);
        assert_eq!(agree(row, &runs), Err(message));
    }
}
