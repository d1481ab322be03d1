//! `#[carry_time]` on a machine.

use statechart_runtime::{Sequence, sequence};

use crate::support::keys::has;
use crate::support::*;

/// The `dt`s of `seconds` at `rate` updates a second, which add up exactly.
fn frames(seconds: u32, rate: u32) -> impl Iterator<Item = Duration> {
    let instant = move |frame: u32| Duration::from_secs(frame.into()) / rate;
    (0..seconds * rate).map(move |frame| instant(frame + 1) - instant(frame))
}

sequence! {
    fn volley() |_shots: &mut u32| { loop { wait!(100ms); log("named"); } }
}

fn boxed_volley() -> Box<dyn Sequence<u32>> {
    Box::new(sequence!(|_: &mut u32| loop {
        wait!(100ms);
        log("boxed");
    }))
}

const RATES: [u32; 4] = [7, 30, 144, 1000];

in_every_setting! {
    mod timers;
    #[carry_time]
    machine M(keys: &str);
    root { update(dt: Duration); events { Go } }
    starts [Swing, Ticking, Tied, Flood, Visited, Passing, Raising, Finishing, Guarded, Arriving, Running, Racing, Burst, Dash, Buffering, Spinning, Polling]
    body {
        state Swing { after 120ms => Recover { log("hit"); } }
        state Recover { after 80ms => Swing; }
        state Ticking {
            every 30ms { log("a"); }
            every 50ms if !has(keys, "no") { log("b"); }
            after 110ms => Target { log("end"); }
        }
        state Tied {
            state TiedChild { every 10ms { log("c"); } after 20ms { log("d"); } }
            after 20ms { log("a"); }
            every 20ms { log("b"); }
        }
        state Flood { every 1ms { log("."); } }
        state Visited {
            after 10ms { log("time"); }
            after 1 frame { log("frame"); }
            state VisitedChild { execute { log("execute"); } }
            when has(keys, "leave") => Target;
        }
        state Passing { after 10ms => Passage; }
        state Passage { always => Target; }
        state Raising { after 10ms { raise!(Go); } on Go => Target; }
        state Finishing {
            done => Target;
            state Unfinished { after 10ms => Finished; }
            final Finished;
        }
        state Guarded { after 10ms if has(keys, "open") => Target; }
        state Target { after 100ms { log("target"); } }
        state Arriving { after 10ms => Arrived; }
        state Arrived {
            execute { log(format!("elapsed={}", elapsed!().as_millis())); }
            after 0ms { log("zero"); }
            after 1 frame { log("frame"); }
            after 5ms { log("five"); }
        }
        state Running { run { loop { wait!(30ms); log("shot"); } } }
        state Racing {
            run { wait!(300ms); log("won"); }
            after 200ms => Target { log("timeout"); }
        }
        state Burst {
            let shots: u32 = 0;
            let script: Box<dyn Sequence<u32>> = boxed_volley();
            run { all!({ run!(volley(), shots); }, { run!(script, shots); }); }
            after 250ms => Target;
        }
        state Dash {
            let moved: Duration = NO_TIME;
            execute { *moved += dt; }
            after 200ms => Target { log(moved.as_nanos()); }
        }
        state Buffering {
            defer Go for (ms(keys.len() as u64));
            after 5ms => Raising { log("ready"); }
        }
        state Spinning { after 0ms => Spinning { log("."); } }
        state Polling {
            every 10ms {}
            execute { log(frame!()); }
            when noted("when", false) => Target;
            run { all!({ wait!(until noted("until", false)); }, { step!(|_| noted("step", false)); }); }
        }
    }
    tests {
        /// The time left on `Target`'s timer after one update.
        fn left(state: &str, keys: &str, dt: Duration) -> Option<Duration> {
            let mut m = M::new(state);
            m.update(keys, dt);
            m.next_deadline()
        }

        #[test]
        fn a_loop_keeps_its_rate_at_any_frame_rate() {
            for rate in RATES {
                let mut m = M::new("Swing");
                frames(60, rate).for_each(|dt| _ = m.update("", dt));
                assert_eq!(logged().matches("hit").count(), 300, "{rate} a second");
            }
        }

        #[test]
        fn timers_fire_earliest_first_and_every_once_for_each_period() {
            logs(M::new("Ticking").update("", ms(500)), "a b a a b end target");
            logs(M::new("Ticking").update("no", ms(100)), "a a a");
        }

        #[test]
        fn ties_go_outermost_first_and_then_in_the_order_written() {
            logs(M::new("Tied").update("", ms(20)), "c a b c d");
        }

        #[test]
        fn after_a_thousand_cuts_the_last_piece_takes_the_rest() {
            let mut m = M::new("Flood");
            for (dt, count) in [(1000, 1000), (2500, 1001), (0, 0)] {
                m.update("", ms(dt));
                assert_eq!(logged().matches('.').count(), count);
                assert_eq!(m.next_deadline(), Some(ms(1)));
            }
        }

        #[test]
        fn what_is_due_after_the_last_piece_stays_due() {
            let mut m = M::new("Spinning");
            m.update("", ms(5));
            assert_eq!(logged().matches('.').count(), 1001);
            assert_eq!(m.next_deadline(), Some(NO_TIME));
        }

        #[test]
        fn each_piece_is_a_plain_update() {
            logs(M::new("Visited").update("", ms(10)), "time frame execute");
            logs(M::new("Visited").update("", ms(11)), "time execute frame execute");
            assert_eq!(logs(left("Visited", "leave", ms(50)), "time"), Some(ms(60)));
        }

        #[test]
        fn what_is_polled_runs_in_each_piece_and_only_the_last_is_a_frame() {
            let mut m = M::new("Polling");
            quietly(m.update("", NO_TIME));
            logs(m.update("", ms(25)), "1 when until 1 when until 2 when until step");
        }

        #[test]
        fn the_overshoot_passes_through_always_and_raised_events() {
            assert_eq!(left("Passing", "", ms(40)), Some(ms(70)));
            assert_eq!(left("Raising", "", ms(40)), Some(ms(70)));
        }

        #[test]
        fn the_overshoot_passes_through_done() {
            assert_eq!(left("Finishing", "", ms(40)), Some(ms(70)));
        }

        #[test]
        fn an_after_whose_guard_had_refused_has_no_overshoot() {
            assert_eq!(left("Guarded", "open", ms(40)), Some(ms(70)));
            let mut m = M::new("Guarded");
            m.update("", ms(40));
            m.update("open", ms(40));
            assert_eq!(m.next_deadline(), Some(ms(100)));
        }

        #[test]
        fn a_zero_deadline_cuts_too() {
            logs(M::new("Arriving").update("", ms(40)), "elapsed=0 zero elapsed=5 five elapsed=30 frame");
        }

        #[test]
        fn a_run_counts_from_its_states_entry() {
            let mut m = M::new("Running");
            assert_eq!(each(3, || m.update("", ms(70))), "shot shot|shot shot|shot shot shot");
        }

        /// Checks the log of the first second at each rate.
        #[track_caller]
        fn at_any_rate(start: impl Fn() -> M, expected: &str) {
            for rate in [1, 6, 12, 144] {
                let mut m = start();
                frames(1, rate).for_each(|dt| _ = m.update("", dt));
                assert_eq!(logged(), expected, "{rate} a second");
            }
        }

        #[test]
        fn a_longer_wait_never_beats_a_timeout() {
            at_any_rate(|| M::new("Racing"), "timeout target");
        }

        #[test]
        fn sequences_carry_time_and_stop_with_their_state() {
            at_any_rate(|| M::new("Burst"), "named boxed named boxed target");
        }

        #[test]
        fn execute_is_given_only_its_states_share_of_dt() {
            at_any_rate(|| M::new("Dash"), "200000000 target");
        }

        #[test]
        fn a_kept_event_is_offered_at_the_instant_of_a_transition() {
            for (limit, expected) in [("12345", "ready target"), ("1234", "ready")] {
                let mut m = M::new("Buffering");
                m.send(limit, Go);
                logs(m.update("", ms(105)), expected);
            }
        }
    }
}

