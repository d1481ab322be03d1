//! The files in `v1`, `v2` and `v3` were written by the first release of each version. They are never
//! changed, and every release must open them.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::adventure::{
    AdventureEvent, Step, after, assert_same_future, covered, jumping, talking,
};
use crate::formats::Format;
use crate::raid;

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

/// What the files of that name open as. Those of today's version must be what `machine` is saved as.
fn open<M: Serialize + DeserializeOwned>(
    version: &str,
    name: &str,
    machine: &M,
) -> [(Format, M); 3] {
    FILES.map(|(format, extension)| {
        let path = path(version, name, extension);
        let file = std::fs::read(&path).unwrap();
        assert!(version != "v3" || format.save(machine) == file, "{path}");
        (format, format.load(&file).unwrap())
    })
}

#[test]
fn versions_1_and_3_open_and_the_latter_is_what_is_written() {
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
        for (format, loaded) in ["v1", "v3"]
            .into_iter()
            .flat_map(|version| open(version, name, &machine))
        {
            assert!(
                machine.is_finished() || loaded == machine,
                "{name} {format:?}"
            );
            assert_same_future(machine.clone(), loaded, &mut fastrand::Rng::with_seed(3));
        }
    }
}

#[test]
fn inner_machines_and_named_sequences_open() {
    for (version, name, raid) in [
        ("v2", "swinging", raid::swinging()),
        ("v3", "swinging", raid::swinging()),
        ("v3", "marching", raid::marching()),
    ] {
        for (_, loaded) in open(version, name, &raid) {
            assert_eq!(raid::future(loaded), raid::future(raid.clone()));
        }
    }
}

/// It is in a named sequence, with two deferred events, and both its timer and its wait are 150 ms overdue.
#[test]
fn version_2_with_overdue_time_opens_and_keeps_its_lateness() {
    for (format, extension) in FILES {
        let file = std::fs::read(path("v2", "marching", extension)).unwrap();
        let loaded: raid::Raid = format.load(&file).unwrap();
        for mut raid in [format.reload(&loaded).unwrap(), loaded] {
            let mut log = raid::Log::new();
            let mut update = |time| {
                raid.update(&mut log, test_support::ms(time));
                std::mem::take(&mut log).join(", ")
            };
            assert_eq!(
                [49, 1, 99, 1, 100, 199, 1].map(&mut update),
                [
                    "drum, step 1",
                    "step 2",
                    "",
                    "drum",
                    "step 3",
                    "",
                    "drum, took 4, ho"
                ]
            );
        }
    }
}
