//! `send`, patterns, `raise!` and `defer`.

use crate::support::*;

everywhere! {
    mod patterns;
    machine M(keys: &str);
    root { events { Coin(u32), Move { x: u32, y: u32 }, Name(String), Tap, Knock, Other } }
    body {
        on Tap { log("parent"); }
        on Coin(n) { log(format!("parent{n}")); }
        state A {
            on Coin(0) { log("zero"); }
            on Coin(n @ 1..=9) | Move { x: 0, y: n } { log(format!("small{n}")); }
            on Move { x, y } if x == y { log("diagonal"); }
            on Move { x, .. } => B { log(x); }
            on Name(name) if name.len() > 2 { let owned: String = name; log(owned); }
            on Tap if noted("first?", keys.contains('1')) { log("first"); }
            on Tap | Knock if noted("second?", keys.contains('2')) { log("second"); }
        }
        state B { on Knock => A; on _ { log("any"); } }
    }
    tests {
        use MEvent::*;

        #[test]
        fn patterns_match_and_bind_as_in_a_match() {
            let mut m = M::new("");
            logs(m.send("", Coin(0)), "zero");
            logs(m.send("", Coin(9)), "small9");
            logs(m.send("", Move { x: 0, y: 40 }), "small40");
            logs(m.send("", Move { x: 3, y: 3 }), "diagonal");
            logs(m.send("", Move { x: 3, y: 4 }), "3");
            assert!(m.is_in(B));
        }

        #[test]
        fn a_guard_borrows_the_payload_and_the_body_owns_it() {
            let mut m = M::new("");
            logs(m.send("", Name("Ada".into())), "Ada");
            assert!(matches!(m.send("", Name("Al".into())), Outcome::Ignored(Name(name)) if name == "Al"));
        }

        #[test]
        fn the_innermost_state_is_asked_first_in_the_order_written() {
            let mut m = M::new("");
            logs(m.send("12", Tap), "first? first");
            logs(m.send("2", Tap), "first? second? second");
            logs(m.send("", Tap), "first? second? parent");
            logs(m.send("", Coin(10)), "parent10");
            assert!(!logs(m.send("", Knock), "second?").is_handled());
            assert!(!m.send("", Other).is_handled());
        }

        #[test]
        fn a_catch_all_takes_what_earlier_rules_leave_and_hides_the_parent() {
            let mut m = M::start_in("", B).unwrap();
            logs(m.send("", Tap), "any");
            logs(m.send("", Other), "any");
            logs(m.send("", Knock), "");
            assert!(m.is_in(A));
        }
    }
}

#[derive(Debug, PartialEq)]
enum Key {
    Escape,
    Char(char),
}

const QUIT: Key = Key::Char('q');

everywhere! {
    mod existing_type;
    machine M();
    root { events: Key; }
    body {
        state A {
            on QUIT => B { raise!(Key::Char('!')); }
            on Key::Char(digit @ '0'..='9') { log(digit); }
            defer Key::Escape;
        }
        state B { on Key::Escape { log("escape"); } on other { log(format!("{other:?}")); } }
    }
    tests {
        #[test]
        fn plain_rust_patterns_match_an_existing_type() {
            let mut m = M::new();
            logs(m.send(Key::Char('4')), "4");
            assert_eq!(m.send(Key::Char('x')), Outcome::Ignored(Key::Char('x')));
            assert_eq!(m.send(Key::Escape), Outcome::Deferred);
            logs(m.send(Key::Char('q')), "Char('!') escape");
        }
    }
}

