//! Saves of events that keep for a while, and of timers that carry time.

use std::time::Duration;

use serde_json::json;
use statechart_runtime::state_machine;

use self::Input::*;
use crate::formats::Format;

type Log = Vec<String>;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum Input {
    Jab,
    Kick,
    Bow,
    Recover,
}

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    #[serde(alias = "Patient")]
    machine Fighter(log: &mut Log) {
        update(dt: Duration);
        events: Input;
        state Busy {
            defer Jab for 3 frames;
            defer Kick for 500ms;
            defer Bow;
            on Recover => Ready;
        }
        state Ready { on input { log.push(format!("{input:?}")); } }
    }
}

state_machine! {
    #[snapshot]
    #[serde(alias = "Fighter")]
    machine Patient(log: &mut Log) {
        events: Input;
        state Busy { defer Jab | Kick | Bow; on Recover => Ready; }
        state Ready { on input { log.push(format!("{input:?}")); } }
    }
}

fn buffering() -> Fighter {
    let log = &mut Log::new();
    let mut fighter = Fighter::new(log);
    for input in [Jab, Bow, Kick] {
        let _ = fighter.send(log, input);
    }
    fighter.update(log, ms(100));
    fighter
}

/// What is still kept after that many more updates of 100 ms, with a load before each.
fn kept_after(mut fighter: Fighter, updates: u32, format: Format) -> String {
    let mut log = Log::new();
    for _ in 0..updates {
        let loaded: Fighter = format.reload(&fighter).unwrap();
        assert_eq!(loaded, fighter);
        fighter = loaded;
        fighter.update(&mut log, ms(100));
    }
    let _ = fighter.send(&mut log, Recover);
    log.join(" ")
}

#[test]
fn a_kept_event_goes_on_ageing_from_where_it_was() {
    let save = json!(buffering());
    assert_eq!(
        save["Fighter"]["layers"][0]["limits"],
        json!([{ "frames": 2 }, {}, { "time": [0, 400_000_000] }])
    );
    for format in Format::ALL {
        let kept = [2, 3, 4, 5].map(|updates| kept_after(buffering(), updates, format));
        assert_eq!(kept, ["Jab Bow Kick", "Bow Kick", "Bow Kick", "Bow"]);
    }
}

#[test]
fn events_without_limits_stay_without() {
    let log = &mut Log::new();
    let mut fighter = Fighter::new(log);
    let _ = fighter.send(log, Bow);
    assert!(Format::Json.reload::<Patient>(&fighter).is_ok());

    let mut patient = Patient::new(log);
    let _ = patient.send(log, Bow);
    for format in Format::ALL {
        assert_eq!(
            kept_after(format.reload(&patient).unwrap(), 9, format),
            "Bow"
        );
    }
}

#[test]
fn limits_that_do_not_fit_are_refused() {
    let error = Format::Json.reload::<Patient>(&buffering()).unwrap_err();
    assert!(error.contains("`defer .. for`"), "{error}");
    let both = json!({ "frames": 1, "time": [1, 0] });
    for limits in [
        json!([{}]),
        json!(vec![json!({}); 20]),
        json!([both, {}, {}]),
    ] {
        let mut save = json!(buffering());
        save["Fighter"]["layers"][0]["limits"] = limits;
        let error = serde_json::from_value::<Fighter>(save)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("one limit for each deferred event"),
            "{error}"
        );
    }
}

macro_rules! drummer {
    ($(#[$attribute:ident])? $name:ident) => {
        state_machine! {
            #[snapshot]
            $(#[$attribute])?
            #[derive(Clone, PartialEq)]
            #[serde(alias = "Loose")]
            machine $name(log: &mut Log) {
                update(dt: Duration);
                state Playing {
                    every 300ms { log.push("beat".into()); }
                    every (ms(700)) { log.push("crash".into()); }
                    run { loop { wait!(450ms); log.push("fill".into()); } }
                }
            }
        }
    };
}

drummer!(
    #[carry_time]
    Steady
);
drummer!(Loose);

#[test]
fn a_machine_that_carries_time_goes_on_exactly() {
    for format in Format::ALL {
        let mut original = Steady::new(&mut Log::new());
        let mut loaded = original.clone();
        let mut logs = [Log::new(), Log::new()];
        for passed in [0, 250, 1000, 40, 610, 2000] {
            for (machine, log) in [&mut original, &mut loaded].into_iter().zip(&mut logs) {
                machine.update(log, ms(passed));
            }
            loaded = format.reload(&loaded).unwrap();
            assert_eq!(loaded, original, "{format:?}");
        }
        assert_eq!(logs[0], logs[1]);
        let count = |word| logs[0].iter().filter(|it| *it == word).count();
        assert_eq!(["beat", "crash", "fill"].map(count), [13, 5, 8]);
    }
}

#[test]
fn a_timer_that_the_last_piece_left_due_stays_due() {
    let mut log = Log::new();
    let mut original = Steady::new(&mut log);
    original.update(&mut log, ms(1_000_000));
    for format in Format::ALL {
        assert_eq!(format.reload::<Steady>(&original).unwrap(), original);
    }
}

#[test]
fn a_save_from_before_carry_time_keeps_its_phase() {
    let log = &mut Log::new();
    let mut loose = Loose::new(log);
    loose.update(log, ms(400));
    for format in Format::ALL {
        let mut steady: Steady = format.reload(&loose).unwrap();
        log.clear();
        steady.update(log, ms(199));
        assert_eq!(log, &[""; 0]);
        steady.update(log, ms(1));
        assert_eq!(log, &["beat"]);
    }
}
