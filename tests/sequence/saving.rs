//! `#[snapshot]` on a named sequence.

use std::time::Duration;

use serde_json::{Value, from_value, json, to_value};
use statechart_runtime::{Sequence, sequence, state_machine};

use crate::support::{TICK, log, logged};

sequence! {
    #[derive(Clone, Debug, PartialEq)]
    #[snapshot]
    fn later<T>(value: T, time: Duration) |_: &mut u32| -> T {
        wait!(time);
        value
    }

    #[derive(Clone, Debug, PartialEq)]
    #[snapshot]
    fn round(note: Option<u8>) |now: &mut u32| {
        for i in 0..2u8 {
            all!(
                { let word = run!(later::<String>(format!("word{i}"), 2 * TICK)); log(word); },
                { wait!(until let 0 = *now % 3); log(format!("{note:?}")); }
            );
        }
    }
}

state_machine! {
    #[derive(Debug, PartialEq)]
    #[snapshot]
    machine Scene(now: &mut u32) {
        update(dt: Duration);
        state Playing { run { run!(round(None)); run!(round(Some(1))); } done => Over; }
        final Over;
    }
}

#[test]
fn both_formats() {
    let mut body = later('x', 3 * TICK);
    body.update(&mut 0, TICK);
    let old = json!({
        "shape": "let value;let time;time;",
        "values": { "wait": 1, "wait_time_left": { "secs": 0, "nanos": 300_000_000 }, "value": "x" },
    });
    let new = json!({ "progress": [[2], "TrYml.R5k7", [{ "at": 2, "left": [0, 300_000_000] }], { "value": "x" }] });
    assert_eq!(to_value(&body).unwrap(), new);
    for save in [old, new] {
        assert_eq!(from_value::<later<char>>(save).unwrap(), body);
    }
}

#[test]
fn a_machine_is_saved_with_the_sequences_in_its_run() {
    let reloads: [fn(Scene) -> Scene; 4] = [
        |scene| scene,
        |scene| from_value(to_value(scene).unwrap()).unwrap(),
        |scene| toml::from_str(&toml::to_string(&scene).unwrap()).unwrap(),
        |scene| postcard::from_bytes(&postcard::to_allocvec(&scene).unwrap()).unwrap(),
    ];
    for reload in reloads {
        let mut scene = Scene::new(&mut 0);
        let end = (1..99).find(|&now| {
            scene = reload(std::mem::take(&mut scene));
            scene.update(&mut { now }, TICK).is_finished()
        });
        assert_eq!(end, Some(12));
        assert_eq!(
            logged(),
            "word0 None word1 None word0 Some(1) word1 Some(1)"
        );
    }
}

#[test]
fn a_sequence_that_carries_time_loses_none_to_a_save() {
    sequence! {
        #[carry_time]
        #[snapshot]
        fn counter() |count: &mut u32| { loop { wait!(1ms); *count += 1; } }
    }
    let mut body = counter();
    let mut count = 0;
    for micros in [0, 2500, 700, 800] {
        body.update(&mut count, Duration::from_micros(micros));
        body = from_value(to_value(body).unwrap()).unwrap();
    }
    assert_eq!(count, 4);
}

#[test]
fn a_save_that_does_not_fit_is_refused() {
    let refusal = |updates: u32, spoil: fn(&mut Value)| {
        let mut body = round(Some(1));
        for mut now in 1..=updates {
            body.update(&mut now, TICK);
        }
        let mut save = to_value(body).unwrap();
        spoil(&mut save);
        from_value::<round>(save).unwrap_err().to_string()
    };
    let changed = refusal(1, |save| {
        save["progress"][3]["later"]["progress"][1] = json!("Fabcd")
    });
    assert!(
        changed.contains("`later`") && changed.contains("has changed"),
        "{changed}"
    );
    let without_inner = refusal(1, |save| {
        _ = save["progress"][3].as_object_mut().unwrap().remove("later")
    });
    assert!(
        without_inner.contains("`round` cannot be where"),
        "{without_inner}"
    );

    let mut unstarted = to_value(later(1u8, TICK)).unwrap();
    unstarted["progress"][3]
        .as_object_mut()
        .unwrap()
        .remove("value");
    let without_parameter = from_value::<later<u8>>(unstarted).unwrap_err().to_string();
    assert!(
        without_parameter.contains("`later` cannot be where"),
        "{without_parameter}"
    );
}
