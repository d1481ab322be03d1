//! Random machines are edited again and again, and each version opens a save from every step of each earlier one.
//!
//! `cargo test --all-features --test snapshot generated -- --nocapture` prints the share that opens.

mod edits;
mod model;
#[expect(dead_code, reason = "the generated program calls it")]
mod oracle;

use std::fmt::Write;

use fastrand::Rng;
use test_support::{build_and_run, seeds, temporary_source};

const VERSIONS: usize = 5;
const SEEDS_PER_PROGRAM: usize = 8;

#[test]
fn an_old_save_goes_on_rightly_or_takes_on_changed_or_is_refused() {
    let mut totals = [0; 4];
    for seeds in Vec::from_iter(seeds(4)).chunks(SEEDS_PER_PROGRAM) {
        let name = format!("edited_saves_{}", seeds[0]);
        let report = temporary_source(&format!("{name}_report"), "");
        let (mut modules, mut calls) = (String::new(), String::new());
        for &seed in seeds {
            let mut maker = model::Maker::new(Rng::with_seed(seed));
            let mut machine = maker.machine();
            let format = if seed % 4 == 3 { "postcard" } else { "json" };
            let mut versions = String::new();
            for version in 0..VERSIONS {
                let module = format!("seed_{seed}_version_{version}");
                writeln!(
                    modules,
                    "mod {module} {{ use super::*; {} version!({format}); }}",
                    machine.source()
                )
                .unwrap();
                write!(
                    versions,
                    "{module}::version(&{:?}, {}),",
                    machine.facts(),
                    machine.rearrangements
                )
                .unwrap();
                (0..maker.random.u8(1..=3)).for_each(|_| edits::apply(&mut machine, &mut maker));
            }
            writeln!(calls, "check({seed}, &[{versions}], &mut tally);").unwrap();
        }
        let oracle = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/snapshot/generated/oracle.rs"
        );
        build_and_run(
            &name,
            &format!(
                "#![allow(unused)]
            #[path = {oracle:?}] #[macro_use] mod oracle;
            use {{oracle::*, statechart_runtime::{{sequence, state_machine}}, std::time::Duration}};
            {modules}
            fn main() {{
                let mut tally = [0; 4];
                {calls}
                std::fs::write({report:?}, serde_json::to_string(&tally).unwrap()).unwrap();
            }}"
            ),
        );
        let tally: [u32; 4] = serde_json::from_slice(&std::fs::read(report).unwrap()).unwrap();
        totals = std::array::from_fn(|index| totals[index] + tally[index]);
    }
    let [unchanged, opened, rescued, refused] = totals;
    let edited = opened + rescued + refused;
    println!(
        "{unchanged} saves went on exactly in their own version. Of {edited} loads in a later one, {}% went on, {}% took `on_changed` and {}% were refused.",
        100 * opened / edited,
        100 * rescued / edited,
        100 * refused / edited
    );
    assert!(2 * opened > edited && rescued + refused > 0, "{totals:?}");
}
