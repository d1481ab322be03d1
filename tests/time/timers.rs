//! `after`, `every` and `next_deadline`.

use crate::support::*;

everywhere! {
    mod after;
    machine M(keys: &str);
    root { update(dt: Duration); events { Again } }
    body {
        state Frames { after 3 frames => Time { log("frames"); } }
        state Time { after 1.5s => Next { log("time"); } on Again => Time; }
        state Next { after 100ms { log("next"); } }
        state Guarded {
            after 1s if keys.contains('g') { log("guarded"); }
            after 5s { log("late"); }
        }
        state Computed {
            let length: u32 = 0;
            enter { *length = keys.len() as u32; }
            execute { *length += 100; }
            after (noted("evaluated", ms((*length).into()))) { log("time"); }
            after (*length + 1) frames { log("frames"); }
        }
        state Race {
            after 3s => Next { log("3s"); }
            after 2s { log("2s"); }
            after (ms(1000)) { log("1s"); }
        }
        state Units {
            after 1h { log("h"); } after 1min { log("min"); } after 0.001s { log("s"); }
            after 0.5ms { log("ms"); } after 1us { log("us"); } after 0s { log("zero"); }
        }
    }
    tests {
        fn start(state: MState) -> M {
            M::start_in("", state).unwrap()
        }

        #[test]
        fn frames_count_updates_whatever_the_time() {
            let mut m = M::new("");
            assert_eq!(m.next_deadline(), None);
            assert_eq!(each(3, || m.update("", ms(9000))), "||frames");
        }

        #[test]
        fn a_duration_is_at_least_that_long_and_the_overshoot_is_lost() {
            let mut m = start(Time);
            logs(m.update("", ms(1500) - Duration::from_nanos(1)), "");
            assert_eq!(m.next_deadline(), Some(Duration::from_nanos(1)));
            logs(m.update("", ms(900)), "time");
            assert_eq!(m.next_deadline(), Some(ms(100)));
        }

        #[test]
        fn time_is_summed_exactly_and_a_timer_fires_once_per_entry() {
            let mut m = start(Next);
            assert_eq!(each(12, || m.update("", ms(10))), "|||||||||next||");
            assert_eq!(m.next_deadline(), None);
        }

        #[test]
        fn entering_again_starts_the_timer_again() {
            let mut m = start(Time);
            m.update("", ms(1000));
            m.send("", MEvent::Again);
            assert_eq!(each(2, || m.update("", ms(1000))), "|time");
        }

        #[test]
        fn a_refused_timer_is_tried_until_it_fires_and_is_no_deadline() {
            let mut m = start(Guarded);
            logs(m.update("g", ms(400)), "");
            assert_eq!(m.next_deadline(), Some(ms(600)));
            logs(m.update("", ms(600)), "");
            assert_eq!(m.next_deadline(), Some(ms(4000)));
            assert_eq!(each(2, || m.update("g", ms(1))), "guarded|");
        }

        #[test]
        fn an_expression_is_evaluated_once_after_enter() {
            let mut m = logs(M::start_in("ab", Computed).unwrap(), "evaluated");
            assert_eq!(m.next_deadline(), Some(ms(2)));
            assert_eq!(each(4, || m.update("", ms(1))), "|time|frames|");
        }

        #[test]
        fn of_those_that_are_due_the_earliest_deadline_goes_first() {
            logs(start(Race).update("", ms(9000)), "1s 2s 3s");
        }

        #[test]
        fn a_host_sleeps_from_deadline_to_deadline() {
            let mut m = start(Units);
            while let Some(sleep) = m.next_deadline() {
                log(sleep.as_micros());
                m.update("", sleep);
            }
            assert_eq!(logged(), "0 zero 1 us 499 ms 500 s 59999000 min 3540000000 h");
        }

        #[test]
        fn a_stopped_machine_has_no_deadline() {
            let mut m = start(Time);
            m.stop("");
            assert_eq!(m.next_deadline(), None);
        }
    }
}

