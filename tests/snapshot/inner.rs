//! Saves of machines that hold machines, and of scopes.

use std::time::Duration;

use serde_json::{Value, json};
use statechart_runtime::state_machine;

use self::Blow::*;
use crate::formats::Format;

type Log = Vec<String>;

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    machine Blade(log: &mut Log) {
        new(edge: u8);
        update(dt: Duration);
        initial Raised(edge);
        state Raised(edge: u8) { after 1s => Sunk { log.push(format!("cut {edge}")); } }
        final Sunk;
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum Blow {
    Hit,
    Pause,
    Taunt(u8),
}

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    machine Swing(log: &mut Log) {
        update(dt: Duration);
        events: Blow;
        state Cutting {
            machine blade: Blade(log) { new(7); update(dt); }
            defer Taunt(_);
            done => Resting;
        }
        state Resting { on Taunt(n) { log.push(format!("taunt {n}")); } after 2 frames => Over; }
        final Over;
    }
}

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    #[serde(alias = "Squire")]
    machine Knight(log: &mut Log) {
        update(dt: Duration);
        events: Blow;
        queue 8;
        on Pause => push Paused;
        state Idle { on Hit => Attack; }
        state Attack {
            let swings: u8 = 1;
            machine swing: Swing(log) { update(dt); events; }
            exit { log.push(format!("{swings} swing, ending in {}", swing.state())); }
            done => Idle;
        }
        state Paused { on Pause => pop; }
        stack 2;
    }
}

fn attacking() -> Knight {
    let log = &mut Log::new();
    let mut knight = Knight::new(log);
    let _ = knight.send(log, Hit);
    knight.update(log, Duration::from_millis(600));
    let _ = knight.send(log, Taunt(3));
    knight
}

#[test]
fn nested_machines_go_on_from_a_save_at_every_step() {
    let steps = [Some(Pause), None, Some(Pause), None, None, None, None];
    for format in Format::ALL {
        let mut knight = attacking();
        let mut log = Log::new();
        for step in steps.clone() {
            let loaded: Knight = format.reload(&knight).unwrap();
            assert_eq!(loaded, knight, "{format:?}");
            knight = loaded;
            match step {
                Some(blow) => _ = knight.send(&mut log, blow),
                None => _ = knight.update(&mut log, Duration::from_millis(400)),
            }
        }
        assert_eq!(log, ["cut 7", "taunt 3", "1 swing, ending in Over"]);
        assert_eq!(knight.state(), KnightState::Idle);
    }
}

#[test]
fn an_inner_machine_is_a_save_of_its_own() {
    let save = json!(attacking());
    let swing = &save["Knight"]["layers"][0]["states"]["Attack"]["machine"];
    let blade = &swing["Swing"]["layers"][0]["states"]["Cutting"]["machine"];
    assert_eq!([&save, swing, blade].map(|it| &it["version"]), [3, 3, 3]);
    assert_eq!(
        blade["Blade"]["layers"][0]["states"]["Raised"]["data"]["edge"],
        7
    );
}

state_machine! {
    #[snapshot]
    #[serde(alias = "Knight")]
    machine Squire {
        events: Blow;
        state Idle { on Hit => Attack; }
        state Attack { let swings: u8 = 1; }
    }
}

#[test]
fn a_save_from_before_an_inner_machine_opens_unless_its_state_was_active() {
    let mut squire = Squire::new();
    for format in Format::ALL {
        assert_eq!(
            format.reload::<Knight>(&squire).unwrap().state(),
            KnightState::Idle
        );
    }
    let _ = squire.send(Hit);
    for format in Format::ALL {
        assert!(format.reload::<Knight>(&squire).is_err(), "{format:?}");
    }
    let error = Format::Json.reload::<Knight>(&squire).unwrap_err();
    assert!(
        error.contains("lacks the inner machine of `Attack`"),
        "{error}"
    );
}

