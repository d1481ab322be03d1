//! Where constructs meet each other, or meet ordinary Rust.

use crate::support::*;

everywhere! {
    mod rust_in_blocks;
    machine M();
    root { error: u8; events { Early(String), Failing(String), Nested } }
    body {
        state A {
            let text: String = "data".into();
            execute {
                fn none() -> Option<u8> { None? }
                let frames = || frame!();
                if frames() == 1 { return Err(none().unwrap_or(3)); }
                log(format!("{} {:?}", frame!(), in_state!(B)));
            }
            on Early(word) => B(word + &take!(text)) { if !word.is_empty() { return; } log("empty"); }
            on Failing(mut word) => B(word) { word.push('!'); Err(1)?; }
            on Nested { log(format!("{}", if text.is_empty() { 0 } else { goto!(B(text.clone())) })); }
        }
        state B(text: String) {
            let from: Option<MState> = previous!();
            enter { log(format!("{text} {from:?}")); }
        }
    }
    tests {
        use MEvent::*;

        #[test]
        fn a_block_holds_items_closures_and_return_err() {
            let mut m = M::new().unwrap();
            assert_eq!(m.update(), Err(3));
            assert!(logs(m.update(), "2 false").is_ok());
        }

        #[test]
        fn an_action_that_ends_early_leaves_its_payload_to_the_arguments() {
            assert!(logs(M::new().unwrap().send(Early("a".into())), "adata Some(A)").is_ok());
            assert!(logs(M::new().unwrap().send(Failing("b".into())), "b! Some(A)").is_err());
        }

        #[test]
        fn a_goto_may_stand_in_the_arguments_of_a_macro() {
            assert!(logs(M::new().unwrap().send(Nested), "data Some(A)").is_ok());
        }
    }
}

state_machine! {
    machine Names(state: &mut u32, event: u32) {
        events { None, Some(u32) }
        state None { on None | Some(_) => Some; }
        state Some {
            let core: u32 = 1;
            let elapsed: u32 = 2;
            let r#type: u32 = 3;
            after 1 frame => 状態 { *state = *core + *elapsed + *r#type + event; }
        }
        state 状態;
    }
}

#[test]
fn names_need_not_avoid_the_preludes_or_the_macros_own() {
    let mut total = 0;
    let mut machine = Names::new(&mut total, 0);
    machine.send(&mut total, 0, NamesEvent::Some(0));
    machine.update(&mut total, 4);
    assert!(!machine.send(&mut total, 0, NamesEvent::None).is_handled());
    assert_eq!((total, machine.state().name()), (10, "状態"));
}

everywhere! {
    mod interrupted;
    machine M();
    root { update(keys: &str, dt: Duration); }
    body {
        when keys.contains('w') => B;
        every 1s { log("tick"); }
        after 3s => B { log("first"); }
        after 4s => A { log("second"); }
        state A;
        state B;
    }
    tests {
        #[test]
        fn a_timer_whose_turn_a_transition_took_stays_due() {
            let mut m = M::new();
            logs(m.update("w", ms(5000)), "");
            let trace = each(2, || {
                assert_eq!(m.next_deadline(), Some(Duration::ZERO));
                m.update("", Duration::ZERO)
            });
            assert_eq!(trace, "tick first|second");
            assert_eq!(m.next_deadline(), Some(ms(1000)));
        }
    }
}

state_machine! {
    machine Film {
        view draw();
        run { wait!(4 frames); }
        done => End(9);
        draw { log("root"); }
        state Scene {
            run { finally!({ log(cancelled!()); }); goto!(push Caption); }
            done { log("done"); }
            draw { log(format!("scene{}", frame!())); }
        }
        #[overlay]
        state Caption { after 2 frames => pop; draw { log(format!("caption{}", frame!())); } }
        final End(score: u8) { draw { log(score); } }
    }
}

#[test]
fn a_push_ends_the_run_that_makes_it_and_the_roots_run_goes_on() {
    let mut film = Film::new();
    let trace = each(5, || {
        film.update();
        film.draw();
    });
    let expected = "true root scene1 caption0|root scene1 caption1|root scene1|root scene2|root 9";
    assert_eq!(trace, expected);
}

#[test]
fn a_stopped_machine_draws_nothing() {
    let mut film = Film::new();
    film.stop();
    film.draw();
    assert_eq!(logged(), "");
}

state_machine! {
    #[derive(Clone, PartialEq)]
    machine Picker<'a, T: Clone>(picked: &mut Vec<T>) {
        new(items: &'a [T]);
        #[derive(Clone)]
        events { Pick(T) }
        view peek(seen: &mut Vec<T>);
        let all: &'a [T] = items;
        parallel Browsing {
            state List {
                run { let first: T = all[0].clone(); wait!(1 frame); picked.push(first); }
                done => push Detail(&all[1]);
            }
            state Status;
        }
        state Detail(item: &'a T) {
            peek { seen.push((*item).clone()); }
            on Pick(other) => pop { picked.push(other); }
        }
    }
}

#[test]
fn generic_borrowed_data_works_in_regions_runs_layers_and_views() {
    let picked = &mut Vec::new();
    let mut picker = Picker::new(picked, &[1, 2]);
    each(2, || picker.update(picked));
    picker.peek(picked);
    let mut copy = picker.clone();
    copy.send(picked, PickerEvent::Pick(3));
    assert_eq!(picked[..], [1, 2, 3]);
    assert_ne!(copy, picker);
}

struct Explosive;

impl Drop for Explosive {
    fn drop(&mut self) {
        panic!("drop");
    }
}

everywhere! {
    mod dropping;
    machine M();
    root {}
    body {
        state A { let first: Explosive = Explosive; let second: Noisy = Noisy("second"); when true => B(Noisy("given")); }
        state B(given: Noisy) { enter { log(">B"); } }
    }
    tests {
        #[test]
        fn a_panic_in_dropping_data_finishes_the_machine_and_drops_the_rest() {
            let mut m = M::new();
            assert_eq!(panic_of(|| m.update()).as_deref(), Some("drop"));
            assert!(m.is_finished());
            drop(m);
            assert_eq!(logged().replace("-given -second", "-second -given"), "-second -given");
        }
    }
}