everywhere! {
    mod borrowed;
    machine M(total: &mut usize);
    root { events<'a> { Data(&'a [u8]), Fill(&'a mut [u8]), Close } }
    body {
        state Open {
            on Data([]) | Close => Closed(Vec::new());
            on Data([0, rest @ ..]) => Closed(rest.to_vec());
            on Data(bytes) { *total += bytes.len(); }
            on Fill(buffer) if !buffer.is_empty() { buffer.fill(*total as u8); }
        }
        state Closed(last: Vec<u8>);
    }
    tests {
        #[test]
        fn events_borrow_for_one_call() {
            let total = &mut 0;
            let mut m = M::new(total);
            for length in 1..=3 {
                let packet = vec![1; length];
                m.send(total, MEvent::Data(&packet));
            }
            let mut buffer = [0; 2];
            m.send(total, MEvent::Fill(&mut buffer));
            assert_eq!(buffer, [6, 6]);
            m.send(total, MEvent::Data(&[0, 8, 9]));
            assert_eq!(m.data::<MClosedData>().unwrap().last, [8, 9]);
        }
    }
}

everywhere! {
    mod raising;
    machine M(keys: &str);
    root { events { Go, Say(&'static str), Gift(Noisy), Twice } }
    body {
        on Say(word) { log(word); }
        on Twice { raise!(Say("one")); raise!(Gift(Noisy("gift"))); raise!(Say("two")); log("raised"); }
        state A {
            enter { if keys.contains('n') { raise!(Go); } }
            execute { if keys.contains('x') { raise!(Say("late")); } log("a"); }
            when keys.contains('w') { raise!(Go); }
            when noted("last?", false) {}
            exit { log("<A"); raise!(Say("exit")); }
            on Go => B { raise!(Go); log("action"); }
        }
        state B {
            enter { raise!(Say("enter")); log(">B"); }
            exit { log("<B"); }
            on Go => C;
        }
        state C { enter { log(">C"); } execute { log("c"); } }
    }
    tests {
        use MEvent::*;

        const CHAIN: &str = "<A action >B exit <B >C enter";

        #[test]
        fn raised_events_are_handled_in_order_and_an_ignored_one_is_dropped() {
            logs(M::new("").send("", Twice), "raised one -gift two");
        }

        #[test]
        fn an_event_raised_in_a_transition_neither_skips_nor_doubles_an_entry() {
            logs(M::new("").send("", Go), CHAIN);
        }

        #[test]
        fn new_handles_what_its_entries_raise() {
            assert!(logs(M::new("n"), CHAIN).is_in(C));
        }

        #[test]
        fn what_execute_raises_waits_for_the_end_of_the_update() {
            logs(M::new("").update("x"), "a last? late");
        }

        #[test]
        fn what_a_rule_raises_is_handled_at_once_and_its_transition_ends_the_visit() {
            logs(M::new("").update("xw"), &format!("a late {CHAIN}"));
        }

        #[test]
        fn stop_discards_what_an_exit_raises() {
            M::new("").stop("");
            assert_eq!(logged(), "<A");
        }
    }
}

everywhere! {
    mod deferring;
    machine M(keys: &str);
    root { events { Job(u32), Gift(Noisy), Next, Stay, Poke } queue 3; }
    body {
        on Job(0) { log("parent"); }
        state Busy {
            on Job(9) { log("urgent"); }
            defer Job(n) if n > 0 && !keys.contains('d');
            defer Gift(_);
            on Next => Passing { raise!(Poke); }
            on Stay => Busy;
            on Poke { log("poke"); }
            when keys.contains('w') => Ready;
        }
        state Passing { always => Ready; on Job(_) { log("too early"); } }
        state Ready {
            on Poke { log("poke"); }
            on Job(5) => Busy { log("five"); }
            on Job(n) { log(n); }
        }
    }
    tests {
        use MEvent::*;

        fn with_jobs(jobs: &[u32]) -> M {
            let mut m = M::new("");
            for &job in jobs {
                assert!(matches!(m.send("", Job(job)), Outcome::Deferred));
            }
            m
        }

        #[test]
        fn deferred_events_come_oldest_first_once_the_transition_has_run_to_completion() {
            logs(with_jobs(&[1, 2, 3]).send("", Next), "poke 1 2 3");
            logs(with_jobs(&[2, 1]).update("w"), "2 1");
        }

        #[test]
        fn defer_is_a_rule_among_the_others() {
            let mut m = M::new("");
            logs(m.send("", Job(9)), "urgent");
            logs(m.send("", Job(0)), "parent");
            assert!(matches!(m.send("d", Job(1)), Outcome::Ignored(Job(1))));
        }

        #[test]
        fn a_rule_without_a_transition_offers_nothing() {
            let mut m = with_jobs(&[1]);
            logs(m.send("d", Poke), "poke");
            logs(m.update("w"), "1");
        }

        #[test]
        fn events_deferred_again_keep_their_order() {
            let mut m = with_jobs(&[5, 1, 2]);
            logs(m.send("", Stay), "");
            logs(m.update("w"), "five");
            m.send("", Job(3));
            logs(m.update("w"), "1 2 3");
        }

        #[test]
        fn a_full_queue_hands_the_event_back() {
            let mut m = with_jobs(&[1, 2, 3]);
            assert!(matches!(m.send("", Job(4)), Outcome::Ignored(Job(4))));
            logs(m.update("w"), "1 2 3");
        }

        #[test]
        fn a_deferred_event_that_nothing_takes_is_dropped_once() {
            let mut m = M::new("");
            logs(m.send("", Gift(Noisy("gift"))), "");
            logs(m.update("w"), "-gift");

            let mut m = M::new("");
            m.send("", Gift(Noisy("gift")));
            m.stop("");
            drop(m);
            assert_eq!(logged(), "-gift");
        }
    }
}

state_machine! {
    machine Inbox { events { Mail } state Away { defer Mail; } }
}

#[test]
fn the_deferred_queue_holds_eight_by_default() {
    let mut inbox = Inbox::new();
    let sends = (0..20).map(|_| inbox.send(InboxEvent::Mail));
    let kept = sends.filter(|outcome| matches!(outcome, Outcome::Deferred));
    assert_eq!(kept.count(), 8);
}