everywhere! {
    mod every;
    machine M(keys: &str);
    root { update(dt: Duration); }
    body {
        state Time { every 100ms if !keys.contains('n') { log("t"); } }
        state Frames { every 3 frames if !keys.contains('n') { log("f"); } }
        state Computed { every (ms(keys.len() as u64)) { log("t"); } every (keys.len() as u32) frames { log("f"); } }
        state BackingOff {
            let period: Duration = ms(100);
            every (noted("period", *period)) if !keys.contains('n') { log("t"); *period *= 2; }
        }
        state Slowing {
            let period: u32 = 1;
            every (*period) frames => Kept { log("f"); *period += 1; }
            state Kept;
        }
        state Leaving { every (noted("period", ms(100))) => Time; }
        state Parent {
            after 250ms => Time { log("parent"); }
            state Tick { every 100ms => Tock { log("tick"); } }
            state Tock { after 100ms => Tick { log("tock"); } }
        }
    }
    tests {
        #[test]
        fn periods_do_not_drift() {
            let mut m = M::new("");
            assert_eq!(each(10, || m.update("", ms(30))), "|||t|||t|||t");
            assert_eq!(each(1000, || m.update("", ms(17))).matches('t').count(), 170);
        }

        #[test]
        fn one_update_fires_once_and_skips_the_periods_that_it_spans() {
            let mut m = M::new("");
            logs(m.update("", ms(1030)), "t");
            assert_eq!(m.next_deadline(), Some(ms(70)));
            assert_eq!(each(2, || m.update("", ms(35))), "|t");
        }

        #[test]
        fn a_refused_guard_uses_up_the_period() {
            let mut m = M::new("");
            logs(m.update("n", ms(100)), "");
            assert_eq!(each(2, || m.update("", ms(50))), "|t");

            let mut m = M::start_in("", Frames).unwrap();
            assert_eq!(each(3, || m.update("n", ms(0))), "||");
            assert_eq!(each(6, || m.update("", ms(0))), "||f|||f");
        }

        #[test]
        fn a_period_may_be_an_expression() {
            let mut m = M::start_in("ab", Computed).unwrap();
            assert_eq!(each(4, || m.update("ab", ms(1))), "|t f||t f");
        }

        #[test]
        fn a_period_that_comes_to_zero_fires_on_every_update() {
            let mut m = M::start_in("", Computed).unwrap();
            assert_eq!(each(2, || m.update("", ms(1))), "t f|t f");
        }

        #[test]
        fn each_period_is_evaluated_after_the_rule_and_counts_from_when_the_last_was_due() {
            let mut m = logs(M::start_in("", BackingOff).unwrap(), "period");
            logs(m.update("", ms(130)), "t period");
            assert_eq!(m.next_deadline(), Some(ms(170)));
            logs(m.update("", ms(169)), "");
            logs(m.update("n", ms(1)), "period");
            assert_eq!(m.next_deadline(), Some(ms(200)));
            logs(m.update("", ms(200)), "t period");
            assert_eq!(m.next_deadline(), Some(ms(400)));
        }

        #[test]
        fn a_period_is_evaluated_after_an_action_but_not_if_its_state_is_left() {
            let mut m = M::start_in("", Slowing).unwrap();
            assert_eq!(each(6, || m.update("", NO_TIME)), "f||f|||f");
            let mut m = logs(M::start_in("", Leaving).unwrap(), "period");
            logs(m.update("", ms(100)), "");
        }

        #[test]
        fn a_parents_timer_runs_on_while_its_children_change() {
            let mut m = M::start_in("", Parent).unwrap();
            assert_eq!(each(2, || m.update("", ms(100))), "tick|tock");
            assert_eq!(m.next_deadline(), Some(ms(50)));
            logs(m.update("", ms(100)), "parent");
        }
    }
}

state_machine! {
    machine Kettle { update(dt: Duration); state Heating { after 2min => Hot; } final Hot; }
}

#[test]
fn an_unstarted_machine_with_a_timer_wants_an_update_at_once() {
    let mut kettle = Kettle::unstarted();
    assert_eq!(kettle.next_deadline(), Some(Duration::ZERO));
    kettle.update(Duration::ZERO);
    assert_eq!(kettle.next_deadline(), Some(ms(120_000)));
    assert!(kettle.update(ms(120_000)).is_finished());
    assert_eq!(kettle.next_deadline(), None);
}
