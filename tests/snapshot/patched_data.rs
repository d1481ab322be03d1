//! Saves from before a state's data were edited, and the types that a format cannot write.

use crate::formats::{AnyFormat, Format};
use crate::patching::*;

const LIMIT: u8 = 4;

#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct Point {
    x: i8,
}

fn drawn() -> u8 {
    9
}

versions! {
    chest { state Open { let loot: Option<u32> = None; let gold: u32 = 0; enter { *gold = 7; } } }
    more {
        state Open {
            let loot: Option<u32> = Some(1);
            let gold: u32 = 0;
            let plain: (Option<u8>, Point, Vec<u8>) = (Some(LIMIT * 2), Point { x: -1 }, Vec::new());
            #[serde(default)]
            let defaulted: u8 = 5;
            let optional: Option<u8> = Some(drawn());
            after 1 frame { log(format!("{loot:?} {gold} {plain:?} {defaulted} {optional:?}")); }
        }
    }
    computed { state Open { let loot: Option<u32> = None; let gold: u32 = 0; let luck: u8 = drawn(); } }
    renamed { state Open { let prize: Option<u32> = Some(1); let gold: u32 = 0; } }
    traded { state Open { #[serde(default)] let luck: u8 = 1; #[serde(alias = "gold")] let coins: i64 = 0; after 1 frame { log(luck); log(coins); } } }
    signed { state Open { let loot: Option<u32> = None; pub let gold: i32 = 0; } }
}

#[test]
fn a_new_datum_takes_its_let_if_that_computes_nothing() {
    let saved = chest::M::new();
    let expected = "None 7 (Some(8), Point { x: -1 }, []) 0 None";
    assert_eq!(future::<more::M>(&saved), expected);
    assert_eq!(postcard::<more::M>(&saved).unwrap().play(1), expected);
    // TOML has no key for `loot`.
    assert_eq!(
        toml::from_str::<more::M>(&toml::to_string(&saved).unwrap())
            .unwrap()
            .play(1),
        expected
    );
    assert_refused(
        json::<computed::M>(&saved),
        "missing field `luck`; give it `#[serde(default)]`",
    );
    assert_refused(
        from_json::<more::M>(&old_format(r#""Open": {"data": {"gold": 1}}"#)),
        "missing field `plain`",
    );
}

#[test]
fn one_that_is_gained_beside_a_lost_one_needs_an_alias_or_a_default() {
    let saved = chest::M::new();
    assert_refused(
        json::<renamed::M>(&saved),
        "gained `prize`; if that is its new name, give it `#[serde(alias = \"loot\")]`",
    );
    assert!(toml::from_str::<renamed::M>(&toml::to_string(&saved).unwrap()).is_err());
    assert_eq!(future::<traded::M>(&saved), "0 7");
}

#[test]
fn a_format_that_knows_its_types_converts_a_primitive_and_the_others_refuse() {
    for format in AnyFormat::ALL {
        let gold = format
            .reload::<signed::M>(&chest::M::new())
            .map(|it| it.data::<signed::MOpenData>().unwrap().gold);
        match format {
            AnyFormat::Usual(Format::Postcard) => assert!(gold.is_err()),
            AnyFormat::Bincode => assert_refused(
                gold,
                "`gold` was saved as `u32`, which this format cannot turn into `i32`",
            ),
            _ => assert_eq!(gold, Ok(7), "{format:?}"),
        }
    }
}

type Metres = f32;

versions! {
    floats {
        state Open {
            let near: Metres = Metres::INFINITY;
            let odd: f64 = f64::NAN;
            let plain: f32 = 0.1;
            run { let far: f64 = f64::NEG_INFINITY; wait!(2 frames); log(format!("{near} {odd} {plain} {far}")); }
        }
    }
}

#[test]
fn floats_that_are_not_finite_are_written_as_text() {
    let saved = floats::M::after(1);
    let data = &serde_json::json!(saved)["M"]["layers"][0]["states"]["Open"]["data"];
    assert_eq!([&data["near"], &data["odd"]], ["inf", "NaN"]);
    for format in Format::ALL {
        assert_eq!(
            format.reload::<floats::M>(&saved).unwrap().play(3),
            "inf NaN 0.1 -inf"
        );
    }
}
