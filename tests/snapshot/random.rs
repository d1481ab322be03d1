//! Seeded random runs, saved at random points.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use serde_json::{Value, json};
use statechart_runtime::state_machine;

use crate::adventure::{
    Adventure, AdventureState, Step, assert_same_future, covered, jumping, talking,
};
use crate::formats::{AnyFormat, Format};

#[test]
fn a_loaded_machine_goes_on_as_the_original_does() {
    let mut seen = String::new();
    for seed in 0..120 {
        let (mut random, mut machine) = (Rng::with_seed(seed), Adventure::unstarted());
        for _ in 0..100 {
            if random.u8(..8) == 0 {
                let format = random.choice(AnyFormat::ALL).unwrap();
                let loaded: Adventure = format
                    .reload(&machine)
                    .unwrap_or_else(|it| panic!("{seed} {format:?}: {it}"));
                assert!(
                    machine.is_finished() || loaded == machine,
                    "{seed} {format:?}"
                );
                assert_eq!(format.save(&loaded), format.save(&machine));
                seen += &serde_json::to_string(&machine).unwrap();
                assert_same_future(machine.clone(), loaded, &mut random);
            }
            Step::random(&mut random).apply(&mut machine);
        }
    }
    let words = "unstarted finished stopped deferred done inactive history Gait back previous amount fired refused run total none said Say Move";
    let states = AdventureState::ALL.map(AdventureState::name);
    for word in words.split(' ').chain(states) {
        assert!(
            seen.contains(&format!("\"{word}\"")),
            "no save held `{word}`"
        );
    }
}

/// Loads `save`, and if that works, runs the machine. Says whether it did.
fn survives(format: Format, save: &[u8], random: &mut Rng) -> bool {
    let Ok(mut machine) = format.load::<Adventure>(save) else {
        return false;
    };
    format.reload::<Adventure>(&machine).unwrap();
    for _ in 0..30 {
        Step::random(random).apply(&mut machine);
    }
    true
}

#[test]
fn truncated_saves_are_refused_and_changed_bytes_never_panic() {
    let (mut random, mut loaded) = (Rng::with_seed(1), 0);
    for machine in [covered(), talking(), jumping()] {
        for format in [Format::Json, Format::Ron, Format::Postcard] {
            let save = format.save(&machine);
            for at in 0..save.len() {
                assert!(
                    !survives(format, &save[..at], &mut random),
                    "{format:?} {at}"
                );
                let mut changed = save.clone();
                changed[at] = if random.bool() {
                    random.u8(..)
                } else {
                    changed[at] ^ 1
                };
                loaded += usize::from(survives(format, &changed, &mut random));
            }
        }
    }
    assert!(loaded > 100, "{loaded}");
}

#[test]
fn every_byte_of_a_packed_save_can_take_any_value_without_a_panic() {
    let mut random = Rng::with_seed(4);
    for machine in [covered(), talking()] {
        let save = Format::Postcard.save(&machine);
        for at in 0..save.len() {
            for byte in (0..12).chain([save[at].wrapping_add(2), b')', b'A', b'`', 0x7f, 0xff]) {
                let mut changed = save.clone();
                changed[at] = byte;
                survives(Format::Postcard, &changed, &mut random);
            }
        }
    }
}

fn pointers(value: &Value, at: &str, found: &mut BTreeSet<String>) {
    found.insert(at.into());
    for (key, inner) in value.as_object().into_iter().flatten() {
        pointers(inner, &format!("{at}/{key}"), found);
    }
    for (index, inner) in value.as_array().into_iter().flatten().enumerate() {
        pointers(inner, &format!("{at}/{index}"), found);
    }
}

