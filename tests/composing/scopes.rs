//! `#[scope]`, and derives on a state.

use crate::support::*;

state_machine! {
    #[derive(Clone)]
    #[allow(unused)]
    machine Boss {
        events { Next, Rest, Rage, Quit, Recall, Deep }
        on Rage => Angry::Strike(2);
        on Recall => Calm::Last;
        on Deep => Angry::Spin::Idle;

        #[scope]
        state Calm {
            history Last;
            on Rest => Idle;
            state Idle { on Next => Strike; }
            state Strike { execute { log(in_state!(Strike)); log(in_state!(Angry::Strike)); } }
        }
        #[scope]
        state Angry {
            initial Idle;
            #[derive(Clone, Debug, PartialEq)]
            state Strike(pub power: u8) { on Next { goto!(Idle) } }
            state Group { state Idle { on Quit => Over; on Next => Calm::Idle; } }
            #[scope]
            state Spin { state Idle { on Next => Strike(9); } }
        }
        state Idle;
        on Quit => Idle;
        final Over;
    }
}

fn after(events: impl IntoIterator<Item = BossEvent>) -> Boss {
    let mut boss = Boss::new();
    for event in events {
        assert!(boss.send(event).is_handled());
    }
    boss
}

#[test]
fn a_name_is_looked_up_in_the_innermost_scope_first() {
    use {BossEvent::*, BossState::*};
    assert_eq!(after([Next]).state(), CalmStrike);
    assert_eq!(after([Next, Rest]).state(), CalmIdle);
    assert_eq!(after([Rage, Next]).state(), AngryIdle);
    assert_eq!(after([Deep, Next]).state(), AngryStrike);
    assert_eq!(after([Rage, Next, Quit]).state(), Over);
    assert_eq!(after([Quit]).state(), Idle);
}

#[test]
fn from_outside_it_is_a_path() {
    use {BossEvent::*, BossState::*};
    assert_eq!(after([Deep]).state(), AngrySpinIdle);
    assert_eq!(after([Rage, Next, Next]).state(), CalmIdle);
    assert_eq!(after([Next, Rage, Recall]).state(), CalmStrike);
    logs(after([Next]).update(), "true false");
}

#[test]
fn the_path_is_its_name_and_its_text() {
    let expected = "Calm Calm::Idle Calm::Strike Angry Angry::Strike Angry::Group Angry::Idle \
                    Angry::Spin Angry::Spin::Idle Idle Over";
    assert_eq!(names(BossState::ALL), expected);
    for state in BossState::ALL {
        assert_eq!(state.name(), state.to_string());
        assert_eq!(state.name().parse(), Ok(state));
    }
    assert!("Strike".parse::<BossState>().is_err());
    assert!("CalmIdle".parse::<BossState>().is_err());
}

#[test]
fn a_derive_on_a_state_goes_to_its_data() {
    let boss = after([BossEvent::Rage]).clone();
    let data = boss.data::<BossAngryStrikeData>().unwrap().clone();
    assert_eq!(Some(&data), boss.data());
    assert_eq!(format!("{data:?}"), "BossAngryStrikeData { power: 2 }");
}
