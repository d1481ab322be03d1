//! When an inner machine is started, updated, viewed and stopped.

#![allow(clippy::drop_non_drop, reason = "dropping must run no block")]

use crate::support::*;

state_machine! {
    machine Swing(power: u8) {
        new(frames: u32);
        update(label: &str);
        view draw(prefix: &str);
        let length: u32 = frames;
        exit { log("<Swing"); }
        state Raised {
            enter { log(format!(">Raised{power}")); }
            exit { log(format!("<Raised{power}")); }
            execute { log(format!("{label}{power}")); }
            draw { log(format!("{prefix}Raised")); }
            when frame!() >= *length && power > 1 => Landed;
            when frame!() >= *length => Missed;
        }
        final Landed;
        final Missed;
    }
}

everywhere! {
    mod as_a_child;
    machine M(power: u8);
    root {
        update(cancel: bool);
        events { Start(u32), Hit }
        view draw();
    }
    body {
        state Idle { on Start(frames) => Attack(frames); }
        state Attack(frames: u32) {
            machine swing: Swing(power) { new(*frames); update("swing"); view draw("in"); }
            enter { log(">Attack"); }
            exit { log(format!("<Attack:{}", swing.is_finished())); }
            execute { log("attack"); }
            draw { log(format!("Attack:{}", swing.state())); }
            when cancel => Idle;
            on Hit => Idle { log("action"); }
            done if swing.state() == SwingState::Missed => Taunt;
            done => Idle;
        }
        state Taunt;
    }
    tests {
        fn attacking(frames: u32) -> M {
            let mut m = M::new(1);
            logs(m.send(1, MEvent::Start(frames)), ">Attack >Raised1");
            m
        }

        #[test]
        fn it_is_stopped_before_the_exit_with_the_context_of_that_call() {
            logs(attacking(9).send(2, MEvent::Hit), "<Raised2 <Swing <Attack:true action");
            logs(attacking(9).stop(3), "<Raised3 <Swing <Attack:true");
            logs(drop(attacking(9)), "");
        }

        #[test]
        fn it_is_updated_after_the_states_rules_unless_one_took_a_transition() {
            let mut m = attacking(9);
            logs(m.update(2, false), "attack swing2");
            logs(m.update(2, true), "attack <Raised2 <Swing <Attack:true");
        }

        #[test]
        fn its_view_follows_the_states_own() {
            logs(attacking(9).draw(), "Attack:Raised inRaised");
        }

        #[test]
        fn its_final_fires_done_in_the_same_update() {
            for (power, next) in [(1, Taunt), (2, Idle)] {
                let mut m = attacking(2);
                quietly(m.update(power, false));
                assert!(m.is_in(Attack));
                let expected = format!("attack swing{power} <Raised{power} <Swing <Attack:true");
                logs(m.update(power, false), &expected);
                assert!(m.is_in(next));
            }
        }
    }
}

state_machine! { machine Instant { final Over; } }
state_machine! { machine Brief { state Only { execute { log("only"); } after 1 frame => Over; } final Over; } }

everywhere! {
    mod done_once;
    machine M();
    root { events { First, Second } }
    body {
        state Idle { on First => AtOnce; on Second => Later; }
        state AtOnce { machine instant: Instant; done { log("done"); } }
        state Later { machine brief: Brief(); done { log("done"); } }
    }
    tests {
        #[test]
        fn also_when_it_is_reached_at_the_start() {
            let mut m = M::new();
            logs(m.send(MEvent::First), "done");
            assert_eq!(each(2, || m.update()), "|");
        }

        #[test]
        fn the_shortest_form_is_started_and_updated() {
            let mut m = M::new();
            logs(m.send(MEvent::Second), "");
            assert_eq!(each(3, || m.update()), "only done||");
        }
    }
}

state_machine! {
    #[derive(Clone)]
    machine Fuse {
        update(dt: Duration);
        state Burning { after 100ms => Smoking; }
        state Smoking { after 50ms => Out; }
        final Out;
    }
}

state_machine! {
    #[derive(Clone)]
    machine Bomb {
        update(dt: Duration);
        state Lit { machine fuse: Fuse { update(dt); } after 1s => Over; done => Over; }
        final Over;
    }
}

state_machine! {
    #[derive(Clone)]
    machine Level {
        update(dt: Duration);
        events { Leave, Return, Pause, Resume }
        on_transition(from, to) { log(format!("{from}>{to}")); }
        state Playing {
            deep history Last;
            on Leave => Away;
            on Pause => push Paused;
            state Ticking { machine bomb: Bomb { update(dt); } done => Safe; }
            state Safe;
        }
        state Away { on Return => Last; }
        state Paused { on Resume => pop; }
    }
}

#[test]
fn time_and_deadlines_reach_any_depth() {
    let mut level = Level::new();
    assert_eq!(level.next_deadline(), Some(ms(100)));
    level.update(ms(70));
    assert_eq!(level.next_deadline(), Some(ms(30)));
    level.update(ms(40));
    assert_eq!(level.next_deadline(), Some(ms(50)));
}

#[test]
fn its_transitions_run_no_outer_hook() {
    let mut level = Level::new();
    assert_eq!(each(2, || level.update(ms(100))), "|Ticking>Safe");
}

#[test]
fn debug_and_clone_include_it() {
    let mut level = Level::new();
    let copy = level.clone();
    level.update(ms(100));
    let shown = format!("{level:?}");
    assert!(
        ["Ticking", "Lit", "Smoking"]
            .iter()
            .all(|name| shown.contains(name)),
        "{shown}"
    );
    assert!(format!("{copy:?}").contains("Burning"));
}

#[test]
fn a_history_starts_it_afresh() {
    let mut level = Level::new();
    level.update(ms(100));
    level.send(LevelEvent::Leave);
    level.send(LevelEvent::Return);
    assert_eq!(quietly(level.next_deadline()), Some(ms(100)));
}

#[test]
fn it_stands_still_while_its_layer_is_covered() {
    let mut level = Level::new();
    level.update(ms(60));
    level.send(LevelEvent::Pause);
    level.update(ms(500));
    assert_eq!(level.next_deadline(), None);
    level.send(LevelEvent::Resume);
    assert_eq!(quietly(level.next_deadline()), Some(ms(40)));
}

#[test]
fn start_in_starts_it() {
    let level = Level::start_in(LevelState::Ticking).unwrap();
    assert_eq!(level.next_deadline(), Some(ms(100)));
}

mod elsewhere {
    use statechart_runtime::state_machine;

    pub struct Lent<'a>(pub &'a mut Vec<u8>);

    state_machine! {
        pub machine Writer<T: Copy + Into<u8>>(lent: &mut Lent, sink: &mut impl Extend<u8>) {
            new(byte: T);
            let value: T = byte;
            state Writing { execute { lent.0.push((*value).into()); sink.extend([0]); } }
        }
    }
}

#[test]
fn it_may_be_generic_in_another_module_and_have_any_context() {
    use elsewhere::Lent;
    state_machine! {
        machine Outer(pair: &mut (Lent, Vec<u8>)) {
            state Only { machine writer: elsewhere::Writer<bool>(&mut pair.0, &mut pair.1) { new(true); } }
        }
    }
    let mut written = Vec::new();
    let mut pair = (Lent(&mut written), Vec::new());
    Outer::new(&mut pair).update(&mut pair);
    assert_eq!(pair.1, [0]);
    assert_eq!(written, [1]);
}