#[test]
fn a_save_with_an_inner_machine_that_is_gone_is_refused() {
    assert!(
        Format::Json
            .reload::<Squire>(&Knight::new(&mut Log::new()))
            .is_ok()
    );
    let error = Format::Json.reload::<Squire>(&attacking()).unwrap_err();
    assert!(
        error.contains("an inner machine in `Attack`, which no longer has one"),
        "{error}"
    );

    let mut save = json!(attacking());
    let states = &mut save["Knight"]["layers"][0]["states"];
    *states = json!({ "Idle": { "machine": states["Attack"]["machine"] } });
    assert!(refusal(save).contains("an inner machine in `Idle`, which no longer has one"));
}

fn refusal(save: Value) -> String {
    serde_json::from_value::<Knight>(save)
        .unwrap_err()
        .to_string()
}

#[test]
fn an_inner_machine_is_checked_as_any_other() {
    let mut save = json!(attacking());
    save["Knight"]["layers"][0]["states"]["Attack"]["machine"]["Swing"]["layers"][0]["states"] =
        json!({ "Lost": {} });
    assert!(refusal(save).contains("unknown state `Lost`"));
}

state_machine! { trait Style(log: &mut Log) { update(dt: Duration); } }

state_machine! {
    #[snapshot]
    machine Melee(log: &mut Log): Style {
        update(dt: Duration);
        state Closing { after 2 frames => Striking; }
        state Striking { enter { log.push("strike".into()); } }
    }
}

state_machine! {
    machine Unsaved(log: &mut Log): Style { update(dt: Duration); state Only; }
}

state_machine! {
    #[snapshot]
    machine Enemy<S: Style>(log: &mut Log) {
        update(dt: Duration);
        state Fighting { machine style: S(log) { update(dt); } }
    }
}

#[test]
fn a_generic_machine_is_saved_if_its_inner_machine_can_be() {
    for format in Format::ALL {
        let log = &mut Log::new();
        let mut enemy = Enemy::<Melee>::new(log);
        enemy.update(log, Duration::ZERO);
        let mut loaded: Enemy<Melee> = format.reload(&enemy).unwrap();
        assert!(log.is_empty());
        loaded.update(log, Duration::ZERO);
        assert_eq!(log, &["strike"]);
    }
    assert!(!Enemy::<Unsaved>::new(&mut Log::new()).is_finished());
}

state_machine! {
    #[snapshot]
    machine Flat {
        events { Go }
        state Phase1 { history Last; state Idle { on Go => Angry; } state Angry; on Go => Phase2; }
        state Phase2 { state Waiting; on Go => Last; }
    }
}

state_machine! {
    #[snapshot]
    #[derive(PartialEq)]
    #[serde(alias = "Flat")]
    machine Scoped {
        events { Go }
        #[scope]
        state Phase1 {
            #[serde(alias = "Last")]
            history Last;
            #[serde(alias = "Idle")]
            state Idle { on Go => Angry; }
            #[serde(alias = "Angry")]
            state Angry;
            on Go => Phase2;
        }
        #[scope]
        state Phase2 {
            history Last;
            #[serde(alias = "Waiting")]
            state Idle;
            on Go => Phase1::Last;
        }
    }
}

#[test]
fn a_scoped_state_is_saved_by_its_path_and_older_saves_open_through_aliases() {
    let mut flat = Flat::new();
    let _ = flat.send(FlatEvent::Go);
    let _ = flat.send(FlatEvent::Go);
    for format in Format::ALL {
        let mut scoped: Scoped = format.reload(&flat).unwrap();
        let save = &json!(scoped)["Scoped"];
        assert_eq!(
            save["layers"][0]["states"],
            json!({ "Phase2": {}, "Phase2::Idle": {} })
        );
        assert_eq!(
            save["history"],
            json!({ "Phase1::Last": ["Phase1::Angry"] })
        );
        assert_eq!(format.reload(&scoped).as_ref(), Ok(&scoped));
        let _ = scoped.send(ScopedEvent::Go);
        assert_eq!(scoped.state(), ScopedState::Phase1Angry);
    }
}
