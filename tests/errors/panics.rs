//! A panic at each step: where it leaves the machine, and that every value is dropped once.

use crate::support::*;

/// Logs `part`, or panics if it is the `fatal` one.
fn work(fatal: &str, part: &str) -> bool {
    assert!(fatal != part, "{part}");
    log(part);
    true
}

fn made(name: &'static str) -> Noisy {
    log(format!("+{name}"));
    Noisy(name)
}

#[track_caller]
fn assert_each_dropped_once(log: &str) {
    for name in log.split(' ').filter_map(|entry| entry.strip_prefix('+')) {
        let drops = log.split(' ').filter(|entry| *entry == format!("-{name}"));
        assert_eq!(drops.count(), 1, "{name} in {log}");
    }
}

everywhere! {
    mod at_each_step;
    machine M(fatal: &str);
    root {
        events { Go(Noisy), Later(Noisy), Block(Noisy), Note(Noisy) }
        on_transition(_from, to) { if to == B1 { work(fatal, "hook"); } }
    }
    body {
        state A {
            let a: Noisy = made("a");
            exit { work(fatal, "<A"); }
            state A1 {
                let a1: Noisy = made("a1");
                execute { work(fatal, "execute"); }
                run {
                    let _local: Noisy = made("local");
                    finally!({ work(fatal, "finally"); });
                    loop { work(fatal, "run"); wait!(1 frame); }
                }
                when !work(fatal, "when") {}
                exit { work(fatal, "<A1"); }
                defer Later(_);
                on Block(_item) { raise!(Note(made("note"))); work(fatal, "block"); }
                on Go(item) if work(fatal, "guard") => B1(take!(a1), item, work(fatal, "argument")) {
                    raise!(Note(made("note")));
                    work(fatal, "action");
                }
            }
        }
        state B {
            let b: Noisy = made("b");
            let second: bool = work(fatal, "let");
            enter { work(fatal, ">B"); }
            exit { log("<B"); }
            on Note(_note) { work(fatal, "raised"); }
            on Later(_item) { work(fatal, "deferred"); }
            state B1(first: Noisy, item: Noisy, flag: bool) { enter { work(fatal, ">B1"); } }
        }
    }
    tests {
        use MEvent::*;

        /// The machine's leaf after `call` has panicked in `fatal`, unless it has finished.
        fn left_in(fatal: &str, call: impl FnOnce(&mut M)) -> Option<MState> {
            let mut m = M::new("");
            m.update("");
            m.send("", Later(made("later")));
            assert_eq!(panic_of(|| call(&mut m)).as_deref(), Some(fatal));
            let leaf = m.active().last();
            assert_eq!(m.is_finished(), leaf.is_none(), "{fatal}");
            let before = logged();
            assert_eq!(m.update("").is_finished(), leaf.is_none());
            m.stop("");
            drop(m);
            let after = logged();
            assert_eq!(after.contains('<'), leaf.is_some(), "{fatal}: {after}");
            assert_each_dropped_once(&format!("{before} {after}"));
            leaf
        }

        fn going(fatal: &str) -> Option<MState> {
            left_in(fatal, |m| _ = m.send(fatal, Go(made("item"))))
        }

        #[test]
        fn a_panic_during_a_transition_finishes_the_machine_with_no_further_exit() {
            for fatal in ["hook", "finally", "<A1", "<A", "action", "argument", "let", ">B", ">B1"] {
                assert_eq!(going(fatal), None, "{fatal}");
            }
        }

        #[test]
        fn any_other_panic_leaves_it_where_it_was() {
            assert_eq!(going("guard"), Some(A1));
            assert_eq!(going("raised"), Some(B1));
            assert_eq!(going("deferred"), Some(B1));
            assert_eq!(left_in("block", |m| _ = m.send("block", Block(made("item")))), Some(A1));
            for fatal in ["execute", "run", "when"] {
                assert_eq!(left_in(fatal, |m| _ = m.update(fatal)), Some(A1));
            }
        }

        #[test]
        fn a_panic_in_stop_finishes_it_too() {
            assert_eq!(left_in("<A1", |m| m.stop("<A1")), None);
        }
    }
}

state_machine! {
    machine Scenes(fatal: &str) {
        events { Open, Close, Quit }
        state Game {
            let game: Noisy = made("game");
            enter { work(fatal, ">Game"); }
            pause { work(fatal, "pause"); }
            resume { work(fatal, "resume"); }
            exit { work(fatal, "<Game"); }
            on Open => push Menu(made("menu"));
        }
        state Menu(menu: Noisy) {
            enter { work(fatal, ">Menu"); }
            exit { work(fatal, "<Menu"); }
            on Close => pop;
            on Quit => clear_to Title(take!(menu));
        }
        state Title(menu: Noisy);
    }
}

#[test]
fn a_panic_in_a_push_pop_or_clear_to_finishes_the_machine() {
    use ScenesEvent::*;
    for (fatal, last) in [
        ("pause", Close),
        (">Menu", Close),
        ("<Menu", Close),
        ("resume", Close),
        ("<Game", Quit),
    ] {
        let mut scenes = Scenes::new("");
        let message = panic_of(|| [Open, last].map(|event| scenes.send(fatal, event)));
        assert_eq!(message.as_deref(), Some(fatal));
        assert!(scenes.is_finished() && scenes.active().next().is_none());
        scenes.stop("");
        drop(scenes);
        let log = logged();
        assert!(!log.contains("<Game"), "{log}");
        assert_each_dropped_once(&log);
    }
}

#[test]
fn a_panic_while_starting_drops_what_was_built() {
    assert!(panic_of(|| Scenes::new(">Game")).is_some());
    assert_eq!(logged(), "+game -game");

    let mut scenes = Scenes::unstarted();
    assert!(panic_of(|| scenes.update(">Game")).is_some());
    assert!(scenes.update("").is_finished());
    drop(scenes);
    assert_eq!(logged(), "+game -game");
}

#[test]
fn a_final_whose_data_could_not_be_built_is_not_shown() {
    statechart_runtime::state_machine! {
        machine Ending(fatal: &str) {
            view draw(screen: &mut Vec<bool>);
            state Playing { when true => Over; }
            final Over {
                let won: bool = work(fatal, "let");
                enter { work(fatal, "enter"); }
                draw { screen.push(*won); }
            }
        }
    }
    for fatal in ["let", "enter"] {
        let mut machine = Ending::new(fatal);
        let update = std::panic::AssertUnwindSafe(|| machine.update(fatal));
        assert!(std::panic::catch_unwind(update).is_err());
        let mut screen = Vec::new();
        machine.draw(&mut screen);
        assert!(machine.is_finished() && screen.is_empty());
        assert!(machine.data::<EndingOverData>().is_none());
        assert_eq!(machine.state(), EndingState::Playing);
    }
}
