//! `clock`.

use std::hash::{BuildHasher, RandomState};

use statechart_runtime::traits::Machine;
use statechart_runtime::{Sequence, sequence};

use crate::support::keys::has;
use crate::support::*;

sequence! {
    fn nap(length: Duration) |_count: &mut u32| { wait!(length); }
}

#[derive(Clone, Debug)]
enum Event {
    Go,
    Ask,
    Keep,
}
use Event::*;

/// Runs the same tests on a machine `M` with `clock`, whose `body` is flat, in a region of a pushed layer, and in an
/// inner machine.
macro_rules! with_a_clock {
    (machine M($keys:ident, $now:ident) gives $dt:ident; body { $($body:tt)* } tests { $($tests:tt)* }) => {
        with_a_clock!(@in flat { $($tests)* } machine M($keys: &str, $now: Duration) {
            clock $now; events: Event; $($body)*
        });
        with_a_clock!(@in layered { $($tests)* } machine M($keys: &str, $now: Duration) {
            clock $now; events: Event;
            state Base { always => push Both; }
            parallel Both { state Side { execute {} } state Main { $($body)* } }
        });
        with_a_clock!(@in inner { $($tests)* } machine M($keys: &str, $now: Duration) {
            clock $now; events: Event; queue 2;
            state Holder { machine held: flat::M($keys, $now) { update($dt); events; } }
        });
    };
    (@in $setting:ident { $($tests:tt)* } $($machine:tt)*) => {
        mod $setting {
            #![allow(dead_code)]
            use super::*;

            state_machine! { #[allow(unused)] pub(super) $($machine)* }
            $($tests)*
        }
    };
}

with_a_clock! {
    machine M(keys, now) gives dt;
    body {
        state Start {
            always if has(keys, "Off") => Off;
            always if has(keys, "Counting") => Counting;
            always if has(keys, "Chain") => Chain;
            always if has(keys, "Ticking") => Ticking;
            always if has(keys, "Waiting") => Waiting;
            always if has(keys, "Keeping") => Keeping;
        }
        state Off { on Go => Settling; }
        state Settling {
            after 200ms => On;
            on Go => Settling { log("again"); }
            exit { log(elapsed!().as_millis()); }
        }
        state On { enter { log("on"); } on Go | Keep { log("taken"); } }
        state Counting {
            execute { log(format!("dt={}", dt.as_millis())); }
            on Ask { log(format!("frame={} elapsed={}", frame!(), elapsed!().as_millis())); }
        }
        state Chain { after 10ms => Link; }
        state Link { after 0ms => Script; }
        state Script { run { log("run"); wait!(0ms); } done => On; }
        state Ticking { every 100ms { log("tick"); } }
        state Waiting {
            let count: u32 = 0;
            let boxed: Box<dyn Sequence<u32>> = Box::new(nap(ms(30)));
            run {
                wait!(10ms);
                log("waited");
                run!(nap(ms(20)), count);
                log("named");
                run!(boxed, count);
                log("boxed");
                over!(40ms, |t| log(t));
            }
        }
        state Keeping { defer Keep for 100ms; on Go => On; }
    }
    tests {
        #[test]
        fn a_timer_counts_from_the_instant_of_its_event() {
            let mut m = M::new("Off", ms(0));
            m.send("", ms(97), Go);
            logs(m.update("", ms(100)), "");
            assert_eq!(m.next_deadline(), Some(ms(197)));
            logs(m.update("", ms(297) - NANOSECOND), "");
            logs(m.update("", ms(297)), "200 on");
        }

        #[test]
        fn an_event_never_beats_a_timer_that_ran_out_before_it() {
            for (at, expected) in [(199, "199 again"), (200, "200 on taken"), (9000, "9000 on taken")] {
                let mut m = M::new("Off", ms(0));
                m.send("", ms(0), Go);
                logs(m.send("", ms(at), Go), expected);
            }
        }

        #[test]
        fn send_updates_while_a_deadline_is_due() {
            logs(M::new("Chain", ms(0)).send("", ms(10), Go), "run on taken");
        }

        #[test]
        fn dt_is_the_time_since_the_last_reading() {
            let mut m = M::new("Counting", ms(1000));
            logs(m.update("", ms(1005)), "dt=5");
            logs(m.send("", ms(1035), Ask), "dt=30 frame=2 elapsed=35");
            logs(m.update("", ms(1035)), "dt=0");
        }

        #[test]
        fn every_keeps_its_beat_among_events() {
            let (mut m, mut now) = (M::new("Ticking", ms(0)), ms(0));
            let mut step = || {
                now += ms(60);
                m.send("", now - ms(10), Ask);
                m.update("", now)
            };
            assert_eq!(each(5, &mut step), "|tick||tick|tick");
        }

        #[test]
        fn a_host_sleeps_through_every_kind_of_wait() {
            let (mut m, mut now) = (M::new("Waiting", ms(500)), ms(500));
            while let Some(sleep) = m.next_deadline() {
                log(format!("+{}", sleep.as_millis()));
                m.send("", now + sleep / 2, Ask);
                now += sleep;
                m.update("", now);
            }
            assert_eq!(logged(), "+0 +10 waited +20 named +30 boxed 0 +40 0.5 1");
        }

        #[test]
        fn a_kept_event_ages_from_its_own_instant() {
            for (at, expected) in [(ms(170), "on taken"), (ms(170) + NANOSECOND, "on")] {
                let mut m = M::new("Keeping", ms(0));
                m.send("", ms(70), Keep);
                logs(m.send("", at, Go), expected);
            }
        }

        #[test]
        fn an_unstarted_machine_counts_from_its_first_call() {
            let mut m = M::unstarted();
            assert_eq!(m.next_deadline(), Some(NO_TIME));
            logs(m.update("Ticking", ms(5000)), "");
            assert_eq!(m.next_deadline(), Some(ms(100)));
        }

        #[test]
        fn stop_lets_the_time_pass_and_fires_no_rule() {
            let mut m = M::new("Off", ms(0));
            m.send("", ms(10), Go);
            logs(m.stop("", ms(510)), "500");
            logs(m.update("", ms(900)), "");
            assert_eq!(m.next_deadline(), None);
        }

        #[test]
        fn a_reading_before_the_last_passes_no_time_and_is_dropped_while_there_is_a_deadline() {
            let mut m = M::new("Ticking", ms(1000));
            logs(m.update("", ms(500)), "");
            logs(m.update("", ms(1099)), "");
            assert_eq!(m.next_deadline(), Some(ms(1)));
        }

        #[test]
        fn a_reading_before_the_last_is_kept_if_there_is_no_deadline() {
            let mut m = M::new("Off", ms(1000));
            m.send("", ms(500), Go);
            logs(m.update("", ms(700)), "200 on");
        }
    }
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    #[can_send]
    machine Lease(now: Duration) {
        clock now;
        events: Event;
        state Held { on Go => Held; after 1s => Lost; }
        state Lost;
    }
}

#[test]
fn can_send_lets_no_time_pass() {
    let mut lease = Lease::new(ms(0));
    assert!(lease.can_send(ms(5000), &Go));
    lease.update(ms(400));
    assert_eq!(lease.next_deadline(), Some(ms(600)));
}

#[test]
fn the_reading_is_no_part_of_equality_or_a_hash_but_a_clone_has_it() {
    let (mut early, late) = (Lease::new(ms(0)), Lease::new(ms(5000)));
    let hasher = RandomState::new();
    assert_eq!(early, late);
    assert_eq!(hasher.hash_one(&early), hasher.hash_one(&late));

    let mut copy = late.clone();
    copy.update(ms(5300));
    assert_ne!(early, copy);
    early.update(ms(300));
    assert_eq!(early, copy);
}

state_machine! {
    machine Countdown(now: Duration, updates: &mut u32) {
        clock now;
        events: Event;
        on_fault(fault) { log(format!("{fault:?}")); }
        on Go { log("go"); }
        state Spinning { when *updates == 1 => Still; after 0ms => Spinning { *updates -= 1; } }
        state Still;
    }
}

#[test]
fn the_1001st_update_of_a_send_is_a_fault() {
    for (mut updates, expected) in [(1000, "go"), (1001, "TooManySteps { limit: 1000 } go")] {
        let mut countdown = Countdown::new(ms(0), &mut updates);
        logs(countdown.send(ms(0), &mut updates, Go), expected);
    }
}

state_machine! {
    machine Scenes(now: Duration) {
        clock now;
        events { Pause }
        after 1s { log("root"); }
        state Playing { after 100ms { log("playing"); } on Pause => push Paused; }
        state Paused { after 300ms => pop; }
    }
}

#[test]
fn time_passes_for_the_root_and_the_top_layer_alone() {
    let mut scenes = Scenes::new(ms(0));
    scenes.send(ms(30), ScenesEvent::Pause);
    logs(scenes.update(ms(1000)), "root");
    assert_eq!(scenes.state(), ScenesState::Playing);
    assert_eq!(scenes.next_deadline(), Some(ms(70)));
}

state_machine! {
    #[carry_time]
    machine Blinker(now: Duration) {
        clock now;
        events: Event;
        state Lit { after 100ms => Dark; on Ask { log("lit"); } }
        state Dark { after 200ms => Lit; on Ask { log("dark"); } }
    }
}

#[test]
fn with_carried_time_an_event_meets_the_state_of_its_instant() {
    let mut blinker = Blinker::new(ms(0));
    for at in [99, 100, 3099, 6100, 9000] {
        blinker.send(ms(at), Ask);
    }
    assert_eq!(logged(), "lit dark lit dark lit");
}

state_machine! {
    machine Simulated(now: Duration) {
        update(dt: Duration);
        state Holding { machine lease: Lease(now) { update(dt); events {} } }
    }
}

#[test]
fn the_clock_of_an_inner_machine_is_a_plain_parameter() {
    let mut simulated = Simulated::new(ms(0));
    simulated.update(ms(9000), ms(300));
    assert_eq!(simulated.next_deadline(), Some(ms(700)));
}

state_machine! { trait Protocol(now: Duration) { clock now; events: Event; } }

state_machine! {
    machine Ping(now: Duration): Protocol {
        clock now;
        events: Event;
        state Idle { on Go => Waiting; }
        state Waiting { after 1s => Idle { log("timeout"); } }
    }
}

state_machine! {
    machine Stack<P: Protocol>(now: Duration): Protocol {
        clock now;
        events: Event;
        state Up { machine protocol: P(now) { update(dt); events; } }
    }
}

#[test]
fn a_trait_of_machines_may_have_a_clock() {
    let protocols: [Box<dyn Protocol>; 2] = [
        Box::new(Ping::new(ms(0))),
        Box::new(Stack::<Ping>::new(ms(0))),
    ];
    for mut protocol in protocols {
        protocol.send(ms(700), Go);
        logs(protocol.update(ms(1699)), "");
        assert_eq!(Machine::next_deadline(&*protocol), Some(ms(1)));
        logs(protocol.update(ms(1700)), "timeout");
    }
}
