//! A seeded random chart does the same when the children of some of its states are moved into
//! inner machines, which are saved and loaded at every step if the feature `serde` is on.

mod lanes;
mod source;
#[allow(dead_code, reason = "the generated program uses it")]
mod world;

use crate::support::charts::chart::Chart;
use crate::support::charts::harness::ROOT;
use crate::support::charts::hosts::Hosts;
use crate::support::*;
use source::Writer;

/// `None` if the chart has no state whose children can move.
fn case(seed: u64) -> Option<String> {
    let chart = Chart::new(seed);
    let hosts = Some(Hosts::new(&chart, seed, 3)).filter(|hosts| hosts.any_within(ROOT))?;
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
    let seeds = seeds(5);
    let cases: String = seeds.filter_map(case).collect();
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
