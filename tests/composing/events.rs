//! The events that an inner machine is offered.

use crate::support::*;

enum Input {
    Mine,
    Theirs(String),
    Nobodys(String),
    Keep,
    Echo,
    Step,
    Leave,
}

state_machine! {
    #[can_send]
    machine Child {
        events: Input;
        state First {
            on Input::Mine { log("inner"); }
            on Input::Echo { raise!(Input::Theirs("raised".into())); raise!(Input::Mine); }
            defer Input::Keep;
            on Input::Step => Second;
        }
        state Second { on Input::Keep { log("kept"); } }
    }
}

everywhere! {
    mod same_type;
    machine M();
    root { events: Input; queue 8; }
    body {
        state Holder {
            machine child: Child { events; }
            on Input::Mine { log("outer"); }
            on Input::Theirs(text) { log(text); }
            on Input::Leave => Holder;
        }
    }
    tests {
        #[test]
        fn the_inner_machine_is_asked_first() {
            assert!(logs(M::new().send(Input::Mine), "inner").is_handled());
        }

        #[test]
        fn what_it_ignores_goes_on_whole() {
            let mut m = M::new();
            assert!(logs(m.send(Input::Theirs("text".into())), "text").is_handled());
            let outcome = m.send(Input::Nobodys("back".into()));
            assert!(matches!(outcome, Outcome::Ignored(Input::Nobodys(text)) if text == "back"));
        }

        #[test]
        fn what_it_raises_is_its_own() {
            logs(M::new().send(Input::Echo), "inner");
        }

        #[test]
        fn what_it_defers_outlives_it() {
            let mut m = M::new();
            assert!(matches!(m.send(Input::Keep), Outcome::Deferred));
            logs(m.send(Input::Step), "kept");

            m.send(Input::Leave);
            m.send(Input::Keep);
            m.send(Input::Leave);
            logs(m.send(Input::Step), "kept");
        }
    }
}

state_machine! {
    machine Blade {
        events { Cut(u8), Dull }
        state Sharp { on Cut(depth) if depth > 1 { log(format!("cut{depth}")); } on Dull => Blunt; }
        final Blunt;
    }
}

everywhere! {
    mod translated;
    machine M();
    root { events { Hit(u8, String), Wear(Option<u8>), Other } }
    body {
        state Holder {
            let bonus: u8 = 1;
            machine blade: Blade {
                events {
                    Hit(damage, _) if *damage < 9 => BladeEvent::Cut(*damage + *bonus),
                    Wear(by) if let Some(by) = by && *by > 0 => BladeEvent::Dull,
                }
            }
            on Hit(_, name) { log(name); }
            done { log("done"); }
        }
    }
    tests {
        #[test]
        fn an_arm_borrows_the_event() {
            let mut m = M::new();
            logs(m.send(MEvent::Hit(2, "taken".into())), "cut3");
            logs(m.send(MEvent::Hit(0, "ignored".into())), "ignored");
            logs(m.send(MEvent::Hit(9, "unmatched".into())), "unmatched");
            assert!(!m.send(MEvent::Other).is_handled());
        }

        #[test]
        fn an_event_can_finish_it() {
            let mut m = M::new();
            assert!(!m.send(MEvent::Wear(None)).is_handled());
            assert!(logs(m.send(MEvent::Wear(Some(1))), "done").is_handled());
            logs(m.send(MEvent::Hit(2, "outer".into())), "outer");
        }
    }
}

#[test]
fn with_no_arms_it_is_offered_none() {
    state_machine! {
        machine Deaf { events: Input; state Holder { machine child: Child { events {} } } }
    }
    assert!(!logs(Deaf::new().send(Input::Mine), "").is_handled());
}

#[test]
fn its_transitions_offer_the_outer_deferred_events_again() {
    state_machine! {
        machine Waiting {
            events: Input;
            state Holder {
                machine child: Child { events; }
                defer Input::Theirs(_) if noted("asked", true);
                on Input::Leave => Ready;
            }
            state Ready { on Input::Theirs(text) { log(text); } }
        }
    }
    let mut m = Waiting::new();
    logs(m.send(Input::Theirs("late".into())), "asked");
    logs(m.send(Input::Step), "asked");
    logs(m.send(Input::Leave), "late");
}

#[test]
fn it_is_offered_what_the_outer_machine_raises() {
    state_machine! {
        machine Raising {
            events: Input;
            queue 8;
            state Holder { machine child: Child { events; } on Input::Leave { raise!(Input::Mine); } }
        }
    }
    logs(Raising::new().send(Input::Leave), "inner");
}

#[test]
fn with_regions_it_is_offered_the_event_during_selection() {
    #[derive(Clone)]
    struct Tick;
    state_machine! {
        machine Counter(count: &mut u32) { events: Tick; state Only { on _ { *count += 1; } } }
    }
    state_machine! {
        machine Forked(count: &mut u32) {
            events: Tick;
            parallel Both {
                state Before { on _ if noted(&format!("before{count}"), false) {} }
                state Left { machine counter: Counter(count) { events; } }
                state Right { machine counter: Counter(count) { events; } }
                state After { on _ if noted(&format!("after{count}"), true) { log("block"); } }
            }
        }
    }
    let mut count = 0;
    let mut forked = Forked::new(&mut count);
    logs(forked.send(&mut count, Tick), "before0 after2 block");
}

#[test]
fn can_send_asks_it_too() {
    state_machine! {
        #[can_send]
        machine Asking {
            events: Input;
            queue 8;
            state Holder { machine child: Child { events; } on Input::Keep | Input::Leave {} }
        }
    }
    let mut m = Asking::new();
    let events = [
        Input::Mine,
        Input::Leave,
        Input::Keep,
        Input::Theirs(String::new()),
    ];
    assert_eq!(
        logs(events.map(|event| m.can_send(&event)), ""),
        [true, true, false, false]
    );
}
