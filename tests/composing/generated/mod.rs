//! A seeded random chart does the same when the children of some of its states are moved into
//! inner machines, which are saved and loaded at every step if the feature `serde` is on.
//!
//! `COMPOSING_SEEDS=100..200` tries others.

#[allow(dead_code)]
#[path = "../../machine/generated/chart.rs"]
mod chart;
#[allow(dead_code, reason = "the chart takes its kinds of state from here")]
#[path = "../../machine/generated/harness.rs"]
mod harness;
mod source;
#[allow(dead_code, reason = "the generated program uses it")]
mod world;

use crate::support::*;
use chart::Chart;
use source::Writer;

/// `None` if the chart has no state whose children can move.
fn case(seed: u64) -> Option<String> {
    let chart = Chart::new(seed);
    let hosts = source::hosts(&chart, seed)?;
    let [in_place, composed] =
        [false, true].map(|moves| Writer::machines(&chart, &hosts, seed, moves));
    Some(format!(
        "{{
            mod in_place {{ use crate::world::*; {in_place} }}
            mod composed {{ use crate::world::*; {composed} }}
            world::compare::<in_place::M0, composed::M0>({seed})
        }},\n"
    ))
}

#[test]
fn moving_states_into_inner_machines_changes_no_trace() {
    let seeds = std::env::var("COMPOSING_SEEDS").unwrap_or("0..20".into());
    let bounds: Vec<u64> = seeds.split("..").map(|n| n.parse().unwrap()).collect();
    let cases: String = (bounds[0]..bounds[1]).filter_map(case).collect();
    let world = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/composing/generated/world.rs"
    );
    let program = format!(
        "#![allow(unused)]
        #[path = {world:?}] mod world;
        fn main() {{ world::assert_covered(&[{cases}].concat()); }}"
    );
    build_and_run("generated_inner_machines", &program);
}
