//! A failure lets nothing through that a success might have stopped.

use crate::support::keys::{Broken, has, work};
use crate::support::*;

fn is_banned(keys: &str) -> Result<bool, Broken> {
    Ok(work(keys, "lookup")? && has(keys, "banned"))
}

plain_and_async! {
    mod guards;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Badge, Bound, Visitor, Relay, Wake } }
    starts [Locked]
    body {
        state Building {
            on Badge | Bound | Visitor { log("ancestor"); }
            on_error _ if has(keys, "caught") { log("caught"); }
            state Locked {
                on Badge if is_banned(keys)? { log("alarm"); }
                on Bound if let true = is_banned(keys)? { log("alarm"); }
                defer Visitor if !is_banned(keys)?;
                on Badge | Bound if !has(keys, "upward") { log("sibling"); }
                on Relay { raise!(Badge); }
                on Wake => Locked;
            }
        }
    }
    tests {
        fn locked() -> M {
            M::new("Locked").unwrap()
        }

        #[test]
        fn a_guard_that_is_false_lets_later_rules_try() {
            logs(locked().send("", Badge), "lookup sibling").unwrap();
            logs(locked().send("upward", Bound), "lookup ancestor").unwrap();
        }

        #[test]
        fn one_that_fails_ends_the_choice() {
            for keys in ["lookup", "lookup upward"] {
                for event in [Badge, Bound, Visitor, Relay] {
                    assert_eq!(logs(locked().send(keys, event), "").err(), Some(Broken("lookup")));
                }
            }
        }

        #[test]
        fn the_event_is_handed_back_if_a_rule_takes_the_error() {
            let outcome = logs(locked().send("lookup caught", Bound), "caught");
            assert!(matches!(outcome, Ok(Outcome::Ignored(Bound))));
        }

        #[test]
        fn it_also_ends_the_choice_for_a_deferred_event() {
            let mut m = locked();
            assert!(matches!(logs(m.send("", Visitor), "lookup"), Ok(Outcome::Deferred)));
            assert_eq!(logs(m.send("lookup", Wake), "").err(), Some(Broken("lookup")));
            logs(m.send("banned", Wake), "").unwrap();
        }
    }
}

plain_and_async! {
    mod regions;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Badge } }
    starts [Lobby]
    body {
        parallel Lobby {
            on Badge { log("ancestor"); }
            state Before { on Badge if has(keys, "before") { log("before"); } }
            state Door { on Badge if is_banned(keys)? { log("alarm"); } }
            state After { on Badge if has(keys, "after") { log("after"); } }
        }
    }
    tests {
        fn badge(keys: &str) -> String {
            assert!(M::new("Lobby").unwrap().send(keys, Badge).is_err());
            logged()
        }

        #[test]
        fn other_regions_choose_as_usual() {
            assert_eq!(badge("lookup before after"), "before after");
        }

        #[test]
        fn no_other_region_reaches_the_rule_of_a_shared_ancestor() {
            assert_eq!(badge("lookup before"), "before");
            assert_eq!(badge("lookup after"), "after");
        }
    }
}

// Each of these states builds only because of the `on_error` rules above it.
plain_and_async! {
    mod other_conditions;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Try } }
    starts [When, After, Idle, Done, Saving, WhenLet, DoneLet]
    body {
        state Guarded {
            on_error _ if has(keys, "stay") { log("caught"); }
            on_error _ => Failed;

            state When { when is_banned(keys)? => Alarm; when true => Open; }
            state After { after 1 frame if is_banned(keys)? => Alarm; after 1 frame => Open; }
            state Idle { on Try => Always; }
            state Always { always if is_banned(keys)? => Alarm; always => Open; }
            state Done { run {} done if is_banned(keys)? => Alarm; done => Open; }
            state WhenLet { when let true = is_banned(keys)? => Alarm; when true => Open; }
            state DoneLet { run {} done if let true = is_banned(keys)? => Alarm; done => Open; }
            state Saving { enter { is_banned(keys)?; } always => Open; }
        }
        state Alarm;
        state Open { enter { log(">Open"); } }
        state Failed { enter { log(">Failed"); } }
    }
    tests {
        fn tried(start: &str, keys: &str) -> String {
            let mut m = M::new(&format!("{start} {keys}")).unwrap();
            m.update(keys, NO_TIME).unwrap();
            m.send(keys, Try).unwrap();
            logged()
        }

        #[test]
        fn the_error_is_offered_before_the_next_rule_is_tried() {
            for start in ["When", "After", "Idle", "Done", "Saving", "WhenLet", "DoneLet"] {
                assert_eq!(tried(start, ""), "lookup >Open", "{start}");
                assert_eq!(tried(start, "lookup"), ">Failed", "{start}");
                assert_eq!(tried(start, "lookup stay"), "caught >Open", "{start}");
            }
        }
    }
}

plain_and_async! {
    mod later_errors;
    machine M(keys: &str) fails with Broken;
    root { update(dt: Duration); events { Save, Nest, Retry } on_fault(_) { log("fault"); } }
    starts [Idle]
    body {
        state Store {
            on_error Broken("<Idle") if has(keys, "leave") => Failed;
            on_error error { log(format!("caught:{}", error.0)); }
            state Idle { exit { work(keys, "<Idle")?; } on Save => Primary; on Nest => Nested; on Retry => Retrying; }
            state Primary { enter { work(keys, "primary")?; } always => Saved; on_error _ => Backup; }
            state Backup { enter { work(keys, "backup")?; } always => Saved; on_error _ => Failed; }
            state Nested { enter { work(keys, "nested")?; } on_error _ => Failed; state Step { always => Saved; } }
            state Retrying { enter { work(keys, "retry")?; } always => Saved; on_error _ => reenter Retrying; }
            state Saved { enter { log(">Saved"); } }
            state Failed { enter { log(">Failed"); } }
        }
    }
    tests {
        fn idle() -> M {
            M::new("Idle").unwrap()
        }

        #[test]
        fn the_error_of_an_enter_that_an_always_follows_is_offered_after_an_earlier_one() {
            logs(idle().send("<Idle primary", Save), "caught:<Idle backup >Saved").unwrap();
            logs(idle().send("<Idle nested", Nest), "caught:<Idle >Failed").unwrap();
        }

        #[test]
        fn and_in_the_transition_of_an_on_error_rule() {
            logs(idle().send("primary backup", Save), "<Idle >Failed").unwrap();
        }

        #[test]
        fn it_is_returned_if_the_earlier_one_has_left_its_state() {
            assert_eq!(logs(idle().send("<Idle primary leave", Save), ">Failed").err(), Some(Broken("primary")));
        }

        #[test]
        fn retries_that_keep_failing_come_to_an_end() {
            assert_eq!(logs(idle().send("retry", Retry), "<Idle fault").err(), Some(Broken("retry")));
        }
    }
}