/// The length of a timer under the seed in `keys`. Whole milliseconds make ties common.
fn length(keys: &str, timer: u64, longest: u64) -> Duration {
    let seed: u64 = keys.rsplit(' ').next().unwrap().parse().unwrap();
    ms(fastrand::Rng::with_seed(seed * 16 + timer).u64(1..=longest))
}

in_every_setting! {
    mod at_any_rate;
    #[carry_time]
    machine M(keys: &str);
    root { update(dt: Duration); events { Go } }
    starts [Fight]
    body {
        parallel Fight {
            after (length(keys, 0, 700)) => Rest { log("rest"); }
            every (length(keys, 1, 90)) { log("drum"); }
            state Arms {
                every (length(keys, 2, 60)) { log("arms"); }
                state Left { after (length(keys, 3, 40)) => Right { log("left"); } }
                state Right {
                    after (length(keys, 4, 40)) => Left { log("right"); }
                    after (length(keys, 5, 40)) { log("feint"); }
                }
            }
            state Legs {
                state Step {
                    after (length(keys, 6, 200)) => Stand { log("step"); }
                    state Heel { after (length(keys, 7, 20)) => Toe { log("heel"); } }
                    state Toe { after (length(keys, 8, 20)) => Heel { log("toe"); } }
                }
                state Stand { after (length(keys, 9, 50)) => Step { log("stand"); } }
            }
        }
        state Rest {
            every (length(keys, 10, 30)) { log("breath"); }
            after (length(keys, 11, 100)) => Fight { log("fight"); }
        }
    }
    tests {
        #[test]
        fn the_same_rules_fire_in_the_same_order() {
            for seed in 0..40 {
                let keys = format!("Fight {seed}");
                let logs = RATES.map(|rate| {
                    let mut m = M::new(&keys);
                    frames(3, rate).for_each(|dt| _ = m.update(&keys, dt));
                    logged()
                });
                assert!(logs[0].matches("fight").count() >= 3, "seed {seed}");
                for (rate, log) in RATES.iter().zip(&logs) {
                    assert_eq!(log, &logs[3], "seed {seed}, {rate} a second");
                }
            }
        }
    }
}

