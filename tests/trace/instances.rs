//! Whose step is whose, and who hears it.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::thread;

use crate::support::*;

state_machine! {
    #[derive(Clone, Copy)]
    machine Lamp { events { Flip } state Off { on Flip => On; } state On { on Flip => Off; } }
}

state_machine! {
    #[derive(Clone)]
    machine Note { events { Flip } let text: String = String::new(); state Blank { on Flip { text.push('x'); } } }
}

fn instance_of<T>(work: impl FnOnce() -> T) -> u64 {
    let all = capture(|| drop(work()));
    let numbers = BTreeSet::from_iter(all.iter().map(|step| step.instance.number));
    assert_eq!(numbers.len(), 1);
    all[0].instance.number
}

#[test]
fn an_instance_stays_the_same_when_it_moves() {
    let mut lamp = Lamp::new();
    let before = instance_of(|| lamp.send(LampEvent::Flip));
    let mut moved = Box::new(lamp);
    moved.send(LampEvent::Flip);
    assert_eq!(instance_of(|| moved.send(LampEvent::Flip)), before);
    assert_ne!(instance_of(Lamp::new), before);
}

#[test]
fn a_copy_is_another_instance_that_appears_where_it_was_copied() {
    let mut lamp = Lamp::new();
    let original = instance_of(|| lamp.send(LampEvent::Flip));
    let mut copy = lamp;
    assert_eq!(instance_of(|| lamp.send(LampEvent::Flip)), original);

    let all = capture(|| _ = copy.send(LampEvent::Flip));
    assert_ne!(all[0].instance.number, original);
    assert_eq!(
        all[0].kind.to_string(),
        format!("appears in On as a copy of #{original}")
    );
    assert_eq!(instance_of(|| lamp.send(LampEvent::Flip)), original);
}

#[test]
fn a_clone_is_another_instance_even_if_it_is_called_first() {
    let mut note = Note::new();
    note.set_name("first");
    let original = instance_of(|| note.send(NoteEvent::Flip));
    let mut clone = note.clone();
    assert_ne!(instance_of(|| clone.send(NoteEvent::Flip)), original);
    assert_eq!(instance_of(|| note.send(NoteEvent::Flip)), original);
    assert_eq!(note.report().name.as_deref(), Some("first"));
    assert_eq!(clone.report().name, None);
}

#[test]
fn a_name_is_kept_from_before_anything_listens() {
    let mut lamp = Lamp::new();
    lamp.set_name("hall");
    let all = capture(|| {
        lamp.set_name("porch");
        lamp.set_name("porch");
    });
    let number = all[0].instance.number;
    assert_eq!(
        all.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            format!("Lamp#{number} \"hall\", frame 0: appears in Off"),
            format!("Lamp#{number} \"porch\", frame 0: named"),
        ]
    );
}

#[test]
fn a_capture_catches_up_with_what_it_did_not_hear() {
    let mut lamp = Lamp::new();
    let appearance = |lamp: &mut Lamp| capture(|| _ = lamp.update())[0].kind.to_string();
    assert_eq!(appearance(&mut lamp), "appears in Off");
    lamp.send(LampEvent::Flip);
    assert_eq!(appearance(&mut lamp), "appears in On");
}

#[test]
fn a_capture_hears_only_its_own_thread() {
    let both_capture = Barrier::new(2);
    let flips = |count: usize| {
        let all = steps(|| {
            both_capture.wait();
            let mut lamp = Lamp::new();
            for _ in 0..count {
                lamp.send(LampEvent::Flip);
            }
            both_capture.wait();
        });
        all.matches("handled").count()
    };
    thread::scope(|scope| {
        let other = scope.spawn(|| flips(30));
        assert_eq!(flips(20), 20);
        assert_eq!(other.join().unwrap(), 30);
    });
}

#[test]
fn captures_nest_and_survive_a_panic() {
    let outer = steps(|| {
        let mut lamp = Lamp::new();
        assert_eq!(steps(|| lamp.stop()), "exit Off; finished");
        catch_unwind(|| capture(|| panic!())).unwrap_err();
        Note::new();
    });
    assert_eq!(outer, "enter Off; exit Off; finished; enter Blank");
}

#[test]
fn a_machine_that_a_block_calls_is_no_inner_machine() {
    state_machine! { machine Host(lamp: &mut Lamp) { state A { enter { lamp.send(LampEvent::Flip); } } } }
    let mut lamp = Lamp::new();
    let all = capture(|| _ = Host::new(&mut lamp));
    assert!(all.iter().any(|step| step.instance.chart.name == "Lamp"));
    assert!(all.iter().all(|step| step.outer.is_none()));
}
