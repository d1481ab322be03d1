//! Times the contenders of a row in turns, so that a slow spell of the host falls on all of them.

use std::time::Instant;

use statechart_benches::{Row, Run, agree};

use crate::Result;
use crate::markdown::{Comparison, best, header, line};

/// Untimed rounds, in which caches fill and the crowd's timers spread out.
const WARM_UP: usize = 100;

pub fn compare(row: &Row, rounds: usize) -> Result<()> {
    let mut runs: Vec<Box<dyn Run>> = row.contenders.iter().map(|each| (each.start)()).collect();
    for _ in 0..WARM_UP {
        for run in &mut runs {
            run.advance(row.steps);
        }
        agree(row, &runs)?;
    }
    let mut times = vec![Vec::with_capacity(rounds); runs.len()];
    let mut order: Vec<usize> = (0..runs.len()).collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..rounds {
        // No contender always inherits the caches of the same other one.
        rng.shuffle(&mut order);
        for &index in &order {
            runs[index].prepare(row.steps);
            times[index].push(timed_round(row, runs[index].as_mut()));
        }
    }
    agree(row, &runs)?;

    for (index, other) in row.contenders.iter().enumerate().skip(1) {
        Comparison {
            work: if index == 1 { row.work } else { "" },
            against: other.name,
            ours: &times[0],
            theirs: &times[index],
            unit: "ns",
            target: other.target,
        }
        .print();
    }
    Ok(())
}

/// Runs contenders alone, with no warm-up and no check.
pub fn profile(rows: &[&Row], name: &str, rounds: usize) -> Result<()> {
    let mut chosen = Vec::new();
    for row in rows {
        let named = row
            .contenders
            .iter()
            .filter(|each| each.name.contains(name));
        chosen.extend(named.map(|contender| (row, contender)));
    }
    if chosen.is_empty() {
        return Err(format!("no contender of these rows has `{name}` in its name").into());
    }
    header(&["row", "contender", "events or updates", "each"]);
    for (row, contender) in chosen {
        let mut run = (contender.start)();
        let time = best((0..rounds).map(|_| {
            run.prepare(row.steps);
            timed_round(row, run.as_mut())
        }));
        let count = rounds * row.steps * row.machines;
        line(&[
            row.name,
            contender.name,
            &count.to_string(),
            &format!("{time:.2} ns"),
        ]);
    }
    Ok(())
}

/// Nanoseconds for each event or update. Profilers collect by this function's name.
#[inline(never)]
fn timed_round(row: &Row, run: &mut dyn Run) -> f64 {
    let start = Instant::now();
    run.advance(row.steps);
    start.elapsed().as_secs_f64() * 1e9 / (row.steps * row.machines) as f64
}