state_machine! {
    machine Fuse {
        update(dt: Duration);
        state Burning { after 100ms => Spent; }
        final Spent;
    }
}

state_machine! {
    #[carry_time]
    machine Bomb {
        update(dt: Duration);
        state Arming { after 10ms => Armed; }
        state Armed { machine fuse: Fuse() { update(dt); } done => Smoking; }
        state Smoking { after 500ms => Arming; }
    }
}

#[test]
fn time_is_carried_into_and_out_of_an_inner_machine() {
    let mut bomb = Bomb::new();
    bomb.update(ms(400));
    assert_eq!(bomb.next_deadline(), Some(ms(210)));
    bomb.update(ms(250));
    assert_eq!(bomb.next_deadline(), Some(ms(70)));
}

state_machine! {
    #[carry_time]
    machine Gun {
        update(dt: Duration);
        state Firing { every 100ms { log("shot"); } }
    }
}

state_machine! {
    #[carry_time]
    machine Turret {
        update(dt: Duration);
        state Firing { machine gun: Gun() { update(dt); } after 250ms => Cold; }
        state Cold;
    }
}

state_machine! {
    machine Fort {
        update(dt: Duration);
        parallel Walls {
            state Watch { every 100ms { log("watch"); } }
            state Tower { machine turret: Turret() { update(dt); } }
        }
    }
}

#[test]
fn an_inner_machine_stops_at_its_states_deadline() {
    logs(Turret::new().update(ms(1000)), "shot shot");
}

#[test]
fn an_inner_machine_carries_time_where_its_outer_one_does_not() {
    logs(Fort::new().update(ms(1000)), "watch shot shot");
}

state_machine! {
    #[carry_time]
    machine Show(keys: &str) {
        update(dt: Duration);
        every (length(keys, 0, 50)) { log("root"); }
        state Playing {
            every (length(keys, 1, 90)) => push Banner { log("push"); }
            every (length(keys, 2, 30)) { log("beat"); }
            state Verse { after (length(keys, 3, 200)) => Chorus { log("chorus"); } }
            state Chorus { after (length(keys, 4, 200)) => Verse { log("verse"); } }
        }
        state Banner {
            every (length(keys, 5, 30)) { log("blink"); }
            after (length(keys, 6, 200)) => pop { log("pop"); }
        }
    }
}

#[test]
fn a_layer_is_covered_from_one_timers_deadline_to_the_others_at_any_rate() {
    for seed in 0..40 {
        let keys = seed.to_string();
        let logs = RATES.map(|rate| {
            let mut show = Show::new(&keys);
            frames(3, rate).for_each(|dt| _ = show.update(&keys, dt));
            logged()
        });
        assert!(logs[0].matches("pop").count() >= 10, "seed {seed}");
        for (rate, log) in RATES.iter().zip(&logs) {
            assert_eq!(log, &logs[3], "seed {seed}, {rate} a second");
        }
    }
}
