//! `advance`, between updates.

use std::cell::Cell;

use statechart_runtime::sequence;

use statechart_runtime::traits::Machine;

use crate::support::keys::has;
use crate::support::*;

sequence! {
    fn nap(length: Duration) |_count: &mut u32| { wait!(length); }
}

in_every_setting! {
    mod passing;
    machine M(keys: &str);
    root { update(dt: Duration); events { Go, Ask } }
    starts [Timed, Counting, Ticking, Waiting, Calling]
    body {
        state Timed {
            after 200ms => Late;
            on Go => Timed { log("event"); }
            always if has(keys, "always") => Late;
        }
        state Late { enter { log("timer"); } }
        state Counting {
            execute { log(format!("dt={}", dt.as_millis())); }
            after 2 frames => Late;
            on Ask { log(format!("frame={} elapsed={}", frame!(), elapsed!().as_millis())); }
        }
        state Ticking { every 100ms { log("tick"); } }
        state Waiting {
            run { wait!(100ms); log("waited"); over!(100ms, |t| log(t)); }
        }
        state Calling {
            let count: u32 = 0;
            run { run!(nap(ms(100)), count); log("woke"); }
        }
    }
    tests {
        #[test]
        fn a_timer_counts_the_time_and_fires_only_in_an_update() {
            let mut m = M::new("Timed");
            m.advance(ms(150));
            assert_eq!(m.next_deadline(), Some(ms(50)));
            logs(m.advance(ms(150)), "");
            assert_eq!(m.next_deadline(), Some(NO_TIME));
            logs(m.update("", NO_TIME), "timer");
        }

        #[test]
        fn an_event_beats_a_timer_that_is_due_and_its_state_starts_at_zero() {
            let mut m = M::new("Timed");
            m.advance(ms(300));
            logs(m.send("", Go), "event");
            logs(m.update("", ms(200) - NANOSECOND), "");
            logs(m.update("", NANOSECOND), "timer");
        }

        #[test]
        fn no_frame_is_counted_and_dt_does_not_include_the_time() {
            let mut m = M::new("Counting");
            assert_eq!(each(3, || m.advance(ms(10))), "||");
            logs(m.update("", ms(5)), "dt=5");
            logs(m.send("", Ask), "frame=1 elapsed=35");
        }

        #[test]
        fn every_keeps_its_beat() {
            let mut m = M::new("Ticking");
            let mut step = || {
                m.advance(ms(50));
                m.update("", ms(10))
            };
            assert_eq!(each(5, &mut step), "|tick||tick|tick");
        }

        #[test]
        fn the_waits_of_a_run_count_the_time() {
            let mut m = M::new("Waiting");
            m.advance(ms(500));
            m.update("", NO_TIME);
            m.advance(ms(60));
            assert_eq!(m.next_deadline(), Some(ms(40)));
            logs(m.advance(ms(40)), "");
            logs(m.update("", NO_TIME), "waited 0");
            logs(m.advance(ms(25)), "");
            logs(m.update("", ms(25)), "0.5");
        }

        #[test]
        fn the_waits_of_a_named_sequence_count_the_time() {
            let mut m = M::new("Calling");
            m.update("", NO_TIME);
            m.advance(ms(99));
            assert_eq!(each(2, || m.update("", ms(1))), "woke|");
        }

        #[test]
        fn the_clocks_saturate() {
            let mut m = M::new("Timed");
            each(2, || m.advance(Duration::MAX));
            logs(m.update("", Duration::MAX), "timer");
        }

        #[test]
        fn no_time_passes_for_an_unstarted_or_stopped_machine() {
            let mut m = M::unstarted();
            m.advance(ms(500));
            logs(m.update("Timed", ms(10)), "");
            m.stop("");
            m.advance(ms(500));
            assert_eq!(m.next_deadline(), None);
        }
    }
}

state_machine! {
    machine Scenes {
        update(dt: Duration);
        events { Pause }
        after 1s { log("root"); }
        state Playing { after 100ms { log("playing"); } on Pause => push Paused; }
        state Paused { after 300ms => pop; }
    }
}

#[test]
fn time_passes_for_the_root_and_the_top_layer_alone() {
    let mut scenes = Scenes::new();
    scenes.advance(ms(30));
    scenes.send(ScenesEvent::Pause);
    scenes.advance(ms(970));
    logs(scenes.update(NO_TIME), "root");
    assert_eq!(scenes.state(), ScenesState::Playing);
    assert_eq!(scenes.next_deadline(), Some(ms(70)));
}

thread_local! {
    /// The host's clock, which no machine is told of.
    static NOW: Cell<Duration> = const { Cell::new(NO_TIME) };
}

/// Logs whether a timer that has just fired was early by the host's clock.
fn fired(since: Duration, length: u64) {
    let early = NOW.get() - since < ms(length);
    log(if early { "early" } else { "due" });
}

in_every_setting! {
    mod at_random_instants;
    machine M(keys: &str);
    root { update(dt: Duration); events { Restart, Skip } }
    starts [Powered]
    body {
        state Powered {
            let powered: Duration = NOW.get();
            let beats: u64 = 0;
            on Restart => Powered;
            every 70ms { *beats += 1; fired(*powered, 70 * *beats); }
            after 900ms => Powered { fired(*powered, 900); }

            state Core {
                let since: Duration = NOW.get();
                after 200ms => Memory { fired(*since, 200); }
                on Skip => Memory;
            }
            state Memory {
                let since: Duration = NOW.get();
                after (ms(35)) => Bus { fired(*since, 35); }
                on Skip => Bus;
            }
            state Bus {
                run { let since: Duration = NOW.get(); wait!(120ms); fired(since, 120); }
                done => Core;
                on Skip => Core;
            }
        }
    }
    tests {
        /// How many timers were early, and how many were not.
        fn play(seed: u64, advances: bool) -> (usize, usize) {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut m = M::new("Powered");
            let mut last_call = NOW.get();
            let mut lap = || NOW.get() - std::mem::replace(&mut last_call, NOW.get());
            for _ in 0..500 {
                NOW.set(NOW.get() + Duration::from_nanos(random.u64(..60_000_000)));
                if random.u8(..6) > 0 {
                    m.update("", lap());
                    continue;
                }
                if advances {
                    m.advance(lap());
                }
                m.send("", if random.u8(..4) == 0 { Restart } else { Skip });
            }
            let log = logged();
            (log.matches("early").count(), log.matches("due").count())
        }

        #[test]
        fn a_host_that_advances_never_sees_a_timer_early() {
            for seed in 0..50 {
                let (early, due) = play(seed, true);
                assert!(early == 0 && due > 150, "seed {seed}: {early} early, {due} due");
                assert_ne!(play(seed, false).0, 0, "seed {seed} is harmless without `advance`");
            }
        }
    }
}
