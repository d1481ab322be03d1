//! `take!` as an argument of `goto!`.

use crate::support::keys::has;
use crate::support::*;

in_every_setting! {
    mod from_a_block;
    machine M(keys: &str);
    root { update(dt: Duration); events { Post, Again, Bind } }
    starts [Packing]
    body {
        state Packing {
            let parcel: Noisy = Noisy("open");
            exit { log("<Packing"); parcel.0 = "sealed"; }
            state Wrapping {
                let paper: Noisy = Noisy("paper");
                exit { log("<Wrapping"); }
                execute { if has(keys, "execute") { goto!(Sent(take!(parcel), 1)) } }
                run { wait!(until has(keys, "run")); goto!(Sent(take!(parcel), 2)); }
                on Post {
                    if has(keys, "ready") { goto!(Sent(take!(parcel), noted("argument", parcel.0.len()))) }
                    parcel.touch();
                }
                on Again { goto!(Folding(take!(paper), 0)) }
                on Bind if let Ok(n) = keys.parse() => Sent(take!(parcel), n);
            }
            state Folding(sheet: Noisy, folds: u32) {
                enter { log(format!(">Folding({}, {folds})", sheet.0)); }
                on Again { goto!(Folding(take!(sheet), *folds + 1)) }
            }
        }
        state Sent(sent: Noisy, n: usize) { enter { log(format!(">Sent({}, {n})", sent.0)); } }
    }
    tests {
        const EXITS: &str = "<Wrapping <Packing -paper";

        #[test]
        fn the_value_moves_after_the_exit_blocks_and_is_dropped_once() {
            let mut m = M::new("Packing");
            logs(m.send("ready", Post), &format!("argument {EXITS} >Sent(sealed, 4)"));
            logs(m.stop(""), "-sealed");
        }

        #[test]
        fn a_goto_that_is_not_reached_takes_nothing() {
            let mut m = M::new("Packing");
            assert_eq!(each(2, || m.send("", Post)), "open|open");
        }

        #[test]
        fn execute_and_run_can_take() {
            for (keys, n) in [("execute", 1), ("run", 2)] {
                let mut m = quietly(M::new("Packing"));
                m.update("", NO_TIME);
                logs(m.update(keys, NO_TIME), &format!("{EXITS} >Sent(sealed, {n})"));
            }
        }

        #[test]
        fn a_rule_that_binds_can_take() {
            logs(M::new("Packing").send("7", Bind), &format!("{EXITS} >Sent(sealed, 7)"));
        }

        #[test]
        fn a_state_can_hand_a_value_to_itself() {
            let mut m = M::new("Packing");
            assert_eq!(each(2, || m.send("", Again)), "<Wrapping >Folding(paper, 0)|>Folding(paper, 1)");
        }
    }
}

state_machine! {
    machine Rivals {
        events { Go }
        parallel Both {
            state Left {
                let gold: Noisy = Noisy("gold");
                on Go { goto!(Won(take!(gold))) }
            }
            state Right {
                let silver: Noisy = Noisy("silver");
                exit { silver.touch(); }
                on Go { goto!(Won(take!(silver))) }
            }
        }
        state Won(prize: Noisy) { enter { prize.touch(); } }
    }
}

#[test]
fn a_goto_that_loses_a_conflict_takes_nothing() {
    logs(Rivals::new().send(RivalsEvent::Go), "silver -silver gold");
}

state_machine! {
    machine Notes {
        events { Open, Quit }
        initial Page(Noisy("home"));
        state Page(text: Noisy) { on Open => push Draft; enter { text.touch(); } }
        state Draft {
            let draft: Noisy = Noisy("draft");
            on Quit { goto!(clear_to Page(take!(draft))) }
        }
    }
}

#[test]
fn a_value_outlives_the_layers_that_are_cleared() {
    let mut notes = quietly(Notes::new());
    notes.send(NotesEvent::Open);
    logs(notes.send(NotesEvent::Quit), "-home draft");
}
