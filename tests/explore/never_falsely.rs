//! "Proved" is never said after a limit, a collision of hashes, or an assumption that the result does not state.

use std::hash::{Hash, Hasher};

use crate::support::*;

const STEP: Time = Time::Step(ms(10));

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Fuse {
        update(dt: Duration);
        events: Go;
        state Unlit { on Go::Go => Lit; }
        state Lit { after 1s => Blown; }
        state Blown;
    }
}

#[test]
fn past_the_limit_it_says_how_far_it_came_and_which_datum_made_the_states() {
    let counter = alone! { state Counting { let n: u32 = 0; let odd: bool = false; on Go::Go { *n += 1; *odd ^= true; } } };
    let Err(Failure::Inconclusive(reason)) = counter.max_states(300).run() else {
        panic!("the counter has no end");
    };
    assert!(
        reason.contains("limit of 300 states. No run of up to 299 steps"),
        "{reason}"
    );
    let causes = Vec::from_iter(reason.lines().skip(1));
    assert!(causes[0].ends_with("`n` of `Counting`"), "{reason}");
    assert!(causes[1].ends_with(" 2  `odd` of `Counting`"), "{reason}");
}

#[test]
fn past_the_limit_it_names_a_clock_or_data_outside() {
    let slow = alone! { state Slow { after 1h => Late; } state Late; };
    inconclusive(
        slow.time(STEP).max_states(300).run(),
        &["the clocks of `Slow`"],
    );
    let ticking = alone! { state Slow { every 1ms {} after 1h => Late; } state Late; };
    inconclusive(ticking.max_states(300).run(), &["the clocks of `Slow`"]);
    let plain = Explorer::new(|| 0_u64).action("add", |n| *n += 1);
    inconclusive(plain.max_states(300).run(), &["data outside machines"]);
}

#[test]
fn a_limit_of_just_the_number_of_states_proves_and_one_less_does_not() {
    let ring = || Explorer::new(|| 0_u8).action("add", |n| *n = (*n + 1) % 10);
    assert_eq!(ring().max_states(10).prove().states, 10);
    inconclusive(ring().max_states(9).run(), &["limit"]);
}

#[test]
fn worlds_are_told_apart_when_every_hash_collides() {
    #[derive(Clone, PartialEq, Eq)]
    struct Colliding(u8, Fuse);
    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    for time in [Time::Any, Time::Step(ms(500))] {
        let explorer = || {
            (Explorer::new(|| Colliding(0, Fuse::new())).time(time))
                .action("add", |w| w.0 = (w.0 + 1) % 20)
                .action("light", |w| w.1.send(Go::Go))
                .machine(|w| &mut w.1, |w, dt| w.1.update(dt))
        };
        assert_eq!(explorer().prove().states, 80);
        let last = explorer().always("not last", |w| w.0 < 19 || !is_in(&w.1, "Blown"));
        assert_eq!(broken(last.run())[0], "broken: not last");
    }
}

#[test]
fn code_that_depends_on_more_than_deadlines_needs_a_fixed_step() {
    sequence! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        fn watchful() |_cx: &mut (), dt: Duration| { wait!(20ms); assert!(dt != ms(10)); }
    }
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Reader { update(dt: Duration); state R { after 20ms { assert!(dt != ms(10)); } } }
    }
    macro_rules! check {
        ($word:literal, $($body:tt)*) => {
            let explorer = $($body)*;
            inconclusive(explorer.run(), &[$word, "`Time::Step`"]);
            assert!(broken(explorer.time(STEP).run())[0].starts_with("panicked at"));
        };
    }
    check!(
        "`elapsed!()`",
        alone! { state A { on Go::Go { assert!(elapsed!() != ms(30)); } } }
    );
    check!(
        "frames",
        alone! { state A { after 3 frames { panic!(); } } }
    );
    check!("polls", alone! { state A { when true { panic!(); } } });
    check!(
        "polls",
        alone! { state A { run { wait!(1s); wait!(until true); panic!(); } } }
    );
    check!(
        "a sequence's `dt`",
        alone! { state A { run { run!(watchful(), &mut ()); } } }
    );
    check!(
        "reads `dt`",
        Explorer::new(Reader::new).machine(|m| m, |m, dt| m.update(dt))
    );
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Outer { update(dt: Duration); state O { machine reader: Reader { update(dt); } } }
    }
    check!(
        "reads `dt`",
        Explorer::new(Outer::new).machine(|m| m, |m, dt| m.update(dt))
    );
}

#[test]
fn a_scaled_inner_machine_needs_a_fixed_step() {
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Slowed { update(dt: Duration); state O { machine fuse: Fuse { update(dt / 2); events {} } } }
    }
    let explorer = Explorer::new(Slowed::new).machine(|m| m, |m, dt| m.update(dt));
    inconclusive(explorer.run(), &["`Slowed` reads `dt`"]);
    let fixed = alone! { state O { machine fuse: Fuse { update(ms(1)); events {} } } };
    inconclusive(fixed.run(), &["a time of its own"]);
}

