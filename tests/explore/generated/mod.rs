//! Pairs of random machines that talk, and mix nesting, regions, history, the stack, inner machines, `run`s, named
//! sequences and `defer .. for`. `Time::Any` is held to a host with a fine fixed step.

#[allow(dead_code, reason = "the generated program uses it")]
mod checks;
mod source;

use crate::support::*;

#[test]
fn any_time_reaches_all_that_a_fine_step_does_and_its_paths_replay() {
    let cases = seeds(6).map(|seed| format!("mod seed_{seed} {{ {} }}\n", source::pair(seed)));
    let runs = seeds(6).map(|seed| format!("check({seed}, seed_{seed}::start),"));
    let (cases, runs) = (names(cases), names(runs));
    let checks = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/explore/generated/checks.rs"
    );
    let program = format!(
        "#![allow(warnings)]
        #[path = {checks:?}] mod checks;
        use checks::*;
        use statechart_runtime::{{sequence, state_machine}};
        {cases}
        fn main() {{
            let compared = [{runs}];
            let skipped = compared.iter().filter(|it| !**it).count();
            assert!(skipped * 3 <= compared.len(), \"{{compared:?}}\");
        }}"
    );
    if is_long_run() {
        let words = [
            "parallel",
            "history",
            "push",
            "machine inner",
            "race!",
            "all!",
            "run!",
            "defer",
        ];
        for word in words
            .into_iter()
            .chain(["every", "clock now", "carry_time"])
        {
            assert!(cases.contains(word), "{word}");
        }
    }
    build_and_run("generated_explore", &program);
}
