//! The files in `v1` were written by the first release. They are never changed, and every release
//! must open them.

use crate::adventure::{
    Adventure, AdventureEvent, Step, after, assert_same_future, covered, jumping, talking,
};
use crate::formats::Format;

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
        for (format, extension) in [
            (Format::Json, "json"),
            (Format::Ron, "ron"),
            (Format::Postcard, "postcard"),
        ] {
            let path = format!(
                "{}/tests/snapshot/v1/{name}.{extension}",
                env!("CARGO_MANIFEST_DIR")
            );
            let file = std::fs::read(&path).unwrap();
            let loaded: Adventure = format.load(&file).unwrap();
            assert_eq!(format.save(&machine), file, "{path}");
            assert_same_future(machine.clone(), loaded, &mut fastrand::Rng::with_seed(3));
        }
    }
}
