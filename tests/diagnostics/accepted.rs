//! Machines that are near to a mistake and have none.

#![deny(warnings)]

use statechart_runtime::state_machine;

#[test]
fn allow_unused_silences_both_warnings() {
    state_machine! {
        #[allow(unused)]
        machine Whole {
            events { Spare }
            state Idle;
            state Island;
        }
    }
    state_machine! {
        machine Parts {
            events { Go, #[allow(unused)] Spare }
            state Idle;
            #[allow(unused)]
            state Debugging { state First { on Go => Onward; } state Second; }
            state Onward;
        }
    }
    state_machine! {
        machine List {
            #[allow(dead_code)]
            events { Spare }
            state Idle;
        }
    }
    assert!(!Whole::new().send(WholeEvent::Spare).is_handled());
    assert!(!List::new().send(ListEvent::Spare).is_handled());
    let mut parts = Parts::start_in(PartsState::Debugging).unwrap();
    assert!(parts.send(PartsEvent::Go).is_handled());
    assert_eq!(parts.state(), PartsState::Onward);
}

state_machine! {
    machine Game {
        events { Start, Escape, Options, Quit, Yes, Help }
        on Escape => push Paused;
        state Title { on Start => Playing; on Options => push Settings; on Escape {} }
        state Playing { state Walking; }
        state Paused { on Escape => pop; on Options => push Settings; on Quit => push Confirm; }
        state Settings {
            state Sound { on Help => Manual; }
            state Manual { on Escape => back; on Quit => push Confirm; }
            on Escape => pop;
        }
        state Confirm { on Yes => clear_to Title; on _ => pop; }
    }
}

#[test]
fn an_ordinary_game_needs_no_stack_declaration() {
    use GameEvent::{Escape, Help, Options, Quit, Start};
    let mut game = Game::new();
    let mut send = |event| {
        assert!(game.send(event).is_handled());
        game.state().name()
    };
    let down = [Start, Escape, Options, Help, Quit].map(&mut send);
    assert_eq!(down, ["Walking", "Paused", "Sound", "Manual", "Confirm"]);
    let up = [Escape, Escape, Escape, Escape].map(send);
    assert_eq!(up, ["Manual", "Sound", "Paused", "Walking"]);
}

#[test]
#[should_panic(expected = "stack")]
fn a_pop_of_the_layer_that_start_in_began_is_a_fault() {
    let mut game = Game::start_in(GameState::Paused).unwrap();
    let _ = game.send(GameEvent::Escape);
}

#[test]
fn the_stack_has_room_for_a_scene_that_only_start_in_reaches() {
    state_machine! {
        machine Tool {
            state Idle;
            #[allow(unused)]
            state Inspector { when true => push Detail; }
            state Detail { when true => pop; }
        }
    }
    let mut tool = Tool::start_in(ToolState::Inspector).unwrap();
    assert!(tool.update().is_running());
    assert_eq!(tool.state(), ToolState::Detail);
}

#[test]
fn the_words_of_items_are_ordinary_names_in_rust() {
    struct Lamp {
        on: bool,
        state: u8,
    }
    const LIMIT: u8 = 7;
    state_machine! {
        machine Words(lamp: &Lamp, done: u8) {
            events: Option<u8>;
            let after: u32 = if let Some(state) = Some(done) { state as u32 } else { 0 };
            state Idle {
                on None | Some(LIMIT) => Idle;
                on Some(state) if state == lamp.state && lamp.on { *after += u32::from(state); }
                when done as u32 + 2 == *after && lamp.on => Over;
            }
            final Over;
        }
    }
    let lamp = &Lamp { on: true, state: 2 };
    let mut words = Words::new(lamp, 1);
    let handled = [None, Some(7), Some(3), Some(2)].map(|it| words.send(lamp, 1, it).is_handled());
    assert_eq!(handled, [true, true, false, true]);
    assert!(words.update(lamp, 1).is_finished());
}

#[test]
fn a_block_may_hold_a_sequence_that_waits_or_a_wait_of_the_users_own() {
    use statechart_runtime::{Tasks, sequence};

    macro_rules! wait {
        ($total:expr, $frames:expr) => {
            *$total += $frames
        };
        ($total:expr) => {
            *$total += 1
        };
    }
    state_machine! {
        machine Host(total: &mut u32, tasks: &mut Tasks<u32>) {
            state Idle {
                enter {
                    let frames = 10;
                    wait!(total);
                    wait!(total, frames);
                    tasks.spawn(sequence!(|total: &mut u32| { wait!(1 frame); *total += 100; }));
                }
            }
        }
    }
    let (mut total, mut tasks) = (0, Tasks::new());
    let _ = Host::new(&mut total, &mut tasks);
    tasks.update(&mut total, std::time::Duration::ZERO);
    assert_eq!(total, 11);
    tasks.update(&mut total, std::time::Duration::ZERO);
    assert_eq!(total, 111);
}

#[test]
fn data_may_have_the_name_of_an_argument_that_no_block_sees_beside_it() {
    use std::time::Duration;

    state_machine! {
        machine Turret(log: &mut Vec<u32>) {
            update(target: u32, dt: Duration);
            view gauge(heat: &mut u32);
            events { Fire }
            state Idle {
                gauge { *heat = 1; }
                after 1s => Locked(target, dt);
            }
            state Locked(target: u32, dt: Duration) {
                let heat: u32 = *target + 1;
                enter { log.push(*target); }
                on Fire { log.extend([*heat, dt.subsec_millis(), elapsed!().subsec_millis()]); }
            }
        }
    }
    let (mut log, mut heat) = (Vec::new(), 0);
    let mut turret = Turret::new(&mut log);
    turret.gauge(&mut heat);
    turret.update(&mut log, 7, Duration::from_millis(1200));
    turret.update(&mut log, 9, Duration::from_millis(30));
    turret.send(&mut log, TurretEvent::Fire);
    assert_eq!((log, heat), (vec![7, 8, 200, 30], 1));
}

#[test]
fn a_derive_under_a_literal_condition_reaches_the_machines_data() {
    state_machine! {
        #[cfg_attr(true, derive(Clone))]
        machine Counter { let count: Box<u32> = Box::new(4); state Idle; }
    }
    let counters = vec![Counter::new(); 2];
    assert_eq!(*counters[0].data::<CounterData>().unwrap().count, 4);
}

#[test]
fn a_name_like_that_of_an_argument_of_update_may_be_something_else() {
    fn axis() -> u8 {
        1
    }
    macro_rules! declare {
        ($name:ident) => {
            let $name = 5;
        };
    }
    state_machine! {
        machine Namesakes(log: &mut Vec<u8>) {
            new(axis: u8);
            update(axis: u8);
            events { Tilt(u8), Other }
            view show(axis: &mut u8);
            let first: u8 = axis;
            enter { log.extend([*first, axis()]); }
            state Only {
                on Tilt(axis) { log.push(axis); }
                on Other if let Some(axis) = log.last().copied() && matches!(axis, 2) { log.push(axis + 1); }
                on Other { log.extend([4].map(|axis| axis)); }
                exit { declare!(axis); log.push(axis); assert_eq!(format!("{axis}", axis = 6), "6"); }
                execute { log.push(axis); }
                show { *axis = 9; }
            }
        }
    }
    let log = &mut Vec::new();
    let mut machine = Namesakes::new(log, 0);
    for event in [
        NamesakesEvent::Tilt(2),
        NamesakesEvent::Other,
        NamesakesEvent::Other,
    ] {
        assert!(machine.send(log, event).is_handled());
    }
    assert!(machine.update(log, 7).is_running());
    let mut shown = 0;
    machine.show(&mut shown);
    machine.stop(log);
    assert_eq!((&log[..], shown), (&[0, 1, 2, 3, 4, 7, 5][..], 9));
}
