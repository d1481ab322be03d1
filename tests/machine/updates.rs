//! `update`: the order of a visit, `goto!`, holding rules and `always`.

use crate::support::*;

everywhere! {
    mod visiting;
    machine M();
    root { update(keys: &str); }
    body {
        state P {
            when noted("p-when", keys.contains('p')) => Q;
            execute { log("p"); }
            state A {
                execute {
                    log("a");
                    if keys.contains('r') { return; }
                    for key in keys.chars() {
                        match key { 'g' => goto!(B), _ => continue }
                    }
                    log("rest");
                }
                when keys.contains('s') { log("stay"); }
                when keys.contains('b') { if keys.contains('!') { goto!(B) } log("block"); }
                when keys.contains('w') => B { log(keys); }
                every 1 frame { log("every"); }
                exit { log("<A"); }
            }
            state B { enter { log(">B"); } execute { log("b"); } }
        }
        state Q { execute { log("q"); } }
    }
    tests {
        #[test]
        fn states_are_visited_outermost_first_and_rules_in_the_order_of_the_text() {
            logs(M::new().update("sb"), "p-when p a rest stay block every");
        }

        #[test]
        fn return_ends_its_block_alone() {
            logs(M::new().update("r"), "p-when p a every");
        }

        #[test]
        fn execute_then_exit_then_enter_and_the_new_execute_waits() {
            let mut m = M::new();
            logs(m.update("gs"), "p-when p a <A >B");
            logs(m.update(""), "p-when p b");
        }

        #[test]
        fn a_transition_ends_the_visit_of_its_state_and_everything_inside() {
            logs(M::new().update("w"), "p-when p a rest <A w >B");
            logs(M::new().update("b!w"), "p-when p a rest <A >B");
            let mut m = M::new();
            logs(m.update("p"), "p-when <A");
            logs(m.update("p"), "q");
        }
    }
}

everywhere! {
    mod holding;
    machine M(keys: &str);
    root {}
    body {
        when keys.contains('e') => Halted;
        when keys.contains('h') => Cooling;
        when keys.contains('g') { goto!(Cooling) }
        every 1 frame if keys.contains('t') { log("tick"); }
        state Working;
        state Halted { enter { log(">Halted"); } execute { log("halted"); } }
        state Cooling { enter { log(">Cooling"); } state Fan { execute { log("fan"); } } }
    }
    tests {
        #[test]
        fn a_when_holds_its_target_and_skips_the_later_whens_only() {
            let mut m = M::new("");
            assert_eq!(each(3, || m.update("eht")), ">Halted|tick halted|tick halted");
            assert_eq!(each(2, || m.update("hg")), ">Cooling|fan");
            logs(m.update("eh"), ">Halted");
        }

        #[test]
        fn a_goto_does_not_hold() {
            let mut m = M::new("");
            assert_eq!(each(2, || m.update("g")), ">Cooling|>Cooling");
        }
    }
}

everywhere! {
    mod choosing;
    machine M(keys: &str);
    root { events { Add(u32), Unknown } }
    body {
        always if keys.contains('e') => Halted;
        always if keys.contains('h') => Cooling;
        state Counting {
            let total: u32 = 0;
            execute { *total += u32::from(keys.contains('x')) * 10; }
            when keys.contains('w') { *total += 10; }
            when keys.contains('w') { log("later"); }
            on Add(n) { *total += n; raise!(Unknown); }
            on Unknown if *total > 0 { log("raised"); }
            always if *total >= 10 => Choice(*total);
        }
        state Choice(total: u32) {
            enter { log(">Choice"); }
            always if *total > 10 => Over;
            always => Exact;
        }
        state Exact { enter { log(">Exact"); } execute { log("exact"); } }
        state Over { enter { log(">Over"); } }
        state Halted { enter { log(">Halted"); } }
        state Cooling { enter { log(">Cooling"); } }
    }
    tests {
        use MEvent::*;

        #[test]
        fn always_is_tried_after_each_rule_before_raised_events() {
            let mut m = M::new("");
            logs(m.send("", Add(4)), "raised");
            logs(m.send("", Add(7)), ">Choice >Over");
            logs(M::new("").update("w"), ">Choice >Exact");
        }

        #[test]
        fn always_is_tried_at_the_end_of_every_call() {
            logs(M::new("h"), ">Cooling");
            logs(M::new("").update("x"), ">Choice >Exact");
            assert!(!logs(M::new("").send("h", Unknown), ">Cooling").is_handled());
        }

        #[test]
        fn an_always_holds_its_target_and_skips_the_later_ones() {
            let mut m = logs(M::new("eh"), ">Halted");
            assert_eq!(each(2, || m.update("eh")), "|");
            assert_eq!(each(2, || m.update("h")), ">Cooling|");
        }
    }
}

everywhere! {
    mod counting;
    machine M();
    root { update(dt: Duration); events { Again, Ask } }
    body {
        state P {
            execute { log(format!("p{}:{:?}", frame!(), elapsed!())); }
            state A {
                enter { log(format!(">A{}:{:?}", frame!(), elapsed!())); }
                execute { log(format!("a{}:{:?}", frame!(), elapsed!())); }
                on Ask { log(frame!()); }
                on Again => A { log(format!("{:?}", elapsed!())); }
            }
        }
    }
    tests {
        #[test]
        fn each_state_counts_its_own_frames_and_time() {
            let mut m = logs(M::new(), ">A0:0ns");
            assert_eq!(each(2, || m.update(ms(5))), "p1:5ms a1:5ms|p2:10ms a2:10ms");
            logs(m.send(MEvent::Ask), "2");
            logs(m.send(MEvent::Again), "10ms >A0:0ns");
            logs(m.update(ms(1)), "p3:11ms a1:1ms");
        }

        #[test]
        fn time_saturates() {
            let mut m = M::new();
            quietly(m.update(Duration::MAX));
            m.update(Duration::MAX);
            let twice = logged().replace("p2", "p").replace("a2", "a");
            m.update(ms(1));
            assert_eq!(logged().replace("p3", "p").replace("a3", "a"), twice);
        }
    }
}
