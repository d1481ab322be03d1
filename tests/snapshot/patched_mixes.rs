//! Old saves in machines that have the other features too.

use statechart_runtime::Sequence;

use crate::formats::AnyFormat;
use crate::patching::*;

versions! {
    talk { state Talk { after 200ms { log("pay"); } run { for i in 0..2u8 { log("a"); wait!(1s); log(i); } } } }
    longer {
        state Talk {
            let mood: u8 = 4;
            after 400ms { log("pay"); }
            run { wait!(1s); for i in 0..2u8 { log("a"); wait!(1s); log(i); log(mood.to_string()); } }
        }
    }
    swapped { state Talk { run { for i in 0..2u8 { log(i); wait!(1s); log("a"); } } on_changed => Square { log("rescue"); } } state Square; }
}

#[test]
fn every_format_follows_an_edit() {
    for format in AnyFormat::ALL {
        let mut loaded: longer::M = format.reload(&talk::M::after(3)).unwrap();
        assert_eq!(loaded.play(30), "0 4 a 1 4", "{format:?}");
    }
}

/// A save of the machine `M`, whose `run` in `Talk` no version here can follow.
fn stuck<M: serde::de::DeserializeOwned>() -> M {
    from_json(&old_format(
        r#""Talk": {"run": {"shape": "until;until;", "values": {"wait": 1}}}"#,
    ))
    .unwrap()
}

state_machine! {
    #[snapshot]
    #[can_send]
    machine Clocked(now: Duration) {
        clock now;
        events { Knock, Loaded }
        state Talk {
            on_load { log("load"); raise!(Loaded); }
            on_changed => Square { log("rescue"); }
        }
        state Square { on Loaded { log("loaded"); } on Knock { log("knock"); } after 1s { log("bell"); } }
    }
}

#[test]
fn with_a_clock_both_come_before_the_event_and_count_no_time() {
    let mut loaded: Clocked = stuck();
    assert!(loaded.send(ms(9000), ClockedEvent::Knock).is_handled());
    assert_eq!(logged(), "load rescue loaded knock");
    assert_eq!(loaded.next_deadline(), Some(ms(1000)));
}

state_machine! {
    #[snapshot]
    #[carry_time]
    machine Carrying {
        update(dt: Duration);
        state Talk { on_load { log("load"); } on_changed => Square; }
        state Square { every 1s { log("bell"); } }
    }
}

#[test]
fn the_target_of_on_changed_gets_the_time_of_the_first_update() {
    let mut loaded: Carrying = stuck();
    loaded.update(ms(2500));
    assert_eq!(logged(), "load bell bell");
    assert_eq!(loaded.next_deadline(), Some(ms(500)));
}

sequence! {
    #[snapshot]
    fn tell<T: std::fmt::Display>(line: T) |_: &mut ()| {
        #[cfg_attr(all(), serde(rename = "pause"))]
        wait!(1 frame);
        log(line);
    }
}

state_machine! {
    #[cfg_attr(all(), snapshot)]
    machine Generic<T: Default + Copy + std::fmt::Display + 'static> {
        update(dt: Duration);
        state Talk {
            #[serde(default)]
            let gift: T = T::default();
            #[cfg(any())]
            on_load { log("never"); }
            #[cfg_attr(all(), serde(rename = "nap"))]
            after 5s {}
            on_changed => Square(take!(gift));
        }
        state Square(held: T) { run { run!(tell::<T>(*held), &mut ()); } }
    }
}

#[test]
fn a_generic_machine_passes_its_data_to_the_target() {
    let mut loaded: Generic<u8> = stuck();
    loaded.update(ms(0));
    let mut again: Generic<u8> = postcard(&loaded).unwrap();
    again.update(ms(0));
    assert_eq!(logged(), "0");
}

