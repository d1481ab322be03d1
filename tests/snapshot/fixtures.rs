//! The files in `v1` and `v2` were written by the first release of each version. They are never
//! changed, and every release must open them.

use crate::adventure::{
    Adventure, AdventureEvent, Step, after, assert_same_future, covered, jumping, talking,
};
use crate::formats::Format;
use crate::raid::{self, Raid};

const FILES: [(Format, &str); 3] = [
    (Format::Json, "json"),
    (Format::Ron, "ron"),
    (Format::Postcard, "postcard"),
];

fn path(version: &str, name: &str, extension: &str) -> String {
    format!(
        "{}/tests/snapshot/{version}/{name}.{extension}",
        env!("CARGO_MANIFEST_DIR")
    )
}

#[test]
fn version_1_opens_and_is_what_is_written() {
    let start = Step::Send(AdventureEvent::Start);
    let machines = [
        ("unstarted", after(&[])),
        ("covered", covered()),
        ("talking", talking()),
        ("jumping", jumping()),
        (
            "finished",
            after(&[start.clone(), Step::Send(AdventureEvent::Die)]),
        ),
        ("stopped", after(&[start, Step::Stop])),
    ];
    for (name, machine) in machines {
        for (format, extension) in FILES {
            let path = path("v1", name, extension);
            let file = std::fs::read(&path).unwrap();
            let loaded: Adventure = format.load(&file).unwrap();
            assert_eq!(format.save(&machine), file, "{path}");
            assert_same_future(machine.clone(), loaded, &mut fastrand::Rng::with_seed(3));
        }
    }
}

#[test]
fn version_2_opens_and_is_what_is_written() {
    for (format, extension) in FILES {
        let path = path("v2", "swinging", extension);
        let file = std::fs::read(&path).unwrap();
        let loaded: Raid = format.load(&file).unwrap();
        assert_eq!(format.save(&raid::swinging()), file, "{path}");
        assert_eq!(raid::future(loaded), raid::future(raid::swinging()));
    }
}

/// It is in a named sequence, with two deferred events, and both its timer and its wait are 150 ms overdue.
#[test]
fn version_2_with_overdue_time_opens_and_goes_on() {
    for (format, extension) in FILES {
        let file = std::fs::read(path("v2", "marching", extension)).unwrap();
        assert_eq!(
            raid::future(format.load(&file).unwrap()),
            "drum, step 1, drum, step 2, step 3, drum, took 4, ho, drum, drum, swing 9, parry 1, \
             drum, step 0, step 1, drum, step 2, drum, step 3"
        );
    }
}
