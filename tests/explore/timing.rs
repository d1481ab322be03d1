//! What `Time::Any` finds between deadlines, and what it rules out.

use crate::support::*;

#[test]
fn it_finds_a_window_of_one_microsecond_and_none_where_it_is_closed() {
    macro_rules! window {
        ($closes:tt) => {
            alone! {
                parallel P {
                    state Gate {
                        state Early { after 1s => Open; }
                        state Open { on Go::Go => Through; }
                        state Through;
                    }
                    after $closes => Shut;
                    state Other;
                }
                state Shut;
            }
            .always("shut", |m| !is_in(m, "Through"))
        };
    }
    let lines = [
        "broken: shut",
        "1s update Early: after 1s => Open",
        "1s Go Open: on Go::Go => Through",
    ];
    assert_eq!(broken(window!(1000001us).run()), lines);
    assert_eq!(window!(1s).prove().never_taken.len(), 2);
}

#[test]
fn a_covered_timer_stands_still_while_the_root_counts() {
    macro_rules! paused {
        ($deadline:tt, $($pause:tt)*) => {
            alone! {
                let is_late: bool = false;
                after $deadline { *is_late = true; }
                state Work {
                    let may_pause: bool = true;
                    on Go::Go if *may_pause => push Pause { *may_pause = false; }
                    after 10s => Done { assert!(!*is_late); }
                }
                state Pause { $($pause)* }
                state Done;
            }
        };
    }
    let lines = broken(paused!(13s, after 3s => pop;).run());
    assert_eq!(
        lines[3..],
        ["13s update M: after 13s", "Work: after 10s => Done"]
    );
    assert!(
        broken(paused!(1h, on Go::Go => pop;).run())
            .last()
            .unwrap()
            .contains("Done")
    );
    // A zone cannot tie a covered timer to two that run. What it then finds is never given as real.
    inconclusive(
        paused!(14s, after 3s => pop;).run(),
        &["its replay did not", "`Time::Step`"],
    );
}

#[test]
fn a_timer_goes_on_where_it_was_covered() {
    let explorer = alone! {
        state Work {
            after 10s => Done;
            state Early { after 9s => Late; on Go::Go => push Pause; }
            state Late { after 1001ms { panic!(); } }
        }
        state Pause { after 3s => pop; }
        state Done;
    };
    let proof = explorer
        .can_always_reach("Done", |m| is_in(m, "Done"))
        .prove();
    assert_eq!(
        names(proof.never_taken.iter().map(|it| it.text)),
        "after 1001ms"
    );
}

#[test]
fn a_deferred_event_is_kept_for_just_its_time() {
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Desk(limit: Duration) {
            update(dt: Duration);
            events: Go;
            state Busy { enter { raise!(Go::Go); } defer Go::Go for (limit); after 2s => Ready; }
            state Ready { on Go::Go => Served; }
            state Served;
        }
    }
    for (limit, is_served) in [(ms(2000), true), (ms(2000) - NANOSECOND, false)] {
        let explorer =
            Explorer::new(|| Desk::new(limit)).machine(|m| m, |m, dt| m.update(limit, dt));
        assert_eq!(explorer.prove().never_taken.is_empty(), is_served);
    }
}

#[test]
fn a_dead_end_that_only_some_instants_lead_to_is_found() {
    let explorer = alone! {
        state Round {
            after 10s => Lost;
            state Waiting { on Go::Go => Working; }
            state Working { after 3s => Won; }
        }
        state Won;
        state Lost;
    };
    let explorer = explorer.can_always_reach("Won", |m| is_in(m, "Won"));
    assert_eq!(
        broken(explorer.run()),
        ["broken: Won can never be reached again", "7s update"]
    );
}

#[test]
fn clocks_and_memories_that_no_longer_matter_make_no_states() {
    let settled = alone! { state A { after 30ms {} } };
    assert_eq!(settled.time(Time::Step(ms(10))).prove().states, 4);
    let remembering = alone! {
        state Outside { on Go::Go => H; }
        state Inside {
            history H;
            state A { on Go::Go => B; }
            state B { on Go::Go => Outside; }
        }
    };
    assert_eq!(remembering.prove().states, 4);
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Racer(winner: &mut Option<u8>, me: u8, now: std::time::Instant) {
        clock now;
        state Running { after 1s { winner.get_or_insert(me); } }
    }
}

#[test]
fn timers_of_two_machines_that_tie_fire_in_both_orders() {
    let now = std::time::Instant::now();
    for winner in [0, 1] {
        let explorer = Explorer::new(|| (Racer::unstarted(), Racer::unstarted(), None))
            .machine(|w| &mut w.0, |w, dt| w.0.update(&mut w.2, 0, now + dt))
            .machine(|w| &mut w.1, |w, dt| w.1.update(&mut w.2, 1, now + dt))
            .always("loses", |w| w.2 != Some(winner));
        assert_eq!(
            broken(explorer.run())[1..],
            ["0ns update", "1s update Running: after 1s"]
        );
    }
}

#[test]
fn a_machine_that_another_sends_to_counts_from_that_instant() {
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Callee {
            update(dt: Duration);
            events: Go;
            state Idle { on Go::Go => Ringing; }
            state Ringing { after 2s => Missed; }
            state Missed;
        }
    }
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Caller(callee: &mut Callee) {
            update(dt: Duration);
            state Dialling { after 5s { callee.send(Go::Go); } }
        }
    }
    let explorer = Explorer::new(|| (Caller::unstarted(), Callee::new()))
        .machine(|w| &mut w.0, |w, dt| w.0.update(&mut w.1, dt))
        .machine(|w| &mut w.1, |w, dt| w.1.update(dt))
        .always("answered", |w| !is_in(&w.1, "Missed"));
    let last = "7s update Ringing: after 2s => Missed";
    assert_eq!(broken(explorer.run()).last().unwrap(), last);
    assert_eq!(broken(explorer.walk(0, 10, 20)).last().unwrap(), last);
}

#[test]
fn a_full_input_buffer_makes_few_states() {
    let explorer = alone! {
        state Ground { on Go::Go => Air; }
        state Air { defer Go::Go for 100ms; after 250ms => Ground; }
    };
    assert!(explorer.max_states(2000).prove().never_taken.is_empty());
}
