//! The ways in which users bring their own serde.

use serde::{Deserialize, Serialize};
use serde_json::json;
use statechart_runtime::state_machine;

use crate::formats::Format;

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(number: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&number.to_string())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(Error::custom)
    }
}

macro_rules! counter {
    ($name:ident, $ty:ty, $old:literal) => {
        state_machine! {
            #[snapshot]
            #[derive(Clone, Copy, PartialEq)]
            #[states(derive(Serialize, Deserialize))]
            machine $name() {
                #[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
                #[serde(rename_all = "lowercase")]
                events { Bump, Wake }
                #[serde(with = "as_text")]
                let count: $ty = 5;
                #[serde(skip_serializing_if = "Option::is_none")]
                let woken_from: Option<CounterState> = None;
                #[serde(alias = $old)]
                state Asleep { defer Bump; on Wake => Awake; }
                state Awake { enter { *woken_from = previous!(); } on Bump { *count += 1; } }
            }
        }
    };
}

#[test]
fn attributes_and_derives_work_inside_a_function_and_a_macro() {
    counter!(Counter, u8, "Dozing");
    let mut counter = Counter::new();
    let _ = counter.send(CounterEvent::Bump);
    let mut save = serde_json::to_value(counter).unwrap();
    assert_eq!(
        save["Counter"]["root"]["data"],
        json!({"count": "5", "woken_from": null})
    );
    assert_eq!(save["Counter"]["layers"][0]["deferred"], json!(["bump"]));
    for format in Format::ALL {
        assert_eq!(format.reload::<Counter>(&counter).unwrap(), counter);
    }

    save["Counter"]["root"]["data"]["woken_from"] = json!("Dozing");
    let loaded: Counter = serde_json::from_value(save).unwrap();
    assert_eq!(
        loaded.data::<CounterData>().unwrap().woken_from,
        Some(CounterState::Asleep)
    );
}

state_machine! {
    #[snapshot]
    machine Reader<'text>() {
        new(text: &'text str);
        stack 2;
        initial Reading(text);
        state Reading(rest: &'text str) { when rest.is_empty() => push Idle; when rest.len() > 9 => pop; }
        state Idle { when true => Menu; }
        state Menu { when true => back; }
    }
}

#[test]
fn data_borrows_from_the_save_and_a_declared_stack_may_fault() {
    let save = Format::Postcard.save(&Reader::new("word"));
    let loaded: Reader<'_> = postcard::from_bytes(&save).unwrap();
    assert_eq!(loaded.data::<ReaderReadingData<'_>>().unwrap().rest, "word");
}

#[test]
fn back_must_be_remembered_if_the_initial_state_needs_arguments() {
    let save = r#"{"version": 1, "status": "running", "layers": [{"states": {"Menu": {}}}]}"#;
    let error = serde_json::from_str::<Reader<'_>>(save)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("does not say where `back` leads from `Menu`"),
        "{error}"
    );
}

macro_rules! optional {
    ($condition:meta) => {
        state_machine! {
            /// Saved only in some builds.
            #[cfg_attr($condition, snapshot, states(derive(Serialize)))]
            machine Lamp() {
                #[cfg_attr($condition, serde(default))]
                let hours: u32 = 7;
                #[cfg_attr($condition, serde(alias = "Dark"))]
                state Off;
            }
        }
    };
}

#[test]
fn a_snapshot_under_a_condition_that_holds_is_made() {
    optional!(test);
    let save = json!({"version": 1, "status": "running", "layers": [{"states": {"Dark": {}}}]});
    let lamp: Lamp = serde_json::from_value(save).unwrap();
    assert_eq!(lamp.data::<LampData>().unwrap().hours, 0);
    assert_eq!(json!(lamp.state()), json!("Off"));
}

#[test]
fn a_snapshot_under_a_condition_that_fails_is_left_out() {
    optional!(not(test));
    // It would conflict with a generated one.
    impl Serialize for Lamp {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_u32(self.data::<LampData>().unwrap().hours)
        }
    }
    assert_eq!(json!(Lamp::new()), json!(7));
}

#[test]
fn conditions_nest() {
    state_machine! {
        #[cfg_attr(test, cfg_attr(not(false), snapshot))]
        #[cfg_attr(false, states(derive(Unknown)))]
        machine Lamp() { state Off; }
    }
    assert_eq!(json!(Lamp::new())["Lamp"]["status"], "running");
}
