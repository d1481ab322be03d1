//! The generated types and methods, and a machine's life from start to finish.

use std::collections::{BTreeSet, HashSet};

use crate::support::*;

state_machine! {
    /// Attributes here go on the struct.
    #[derive(Clone, PartialEq)]
    machine Door {
        #[derive(Clone, Copy, Debug, PartialEq)]
        events { Push, Pull, Kick }
        let visits: u32 = 0;
        enter { log(">root"); }
        exit { log("<root"); }
        on Kick => Broken(7);

        /// Nobody passes.
        #[label = "閉じた"]
        state Shut {
            enter { log(">Shut"); }
            execute { log("shut"); }
            exit { log("<Shut"); }
            #[label = "a push"]
            on Push => Open;
        }
        state Open {
            enter { log(">Open"); *visits += 1; }
            exit { log("<Open"); }
            on Pull => Shut;
            state Ajar { enter { log(">Ajar"); } exit { log("<Ajar"); } on Push => Wide; }
            state Wide { enter { log(">Wide"); } exit { log("<Wide"); } }
        }
        final Broken(pieces: u8) { enter { log(">Broken"); } }
    }
}

use DoorEvent::{Kick, Pull, Push};
use DoorState::{Ajar, Broken, Open, Shut, Wide};

#[test]
fn new_enters_the_root_and_the_first_state() {
    let door = logs(Door::new(), ">root >Shut");
    assert_eq!((door.state(), door.is_finished()), (Shut, false));
}

#[test]
fn the_state_enum_lists_names_and_parses_states() {
    assert_eq!(DoorState::ALL, [Shut, Open, Ajar, Wide, Broken]);
    assert_eq!(names(DoorState::ALL), "Shut Open Ajar Wide Broken");
    for state in DoorState::ALL {
        assert_eq!(state.name().parse(), Ok(state));
        assert_eq!(format!("{state:?}"), state.name());
    }
    assert_eq!(format!("[{Shut:>6}]"), "[  Shut]");
    for text in ["閉じた", "shut", "", "Door"] {
        let error = text.parse::<DoorState>().unwrap_err();
        assert_eq!(error.to_string(), "`Door` has no state of that name");
    }
    assert_eq!((Wide.parent(), Open.parent()), (Some(Open), None));
    assert_eq!(names(BTreeSet::from([Wide, Shut, Open])), "Shut Open Wide");
    assert_eq!(HashSet::from([Wide, Wide, Shut]).len(), 2);
}

#[test]
fn queries_and_debug_show_the_active_states() {
    let mut door = Door::new();
    door.send(Push);
    assert_eq!(door.state(), Ajar);
    assert_eq!(names(door.active()), "Open Ajar");
    let is_in = DoorState::ALL.map(|state| door.is_in(state));
    assert_eq!(is_in, [false, true, true, false, false]);
    assert_eq!(format!("{door:?}"), "Door { active: [Open, Ajar] }");
}

#[test]
fn send_hands_back_what_nothing_takes() {
    let mut door = Door::new();
    assert_eq!(door.send(Pull), Outcome::Ignored(Pull));
    assert!(!door.send(Pull).is_handled());
    assert_eq!(door.send(Push), Outcome::Handled);
    assert!(door.send(Pull).is_handled());
}

#[test]
fn an_unstarted_machine_enters_on_its_first_call_which_goes_on() {
    const UNSTARTED: Door = Door::unstarted();
    let mut door = logs(UNSTARTED, "");
    assert_eq!((door.state(), door.is_in(Shut)), (Shut, false));
    assert_eq!((door.active().count(), door.is_finished()), (0, false));
    assert!(door.data::<DoorData>().is_none());
    assert!(logs(door.update(), ">root >Shut shut").is_running());

    let mut door = Door::default();
    assert!(logs(door.send(Push), ">root >Shut <Shut >Open >Ajar").is_handled());
}

#[test]
fn stopping_an_unstarted_machine_runs_nothing() {
    let mut door = Door::unstarted();
    door.stop();
    assert!(logs(door.update(), "").is_finished());
}

#[test]
fn start_in_enters_another_state_with_its_ancestors() {
    let door = logs(Door::start_in(Wide), ">root >Open >Wide");
    assert_eq!(door.unwrap().state(), Wide);
    logs(Door::start_in(Open), ">root >Open >Ajar");
    assert!(logs(Door::start_in(Broken), "").is_none());
}

#[test]
fn stop_exits_everything_once() {
    let mut door = quietly(Door::start_in(Wide).unwrap());
    door.stop();
    door.stop();
    assert_eq!(logged(), "<Wide <Open <root");
    assert_eq!((door.is_finished(), door.state()), (true, Wide));
    assert_eq!((door.active().count(), door.is_in(Wide)), (0, false));
    assert_eq!(door.data::<DoorData>().unwrap().visits, 1);
}

#[test]
fn a_top_level_final_finishes_and_stays_readable() {
    let mut door = quietly(Door::start_in(Ajar).unwrap());
    assert!(logs(door.send(Kick), "<Ajar <Open >Broken <root").is_handled());
    assert!(door.is_finished() && door.is_in(Broken));
    assert_eq!(door.send(Kick), Outcome::Ignored(Kick));
    assert_eq!(door.update(), Status::Finished);
    door.stop();
    assert_eq!((logged().as_str(), door.state()), ("", Broken));
    assert_eq!(door.data::<DoorBrokenData>().unwrap().pieces, 7);
    assert_eq!(door.data::<DoorData>().unwrap().visits, 1);
}