fn alter(value: &mut Value, layers: &[Value], random: &mut Rng) {
    let state = random.choice(AdventureState::ALL).unwrap().name();
    match value {
        Value::Number(_) => {
            *value = json!(random.choice([0, 1, 2, 3, 4, 5, 9, u32::MAX.into(), u64::MAX]))
        }
        Value::String(text) => {
            *text = random
                .choice([state, state, "stopped", "finished", "due", "fired"])
                .unwrap()
                .into()
        }
        Value::Array(items) if random.bool() => items.insert(
            random.usize(..=items.len()),
            random.choice(layers).unwrap().clone(),
        ),
        Value::Array(items) if !items.is_empty() => drop(items.remove(random.usize(..items.len()))),
        Value::Object(entries) => {
            let key = random.choice(entries.keys().cloned().collect::<Vec<_>>());
            let removed = key.and_then(|key| entries.remove(&key));
            if random.bool() {
                entries.insert(state.into(), removed.unwrap_or(json!({})));
            }
        }
        _ => {}
    }
}

#[test]
fn altered_saves_never_panic() {
    let saves = [covered(), talking(), jumping()].map(|it| serde_json::to_value(it).unwrap());
    let layers: Vec<_> = saves
        .iter()
        .flat_map(|it| it["Adventure"]["layers"].as_array().unwrap().clone())
        .collect();
    let (mut random, mut loaded) = (Rng::with_seed(2), 0);
    for _ in 0..4000 {
        let mut save = random.choice(&saves).unwrap().clone();
        for _ in 0..random.u8(1..3) {
            let mut found = BTreeSet::new();
            pointers(&save, "", &mut found);
            let at = random.choice(found).unwrap();
            alter(save.pointer_mut(&at).unwrap(), &layers, &mut random);
        }
        loaded += usize::from(survives(
            Format::Json,
            save.to_string().as_bytes(),
            &mut random,
        ));
    }
    assert!((400..3600).contains(&loaded), "{loaded}");
}

state_machine! {
    #[snapshot]
    #[derive(Clone)]
    machine Fragile(fuse: &mut u32) {
        let made: u32 = burn(fuse);
        exit { burn(fuse); }
        state First { let kept: u32 = burn(fuse); exit { burn(fuse); } when true => push Second; }
        state Second {
            run { let kept: u32 = burn(fuse); finally!({ burn(fuse); }); wait!(1 frame); *fuse += burn(fuse) * kept; }
            after 4 frames => End;
        }
        final End { let score: u32 = burn(fuse); enter { burn(fuse); } }
    }
}

fn burn(fuse: &mut u32) -> u32 {
    *fuse -= 1;
    if *fuse == 0 {
        std::panic::resume_unwind(Box::new(()));
    }
    0
}

#[test]
fn a_machine_is_saved_after_a_panic_at_any_point() {
    let mut panics = 0;
    for mut fuse in 1..20 {
        let mut machine = Fragile::unstarted();
        let run = AssertUnwindSafe(|| while machine.update(&mut fuse).is_running() {});
        panics += usize::from(catch_unwind(run).is_err());
        for format in Format::ALL {
            let future = |mut machine: Fragile| {
                let mut fuse = 100;
                let steps: Vec<_> = (0..6).map(|_| machine.update(&mut fuse)).collect();
                (
                    steps,
                    fuse,
                    machine.data::<FragileData>().is_some(),
                    machine.is_in(FragileState::End) && machine.data::<FragileEndData>().is_some(),
                )
            };
            assert_eq!(
                future(format.reload(&machine).unwrap()),
                future(machine.clone())
            );
        }
    }
    assert_eq!(panics, 9);
}

state_machine! {
    #[snapshot]
    machine Busy(ticks: &mut u32) {
        when frame!() == 5 => Late;
        every 5 frames { *ticks += 1; }
        state Early;
        state Late;
    }
}

#[test]
fn a_timer_that_is_due_stays_so() {
    let (mut machine, mut ticks) = (Busy::unstarted(), 0);
    for _ in 0..5 {
        machine.update(&mut ticks);
    }
    assert_eq!(ticks, 0);
    for format in Format::ALL {
        format.reload::<Busy>(&machine).unwrap().update(&mut ticks);
    }
    assert_eq!(ticks as usize, Format::ALL.len());
}
