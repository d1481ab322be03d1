//! `final` inside a state, and `done`.

use crate::support::*;

everywhere! {
    mod finals;
    machine M(keys: &str);
    root { events { Go, Note, Leave, Skip, Other } }
    body {
        state Outer1 {
            done { log("outer"); }
            state Task {
                done if !keys.contains('n') => After { log("done"); }
                on Note { log("note"); }
                on Leave => Task { log("left"); }
                on _ { log("any"); }
                state Working { on Go => Over { if keys.contains('r') { raise!(Note); } else if keys.contains('l') { raise!(Leave); } } }
                final Over { enter { if keys.contains('e') { raise!(Note); } } exit { log("<Over"); } }
            }
        }
        state After { on Note { log("after-note"); } on Skip => Instant; }
        state Instant { final AtOnce; done => After { log("instant"); } }
    }
    tests {
        use MEvent::*;

        #[test]
        fn only_the_parent_of_the_final_is_done() {
            logs(M::new("").send("", Go), "<Over done");
        }

        #[test]
        fn done_is_queued_behind_what_was_raised_before_it() {
            logs(M::new("").send("r", Go), "note <Over done");
            logs(M::new("").send("e", Go), "note <Over done");
        }

        #[test]
        fn a_refused_done_is_gone_and_no_catch_all_or_ancestor_sees_it() {
            let mut m = M::new("");
            logs(m.send("n", Go), "");
            assert!(logs(m.update(""), "").is_running() && m.is_in(Over));
            logs(m.send("", Other), "any");
        }

        #[test]
        fn done_is_dropped_if_its_state_exits_first() {
            let mut m = M::new("");
            logs(m.send("l", Go), "<Over left");
            assert!(m.is_in(Working));
        }

        #[test]
        fn a_state_that_is_done_on_entry_takes_its_done_rule() {
            let mut m = logs(M::start_in("", Instant).unwrap(), "instant");
            logs(m.send("", Skip), "instant");
        }
    }
}

everywhere! {
    mod joining;
    machine M();
    root { events { One, Two, Three, All, Note } queue 1; }
    body {
        parallel Top {
            done => Joined { log("top"); }
            state First { done { log("first"); } state F { on One | All => FEnd; } final FEnd; }
            parallel Inner {
                done { log("inner"); }
                state Second { state S { on Two | All => SEnd { raise!(Note); } } final SEnd { on Note { log("note"); } } }
                state Third { state T { on Three | All => TEnd; } final TEnd; }
            }
        }
        state Joined;
    }
    tests {
        use MEvent::*;

        #[test]
        fn a_parallel_is_done_when_every_region_is_and_done_rises() {
            let mut m = M::new();
            logs(m.send(One), "first");
            logs(m.send(Two), "note");
            logs(m.send(Three), "inner top");

            let mut m = M::new();
            logs(m.send(Three), "");
            logs(m.send(Two), "note inner");
            logs(m.send(One), "first top");
        }

        #[test]
        fn done_takes_no_slot_in_the_queue() {
            logs(M::new().send(All), "note first inner top");
        }
    }
}