#[test]
fn a_clone_goes_on_apart_and_the_machine_is_send_sync_and_static() {
    fn shareable<T: Send + Sync + 'static>(value: T) -> T {
        value
    }
    let mut door = shareable(Door::new());
    let before = door.clone();
    assert_eq!(door, before);
    door.send(Push);
    assert_ne!(door, before);
    assert_eq!((before.state(), door.state()), (Shut, Ajar));
}

state_machine! {
    machine Level(bonus: u32) {
        new(number: u32, name: String);
        let title: String = format!("{name} {number}");
        initial Play(number + bonus);
        state Menu { when true => Play(0); }
        state Play(lives: u32) { when *lives == 0 => Menu; }
    }
}

#[test]
fn the_arguments_of_new_reach_the_roots_data_and_initial() {
    let level = Level::new(10, 3, "Cave".into());
    assert_eq!(level.data::<LevelData>().unwrap().title, "Cave 3");
    assert_eq!(level.data::<LevelPlayData>().unwrap().lives, 13);

    let menu = Level::start_in(0, 4, "Sky".into(), LevelState::Menu).unwrap();
    assert_eq!(menu.data::<LevelData>().unwrap().title, "Sky 4");
}

state_machine! {
    machine Lamp { events { Flip } state Shut { on Flip => Open; } state Open { on Flip => Shut; } }
}

#[test]
fn two_machines_with_the_same_state_names_share_a_module() {
    let (mut lamp, door) = (Lamp::new(), Door::new());
    lamp.send(LampEvent::Flip);
    assert_eq!((lamp.state(), door.state()), (LampState::Open, Shut));
}

mod private {
    statechart_runtime::state_machine! {
        pub machine Public {
            events { Go }
            pub let count: u8 = 1;
            state Idle { on Go => Busy(2, 3); }
            state Busy(pub shown: u8, hidden: u8) { execute { *shown += *hidden; } }
        }
    }
}

#[test]
fn the_generated_items_have_the_machines_visibility() {
    use private::*;
    let mut machine = Public::new();
    machine.send(PublicEvent::Go);
    machine.update();
    assert_eq!(machine.state(), PublicState::Busy);
    assert_eq!(machine.data::<PublicData>().unwrap().count, 1);
    assert_eq!(machine.data::<PublicBusyData>().unwrap().shown, 5);
}

everywhere! {
    mod twins;
    machine M();
    root { events { Next } }
    body {
        state A { enter {} execute {} exit {} on Next => B; }
        state B { enter {} execute {} exit {} on Next => C; }
        state C { enter { log("in"); } execute { log("on"); } exit { log("out"); } on Next => D; }
        state D { enter { log("in"); } execute { log("on"); } exit { log("out"); } on Next => E; }
        state E { on Next => F; }
        state F { on Next => A; }
    }
    tests {
        /// An optimised build folds their functions into one.
        #[test]
        fn states_with_identical_or_empty_blocks_stay_distinct() {
            let mut m = M::new();
            let trace = each(7, || {
                log(m.active().last().unwrap());
                m.update();
                m.send(MEvent::Next)
            });
            assert_eq!(trace, "A|B in|C on out in|D on out|E|F|A");
        }
    }
}

everywhere! {
    mod finishing;
    machine M();
    root {
        events { Quit }
        let kept: Noisy = Noisy("kept");
        exit { log("<root"); }
        final End(score: Noisy) { enter { log(">End"); } }
    }
    body {
        state A {
            let a: Noisy = Noisy("a");
            exit { log("<A"); }
            when frame!() == 2 => End(Noisy("score"));
            on Quit => End(take!(a)) { raise!(Quit); }
        }
    }
    tests {
        #[test]
        fn the_update_that_finishes_says_so() {
            let mut m = M::new();
            assert_eq!(m.update(), Status::Running);
            assert_eq!(logs(m.update(), "<A -a >End <root"), Status::Finished);
            assert_eq!((m.state(), names(m.active())), (End, "End".into()));
            assert_eq!(m.data::<MEndData>().unwrap().score.0, "score");
            assert_eq!(m.data::<MData>().unwrap().kept.0, "kept");
        }

        #[test]
        fn finishing_discards_raised_events() {
            let mut m = M::new();
            assert!(logs(m.send(MEvent::Quit), "<A >End <root").is_handled());
            assert!(!m.send(MEvent::Quit).is_handled());
            assert_eq!(m.data::<MEndData>().unwrap().score.0, "a");
        }

        #[test]
        fn stop_drops_the_data_of_the_states_but_not_the_roots() {
            let mut m = M::new();
            m.stop();
            assert!(m.data::<MAData>().is_none());
            log("stopped");
            drop(m);
            let log = logged().replace("-a <root", "<root -a");
            assert_eq!(log, "<A <root -a stopped -kept");
        }

        #[test]
        fn dropping_a_machine_drops_its_data_and_runs_no_block() {
            drop(M::new());
            assert_eq!(logged().replace("-kept -a", "-a -kept"), "-a -kept");
        }
    }
}

state_machine! {
    #[states(repr(u32))]
    machine Wired { state Low { when true => High; } state High; }
}

#[test]
fn the_state_enum_takes_more_attributes() {
    assert_eq!(size_of::<WiredState>(), 4);
    let mut wired = Wired::new();
    wired.update();
    assert_eq!(wired.state(), WiredState::High);
}
