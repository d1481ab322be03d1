//! Seeded random charts, compiled through the macro, keep the rules of the harness under random
//! events, updates, errors and panics. Some are also padded until the macro compiles them another
//! way, and must then do exactly the same. With `trace`, so must each while it is listened to.

use crate::support::charts::chart::Chart;
use crate::support::charts::source::{Padding, Writer};
use crate::support::*;

fn case(seed: u64) -> String {
    let chart = Chart::new(seed);
    let mut paddings = vec![Padding::None];
    paddings.extend(match seed % 12 {
        // These two are slow to build, so they come after the quick seeds.
        6 | 8 | 10 => Some(Padding::Rules),
        7 | 11 => Some(Padding::Cells),
        2 | 5 | 9 => Some(Padding::ExistingType),
        _ => None,
    });
    paddings.extend((!chart.uses.regions).then_some(Padding::Regions));
    let (mut modules, mut runs) = (String::new(), String::new());
    for (number, &padding) in paddings.iter().enumerate() {
        let machine = Writer::machine(&chart, seed, padding);
        modules += &format!("mod v{number} {{ use crate::harness::*; {machine} }}\n");
        runs += &format!("exercise::<v{number}::M>(STATES, {seed}),");
        if cfg!(feature = "trace") {
            runs += &format!("crate::replay::exercise_traced::<v{number}::M>(STATES, {seed}),");
        }
    }
    let states = names(chart.states.iter().map(|state| {
        let (parent, kind, observed) = (state.parent, state.kind, state.is_observed);
        format!("State {{ parent: {parent}, kind: Kind::{kind:?}, is_observed: {observed} }},")
    }));
    format!(
        "mod case_{seed} {{
            use crate::harness::*;
            {modules}
            const STATES: &[State] = &[{states}];
            pub fn run() -> Vec<String> {{ agreed({seed}, &[{runs}]) }}
        }}\n"
    )
}

#[test]
fn generated_charts_keep_every_invariant() {
    let seeds = seeds(6);
    let cases: String = seeds.clone().map(case).collect();
    let runs = names(seeds.map(|seed| format!("case_{seed}::run(),")));
    let replay = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/trace/replay.rs");
    let replay = if cfg!(feature = "trace") {
        format!("#[path = {replay:?}] mod replay;")
    } else {
        String::new()
    };
    let program = format!(
        "#![allow(unused)]
        use test_support::charts::harness;
        {replay}
        {cases}
        fn main() {{ harness::assert_covered(&[{runs}].concat()); }}"
    );
    build_and_run("generated_machines", &program);
}