#[test]
fn closures_that_depend_on_time_are_found_out() {
    let lit = || {
        Explorer::new(|| (Fuse::new(), NO_TIME, None::<Fuse>)).action("light", |w| w.0.send(Go::Go))
    };
    let given = || lit().machine(|w| &mut w.0, |w, dt| w.0.update(dt));
    let halved = lit().machine(|w| &mut w.0, |w, dt| w.0.update(dt / 2));
    let idle = lit().machine(|w| &mut w.0, |_, _| ());
    let summing = lit().machine(
        |w| &mut w.0,
        |w, dt| w.0.update(std::mem::replace(&mut w.1, dt)),
    );
    let twice = given().machine(|w| &mut w.0, |w, dt| w.0.update(dt));
    let hurrying = given().action("hurry", |w| w.0.update(ms(300)));
    let copying = given().action("copy", |w| w.2 = Some(w.0.clone()));
    let peeking = given().always("not nearly due", |w| w.0.next_deadline() != Some(ms(5)));
    for explorer in [halved, idle, summing, twice, hurrying, copying, peeking] {
        inconclusive(explorer.run(), &["`Time::Step`"]);
    }
    assert!(given().run().is_ok());
}

#[test]
fn a_loop_of_zero_waits_does_not_hide_the_timers_behind_it() {
    let explorer = alone! { state A { run { loop { wait!(0ms); } } after 1s { panic!(); } } };
    inconclusive(explorer.run(), &["never lets time pass"]);
}

#[test]
fn code_that_reads_the_clock_is_inconclusive_with_either_time() {
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Night(now: Duration) { clock now; state A { every 1s { assert!(now.as_secs() < 60); } } }
    }
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Day(now: Duration) { clock now; state A { machine night: Night(now) { update(dt); } } }
    }
    for time in [Time::Any, STEP] {
        let night = Explorer::new(Night::unstarted).machine(|m| m, |m, dt| m.update(dt));
        inconclusive(night.time(time).run(), &["`Night` reads its clock"]);
        let day = Explorer::new(Day::unstarted).machine(|m| m, |m, dt| m.update(dt));
        inconclusive(day.time(time).run(), &["`Day` reads its clock"]);
    }
}

#[test]
fn a_timed_machine_that_was_not_given_is_inconclusive_with_either_time() {
    let words = ["`Fuse` has taken a step", "`Explorer::machine`"];
    for time in [Time::Any, STEP] {
        inconclusive(Explorer::new(Fuse::new).time(time).run(), &words);
        let twins = Explorer::new(|| [Fuse::unstarted(), Fuse::unstarted()])
            .actions([0, 1], |w, index| w[index].send(Go::Go))
            .machine(|w| &mut w[0], |w, dt| w[0].update(dt));
        let twins = twins.time(time);
        inconclusive(twins.run(), &words);
        inconclusive(twins.walk(0, 5, 20), &words);
    }
}

#[test]
fn a_machine_that_is_replaced_in_its_place_stays_given() {
    let explorer = Explorer::new(Fuse::new)
        .action("light", |m| m.send(Go::Go))
        .action("renew", |m| *m = Fuse::new())
        .machine(|m| m, |m, dt| m.update(dt))
        .can_always_reach("Blown", |m| is_in(m, "Blown"));
    assert!(explorer.prove().never_taken.is_empty());
}

#[cfg(feature = "async")]
#[test]
fn an_async_machine_cannot_be_explored() {
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        async machine Later { events: Go; state A { on Go::Go => B; } state B; }
    }
    let explorer = Explorer::new(Later::unstarted).action("go", |m| at_once(m.send(Go::Go)));
    inconclusive(
        explorer.run(),
        &["`Later` is async, and cannot be explored"],
    );
}

#[test]
fn a_proof_states_its_assumptions() {
    let explorer = alone! { state A { after 20ms => B; } state B; };
    let of_state = "all state is in the world and seen by its `Clone` and `Eq`";
    let any = explorer.prove().to_string();
    assert!(
        any.contains(of_state) && any.contains("fire exactly on time"),
        "{any}"
    );
    let step = explorer.time(STEP).prove().to_string();
    assert!(
        step.contains(of_state) && step.contains("in steps of 10ms"),
        "{step}"
    );
}

#[test]
fn state_outside_the_world_gives_no_counterexample_that_does_not_replay() {
    let calls = std::cell::Cell::new(0);
    let explorer = Explorer::new(|| false)
        .action("count", |is_first| {
            *is_first = calls.replace(calls.get() + 1) == 0
        })
        .always("never first", |is_first| !is_first);
    inconclusive(explorer.run(), &["something outside the world"]);
}

#[cfg(feature = "serde")]
#[test]
fn a_loaded_machine_is_another_state_until_its_on_load_has_run() {
    state_machine! {
        #[snapshot]
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Loaded { state A { on_load { panic!("loaded"); } } }
    }
    let reload = |it: &Loaded| serde_json::from_value(serde_json::to_value(it).unwrap()).unwrap();
    let explorer = Explorer::new(Loaded::new)
        .action("load", |it| *it = reload(it))
        .action("stop", Loaded::stop);
    assert!(broken(explorer.run())[0].ends_with("loaded"));
}
