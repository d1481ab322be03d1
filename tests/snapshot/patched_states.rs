//! Saves from before a machine gained states, `done` rules or another name.

use crate::patching::*;

versions! {
    bare { state Inn; }
    lit { state Town { enter { log("enter"); } on_load { log("load"); } exit { log("exit"); } state Inn; } }
    dark { state Town { exit { log("exit"); } state Inn; } }
    rooms {
        parallel Town {
            state Inn { initial Bar; state Hall; state Bar { let beer: u8 = 3; run { log(beer); } } }
            state Sky { state Day { after 1s => Night { log("dusk"); } } state Night; }
        }
    }
    booked { state Inn { initial Room(Some(3)); state Room(number: Option<u8>); } }
    timed { on_changed => Inn; state Inn { state Room { after (ms(5)) {} } } }
}

#[test]
fn a_new_state_becomes_active_if_nothing_is_left_undone() {
    for save in [
        serde_json::to_string(&bare::M::new()).unwrap(),
        old_format(r#""Inn": {}"#),
    ] {
        let mut loaded: lit::M = from_json(&save).unwrap();
        loaded.stop();
        assert_eq!(logged(), "load exit");
        assert_refused(
            from_json::<dark::M>(&save),
            "`Town`, which would become active without its `enter`; give it an `on_load`",
        );
        assert_eq!(from_json::<rooms::M>(&save).unwrap().play(30), "3 dusk");
        assert_refused(from_json::<booked::M>(&save), "no data for `Room`");
        assert_refused(
            from_json::<timed::M>(&save),
            "lacks the amount of `after (..)` in `Room`",
        );
    }
}

versions! {
    resting {
        events { Pause }
        state Quest { run { wait!(1 frame); } on Pause => push Paused; }
        state Paused { on Pause => pop; }
    }
    leaving {
        events { Pause }
        state Quest { run { wait!(1 frame); } done => Home { log("done"); } on Pause => push Paused; }
        state Paused { on Pause => pop; }
        state Home;
    }
    staying { state Quest { run { wait!(1 frame); } done { log("done"); } } }
    jumping { state Quest { run { wait!(1 frame); if false { goto!(Home) } } done => Home { log("done"); } } state Home; }
    jamming { state Quest { run { std::panic::resume_unwind(Box::new(())); } done => Home { log("done"); } } state Home; }
}

#[test]
fn a_complete_state_takes_a_new_done_that_would_have_left_it() {
    let mut saved = resting::M::after(5);
    assert_eq!(future::<leaving::M>(&saved), "done");
    assert_eq!(future::<staying::M>(&saved), "");
    assert_eq!(future::<jumping::M>(&saved), "");

    saved.send(resting::MEvent::Pause);
    let mut loaded: leaving::M = json(&saved).unwrap();
    assert_eq!(loaded.play(3), "");
    loaded.send(leaving::MEvent::Pause);
    assert_eq!(logged(), "done");
}

#[test]
fn a_run_that_a_panic_has_ended_is_not_done_after_a_load() {
    let mut saved = jamming::M::new();
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| saved.frame())).is_err());
    assert_eq!(future::<jamming::M>(&saved), saved.play(30));
}

state_machine! { #[snapshot] machine Other { state Inn; } }
state_machine! { #[snapshot] #[serde(alias = "M")] machine Renamed { state Inn; } }

#[test]
fn a_save_names_its_machine() {
    let saved = bare::M::new();
    assert_refused(
        json::<Other>(&saved),
        "the save is of the machine `M`, not of `Other`; if that is its new name, give it `#[serde(alias = \"M\")]`",
    );
    assert!(postcard::<Other>(&saved).is_err());
    assert!(json::<Renamed>(&saved).is_ok() && postcard::<Renamed>(&saved).is_ok());
    assert!(from_json::<Other>(&old_format(r#""Inn": {}"#)).is_ok());
}
