//! Counterexamples, proofs and walks.

use crate::support::*;

#[test]
fn a_counterexample_is_a_shortest_one_with_lines_and_a_trace() {
    let line = line!() + 2;
    let explorer = alone! {
        state A { on Go::Go => B; after 1s => C; }
        state B { on Go::Go => C; }
        state C { after 250ms { goto!(D) } }
        state D;
    };
    let Err(Failure::Counterexample(run)) = explorer.always("not D", |m| !is_in(m, "D")).run()
    else {
        panic!("D can be reached");
    };
    let updates = [Call::Update(0, ms(1000)), Call::Update(0, ms(250))];
    assert_eq!(run.calls, [Call::Start, updates[0], updates[1]]);
    let (path, file, later) = (run.trace.clone().unwrap(), file!(), line + 2);
    let expected = format!(
        "broken: not D
          1s  update  A: after 1s => C ({file}:{line})
       1.25s  update  C: after 250ms => D ({file}:{later})
see it: cargo statechart inspect {path:?}"
    );
    assert_eq!(Failure::Counterexample(run).to_string(), expected);
    let trace = std::fs::read_to_string(path).unwrap();
    let lines = trace
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let lines: Vec<serde_json::Value> = lines.collect();
    assert_eq!(lines[0]["statechart_trace"], 1);
    assert_eq!(lines.last().unwrap()["time"], 1_250_000);
}

#[test]
fn a_panic_a_fault_and_an_error_are_failures() {
    let panicking = broken(alone! { state A { on Go::Go { panic!("boom"); } } }.run());
    assert!(panicking[0].starts_with("panicked at tests/") && panicking[0].ends_with(": boom"));
    assert_eq!(panicking[1..], ["0ns Go A: on Go::Go"]);

    let looping = alone! { on_fault(_fault) {} state A { on Go::Go { raise!(Go::Go); } } };
    assert!(broken(looping.run())[0].starts_with("fault: "));

    let failing = Explorer::new(|| 0).action("try", |_| Err::<(), _>("no room"));
    assert_eq!(broken(failing.run()), ["error: \"no room\"", "0ns try"]);

    let at_once = Explorer::new(|| 0).always("positive", |&n| n > 0);
    assert_eq!(broken(at_once.run()), ["broken: positive", "0ns start"]);
    assert!(
        panic_of(|| at_once.prove())
            .unwrap()
            .starts_with("no proof: broken: positive")
    );
}

#[test]
fn a_dead_end_is_found_without_time() {
    let explorer = Explorer::new(|| 1_u8)
        .action("double", |n| *n = *n * 2 % 12)
        .can_always_reach("two", |&n| n == 2);
    let lines = [
        "broken: two can never be reached again",
        "0ns double",
        "0ns double",
    ];
    assert_eq!(broken(explorer.run()), lines);
}

#[test]
fn paths_take_every_rule_and_stop_at_every_wait() {
    for time in [Time::Any, Time::Step(ms(500))] {
        let proof: Proof<_> = (alone! {
            queue 1;
            state A { on Go::Go if false => reenter A; on Go::Go => B; }
            state B {
                run {
                    wait!(1s);
                    wait!(2s);
                }
                defer Go::Go for 1ms;
                done => A;
            }
        })
        .time(time)
        .prove();
        let never_taken = Vec::from_iter(proof.never_taken.iter().map(|rule| rule.text));
        assert_eq!(never_taken, ["on Go::Go if false"]);
        let waits = proof.paths.iter().flatten().filter_map(|step| {
            let report = statechart_runtime::trace::Traced::report(&step.world);
            Some(report.state("B")?.waiting_at?.line)
        });
        assert_eq!(std::collections::BTreeSet::from_iter(waits).len(), 2);
    }
}

#[test]
fn traces_hear_the_paths_and_not_the_search() {
    let explorer = alone! { state A { on Go::Go => B; } state B { after 1s => A; } };
    let steps = statechart_runtime::trace::capture(|| drop(explorer.prove()));
    let fired = steps.iter().filter_map(|step| match step.kind {
        statechart_runtime::trace::StepKind::Fire(rule) => Some(rule.text),
        _ => None,
    });
    assert_eq!(Vec::from_iter(fired), ["on Go::Go", "after 1s"]);
}

#[test]
fn a_deep_world_is_counted_exactly_although_old_states_are_made_again() {
    let torus = Explorer::new(|| (0_u8, 0_u8))
        .action("right", |w| w.0 = (w.0 + 1) % 31)
        .action("up", |w| w.1 = (w.1 + 1) % 17)
        .action("halve", |w| w.0 /= 2)
        .can_always_reach("home", |&w| w == (0, 0));
    assert_eq!(torus.prove().states, 31 * 17);
}

#[test]
fn a_walk_needs_no_hash_and_shrinks_its_failure() {
    let explorer = Explorer::new(|| 0.0_f32)
        .actions([0.25, -0.125, 0.0], |level, change| *level += change)
        .always("below one", |&level| level < 1.0);
    for seed in 0..5 {
        assert_eq!(broken(explorer.walk(seed, 10, 200))[1..], ["0ns 0.25"; 4]);
    }
    assert!(explorer.walk(0, 100, 3).is_ok());
}

#[test]
fn a_counterexample_shows_the_update_that_ends_a_wait() {
    let explorer = alone! { state A { run { wait!(2s); wait!(1s); goto!(B); } } state B; };
    let lines = broken(explorer.always("not B", |m| !is_in(m, "B")).run());
    assert_eq!(lines[1..3], ["0ns update", "2s update"]);
    assert!(lines[3].starts_with("3s update A: run"), "{lines:?}");
}