versions! {
    dt:
    scene {
        events { Pause }
        state Cave { machine story: super::talk::M() { update(dt); } on Pause => push Talk; }
        state Talk { run { wait!(1s); log("b"); } on Pause => pop; }
    }
    scene_changed {
        events { Pause }
        state Cave { machine story: super::swapped::M() { update(dt); } resume { log("resume"); } on Pause => push Talk; }
        state Talk { run { log("b"); wait!(1s); } on_changed => pop { log("pop"); } }
    }
}

#[test]
fn an_inner_machines_own_on_changed_waits_for_its_state_to_be_uncovered() {
    let mut saved = scene::M::after(3);
    assert_eq!(future::<scene_changed::M>(&saved), "rescue");
    saved.send(scene::MEvent::Pause);
    saved.play(1);
    assert_eq!(future::<scene_changed::M>(&saved), "pop resume rescue");
}

#[test]
fn it_fires_in_the_outer_machines_first_call_of_any_kind() {
    let mut loaded: scene_changed::M = json(&scene::M::after(3)).unwrap();
    assert_eq!(loaded.next_deadline(), Some(ms(0)));
    loaded.send(scene_changed::MEvent::Pause);
    assert_eq!(logged(), "rescue");
}

#[test]
fn a_crowd_takes_it_too() {
    let mut crowd: [swapped::M; 2] = [stuck(), stuck()];
    swapped::M::update_each(&mut crowd, |_, it| it.frame());
    assert_eq!(logged(), "rescue rescue");
}

sequence! {
    #[snapshot]
    fn nap(word: char) |_: &mut ()| { wait!(1s); log(word); }

    #[snapshot]
    #[carry_time]
    fn naps() |_: &mut ()| {
        all!({ run!(nap('a')); wait!(200ms); log("b"); run!(nap('c')); }, { over!(2s, |_| {}); log("d"); });
    }
}

/// In format 2, a fork whose first branch is half a second late, in a named sequence that then ends.
const LATE_FORK: &str = r#"{"shape": "all(run nap;time;run nap;)(over;);", "values": {"wait": 1, "branch_1_wait": 1, "branch_1_wait_time_left": {"secs": 0, "nanos": 0},
    "nap": {"shape": "let word;time;", "values": {"wait": 1, "wait_is_overdue": true, "wait_time_left": {"secs": 0, "nanos": 500000000}, "word": "a"}},
    "branch_2_wait": 1, "branch_2_wait_time_left": {"secs": 0, "nanos": 500000000}, "branch_2_wait_time_total": {"secs": 2, "nanos": 0}}}"#;

#[test]
fn what_follows_an_overdue_wait_counts_from_when_it_was_due_and_no_other_wait_is_early() {
    let mut loaded: naps = from_json(LATE_FORK).unwrap();
    let logs = [0, 499, 1, 199, 1].map(|time| {
        loaded.update(&mut (), ms(time));
        logged()
    });
    assert_eq!(logs, ["a b", "", "d", "", "c"]);
}

#[cfg(feature = "trace")]
#[test]
fn both_fire_in_a_trace() {
    let mut loaded: Carrying = stuck();
    let steps = statechart_runtime::trace::capture(|| _ = loaded.update(ms(0)));
    let steps = Vec::from_iter(steps.iter().map(|step| step.kind.to_string()));
    let at = |word| steps.iter().position(|step| step.contains(word)).unwrap();
    assert!(at("on_load") < at("on_changed"), "{steps:?}");
}

#[cfg(feature = "async")]
#[tokio::test(start_paused = true)]
async fn drive_runs_both_before_it_starts_an_async_block() {
    state_machine! {
        #[snapshot]
        async machine Link {
            update(dt: Duration);
            state Talk {
                async { log("never"); }
                on_load { log("load"); }
                on_changed => Square { log("rescue"); }
            }
            state Square { after 1s => End; }
            final End;
        }
    }
    let mut loaded: Link = stuck();
    let clock = &mut statechart_runtime::clock::TokioClock::new();
    assert!(loaded.drive(clock).await.is_finished());
    assert_eq!(logged(), "load rescue");
}
