//! Each contender of the table on its own, with divan's statistics.

use divan::Bencher;
use divan::counter::ItemsCount;
use statechart_benches::{Contender, ROWS, Row};

fn main() {
    divan::main();
}

struct Case(&'static Row, &'static Contender);

impl std::fmt::Display for Case {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.0.name, self.1.name)
    }
}

fn cases() -> impl Iterator<Item = Case> {
    ROWS.iter()
        .flat_map(|row| row.contenders.iter().map(move |each| Case(row, each)))
}

#[divan::bench(args = cases())]
fn round(bencher: Bencher<'_, '_>, Case(row, contender): &Case) {
    let mut run = (contender.start)();
    bencher
        .counter(ItemsCount::new(row.steps * row.machines))
        .bench_local(|| run.advance(row.steps));
}
