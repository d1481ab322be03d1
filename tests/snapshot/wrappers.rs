//! A save that is written must load: inside serde's wrappers, and where a format has a quirk.

use serde::{Deserialize, Serialize};
use statechart_runtime::state_machine;

use crate::formats::{AnyFormat, Format};
use crate::raid;

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    machine Inbox {
        update(dt: std::time::Duration);
        #[derive(Clone, PartialEq)]
        events { Ping, Coin(u8), Move(i8, i8), Say { text: String, loud: bool }, Nothing(), Blank {} }
        let name: String = "in".into();
        state Holding {
            let nick: Option<u8> = None;
            every 1s { *nick = Some(1); }
            run { let unread: Option<u8> = None; wait!(5s); *nick = unread; }
            defer _;
        }
    }
}

fn full_inbox() -> Inbox {
    use InboxEvent::*;
    let mut inbox = Inbox::new();
    inbox.update(std::time::Duration::from_millis(300));
    let say = Say {
        text: "hi".into(),
        loud: true,
    };
    for event in [Ping, Coin(1), Move(2, -3), say, Nothing(), Blank {}] {
        let _ = inbox.send(event);
    }
    inbox
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Score {
    points: u32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Flattened {
    slot: u8,
    #[serde(flatten)]
    inbox: Inbox,
    #[serde(flatten)]
    score: Score,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Field { inbox: Inbox },
    Whole(Inbox),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant)]
enum Untagged {
    Score(Score),
    Whole(Inbox),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Plain {
    Field { inbox: Inbox },
}

/// serde buffers the variant's fields on the way out too.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct FlattenedEnum {
    #[serde(flatten)]
    plain: Plain,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Wrapped {
    flattened: Flattened,
    tagged: [Tagged; 2],
    untagged: Untagged,
    flattened_enum: FlattenedEnum,
}

#[test]
fn a_machine_loads_inside_flatten_and_tagged_and_untagged_enums() {
    let inbox = full_inbox;
    let wrapped = Wrapped {
        flattened: Flattened {
            slot: 1,
            inbox: inbox(),
            score: Score { points: 7 },
        },
        tagged: [Tagged::Field { inbox: inbox() }, Tagged::Whole(inbox())],
        untagged: Untagged::Whole(inbox()),
        flattened_enum: FlattenedEnum {
            plain: Plain::Field { inbox: inbox() },
        },
    };
    for format in [
        AnyFormat::Usual(Format::Json),
        AnyFormat::Toml,
        AnyFormat::MessagePack,
        AnyFormat::MessagePackNamed,
        AnyFormat::Cbor,
    ] {
        assert_eq!(format.reload(&wrapped).as_ref(), Ok(&wrapped), "{format:?}");
    }
}

#[test]
fn every_kind_of_event_loads_in_every_format() {
    for format in AnyFormat::ALL {
        assert_eq!(format.reload(&full_inbox()), Ok(full_inbox()), "{format:?}");
    }
}

#[test]
fn what_version_2_adds_loads_in_every_format() {
    for format in AnyFormat::ALL {
        for raid in [raid::marching(), raid::swinging()] {
            assert_eq!(format.reload(&raid).as_ref(), Ok(&raid), "{format:?}");
        }
    }
}

state_machine! {
    #[snapshot]
    #[derive(Clone, PartialEq)]
    machine Asking(answers: &mut Vec<Option<u32>>) {
        state Waiting {
            run {
                let first: Option<u32> = None;
                let count: u32 = 2;
                wait!(1 frame);
                answers.push(first);
                let second: Option<u32> = None;
                wait!(1 frame);
                answers.extend([second, Some(count)]);
            }
        }
    }
}

#[test]
fn a_kept_none_comes_back_from_toml_and_no_other_local_does() {
    let mut machine = Asking::unstarted();
    let mut answers = Vec::new();
    for _ in 0..3 {
        machine.update(&mut answers);
        let loaded: Asking = toml::from_str(&toml::to_string(&machine).unwrap()).unwrap();
        assert_eq!(Format::Json.save(&loaded), Format::Json.save(&machine));
        machine = loaded;
    }
    assert_eq!(answers, [None, None, Some(2)]);
}

#[test]
fn a_missing_local_that_is_no_option_is_still_refused() {
    let mut machine = Asking::unstarted();
    machine.update(&mut Vec::new());
    let save = toml::to_string(&machine).unwrap().replace("count = 2", "");
    let error = toml::from_str::<Asking>(&save).unwrap_err().to_string();
    assert!(
        error.contains("the `run` of `Waiting` cannot be"),
        "{error}"
    );
}

/// Doubles the statements once for each `x`.
macro_rules! long_run {
    ([x $($more:tt)*] $($body:tt)*) => { long_run!([$($more)*] $($body)* $($body)*); };
    ([] $($body:tt)*) => {
        state_machine! { #[snapshot] machine Long { state Going { run { $($body)* } } } }
    };
}

long_run! {
    [x x x x x x x x x x]
    std::hint::black_box(1);
}

#[test]
fn an_outline_longer_than_cbors_buffer_loads() {
    let mut save = Vec::new();
    ciborium::into_writer(&Long::new(), &mut save).unwrap();
    assert!(save.len() > 4400, "{}", save.len());
    ciborium::from_reader::<Long, _>(&save[..]).unwrap();
}
