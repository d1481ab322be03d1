//! `#[cfg]` and `#[cfg_attr]` on the parts of a machine. In these tests `test` is set and `miri` is not.

#![allow(clippy::vec_init_then_push, reason = "each push has its own `cfg`")]

use std::time::Duration;

use statechart_runtime::state_machine;

#[test]
fn a_state_that_is_off_was_never_written() {
    state_machine! {
        machine Tool {
            events { Next, #[cfg(miri)] Inspect(Missing), #[cfg(test)] Reset }
            #[cfg(miri)]
            state Inspecting(missing: Missing) { state Deeper; on Unknown => Nowhere; }
            #[cfg(miri)]
            on Inspect(missing) => Inspecting(missing);
            #[cfg(test)]
            state First { on Next => Second; }
            #[cfg(miri)]
            state Second { on Next => First; }
            #[cfg(not(miri))]
            state Second { on Reset => First; }
        }
    }
    assert_eq!(ToolState::ALL, [ToolState::First, ToolState::Second]);
    let mut tool = Tool::new();
    assert_eq!(tool.state(), ToolState::First);
    assert!(tool.send(ToolEvent::Next).is_handled());
    assert!(!tool.send(ToolEvent::Next).is_handled());
    assert!(tool.send(ToolEvent::Reset).is_handled());
    state_machine! { machine Plain { state First { when true => Second; } state Second; } }
    assert_eq!(size_of::<Tool>(), size_of::<Plain>());
}

#[test]
fn every_kind_of_part_takes_a_cfg() {
    state_machine! {
        machine Parts(log: &mut Vec<u32>, #[cfg(miri)] extra: Missing) {
            #[cfg(miri)] update(missing: Missing);
            #[cfg(test)] update(dt: Duration);
            #[cfg(miri)] error: Missing;
            #[cfg(miri)] events: Missing;
            #[cfg(test)] events { Leave, Return }
            #[cfg(miri)] view draw(missing: Missing);
            #[cfg(miri)] on_transition(from, to) { missing(); }
            #[cfg(miri)] initial Away;
            #[cfg(test)] initial Home(#[cfg(miri)] missing(), #[cfg(test)] 7);

            state Away { on Return => Last in Home(8); }
            state Home(#[cfg(miri)] gone: Missing, #[cfg(test)] kept: u32) {
                #[cfg(miri)] history Last => Missing;
                #[cfg(test)] history Last;
                #[cfg(miri)] let step: Missing = missing();
                #[cfg(test)] let step: u32 = 1;
                #[cfg(miri)] enter { missing(); }
                #[cfg(test)] enter { log.push(*kept + *step); }
                #[cfg(miri)] draw { missing(); }
                #[cfg(miri)] on Leave => Missing;
                on Leave => Away;
                state Early { #[cfg(miri)] after 1s => Away; #[cfg(test)] after 2s => Late; }
                state Late;
            }
        }
    }
    let mut log = Vec::new();
    let mut parts = Parts::new(&mut log);
    parts.update(&mut log, Duration::from_secs(2));
    parts.send(&mut log, PartsEvent::Leave);
    parts.send(&mut log, PartsEvent::Return);
    assert_eq!((parts.state(), log), (PartsState::Late, vec![8, 9]));
}

#[test]
#[allow(clippy::non_minimal_cfg)]
fn conditions_combine_as_in_rust() {
    macro_rules! states {
        ($($name:ident: $(#[$attribute:meta])*),*) => {
            state_machine! {
                #[allow(unused)]
                machine Logic { $($(#[$attribute])* state $name;)* }
            }
            let mut expected: Vec<&str> = Vec::new();
            $($(#[$attribute])* expected.push(stringify!($name));)*
            let names: Vec<_> = LogicState::ALL.iter().map(|state| state.name()).collect();
            assert_eq!(names, expected);
            assert_eq!(names, ["A", "C", "E", "G", "I"]);
        };
    }
    states! {
        A: #[cfg(all(test, not(miri),))],
        B: #[cfg(all(test, miri))],
        C: #[cfg(any(miri, test))],
        D: #[cfg(any())],
        E: #[cfg(all())],
        F: #[cfg(test)] #[cfg(target_os = "none")],
        G: #[cfg(not(target_os = r"none"))],
        H: #[cfg_attr(test, cfg_attr(not(miri), cfg(false)))],
        I: #[cfg_attr(miri, cfg(false))],
        J: #[cfg(miri)] #[cfg(true)]
    }
}

#[test]
fn cfg_attr_gives_the_attributes_that_the_macro_reads() {
    state_machine! {
        #[cfg_attr(test, derive(Clone))]
        #[cfg_attr(miri, derive(Missing))]
        machine Screens {
            view draw(drawn: &mut Vec<&'static str>);
            state Game { draw { drawn.push("game"); } after 1 frame => push Map; }
            #[cfg_attr(miri, overlay)]
            state Map { draw { drawn.push("map"); } after 1 frame => push Menu; }
            #[cfg_attr(test, label = "menu", overlay)]
            state Menu { draw { drawn.push("menu"); } }
        }
    }
    let mut screens = Screens::new();
    screens.update();
    screens.update();
    let mut drawn = Vec::new();
    screens.clone().draw(&mut drawn);
    assert_eq!(drawn, ["map", "menu"]);
}

#[test]
fn a_machine_that_is_off_declares_nothing() {
    state_machine! { #[cfg(miri)] machine Twin { state Left; } }
    state_machine! { #[cfg(not(miri))] machine Twin { state Right; } }
    assert_eq!(Twin::new().state(), TwinState::Right);
}

#[test]
fn a_statement_under_the_same_cfg_may_name_what_is_off() {
    state_machine! {
        machine Game(key: u8, log: &mut Vec<u8>) {
            state Playing {
                execute {
                    #[cfg(target_os = "none")]
                    log.push(100);
                    #[cfg(not(target_os = "none"))]
                    log.push(key);
                    #[cfg(miri)]
                    if key == 1 || in_state!(Console) { goto!(Console) }
                    match key {
                        #[cfg(all(miri, unix))]
                        2 => goto!(Console),
                        #[cfg(not(miri))]
                        3 => goto!(Over(#[cfg(miri)] missing(), 9)),
                        _ => {}
                    }
                }
            }
            #[cfg(miri)]
            state Console;
            final Over(#[cfg(miri)] gone: Missing, score: u8) { enter { log.push(*score); } }
        }
    }
    let mut log = Vec::new();
    let mut game = Game::new(0, &mut log);
    for key in 1..=3 {
        game.update(key, &mut log);
    }
    assert_eq!((game.state(), log), (GameState::Over, vec![1, 2, 3, 9]));
}
