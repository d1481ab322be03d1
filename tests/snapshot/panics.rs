//! What a panic has left undone is in a save, and the loaded machine takes it up.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::json;
use statechart_runtime::state_machine;

use crate::formats::Format;

state_machine! {
    #[snapshot]
    machine Sorter(log: &mut Vec<u8>) {
        events: u8;
        state Closed { on 0 => Open; defer _; }
        state Open {
            defer 1;
            on 2 { panic!("jammed"); }
            on parcel { log.push(parcel); }
        }
    }
}

#[test]
fn events_that_were_still_to_be_offered() {
    let log = &mut Vec::new();
    let mut sorter = Sorter::new(log);
    for parcel in [1, 3, 2, 4, 5] {
        let _ = sorter.send(log, parcel);
    }
    assert!(catch_unwind(AssertUnwindSafe(|| sorter.send(log, 0))).is_err());
    assert_eq!(json!(sorter)["Sorter"]["offers"], json!([1, 3]));
    for format in Format::ALL {
        let mut loaded: Sorter = format.reload(&sorter).unwrap();
        log.clear();
        let _ = loaded.send(log, 6);
        assert_eq!(log, &[4, 5, 6]);
        assert_eq!(json!(loaded)["Sorter"]["layers"][0]["deferred"], json!([1]));
    }
}

state_machine! {
    #[snapshot]
    machine Job {
        events { Finish, Jam }
        on Jam { panic!("jammed"); }
        state Working {
            state Busy { on Finish => Ended { raise!(Jam); } }
            final Ended;
            done => Resting;
        }
        state Resting;
    }
}

#[test]
fn a_done_that_was_still_to_be_tried() {
    let mut job = Job::new();
    assert!(catch_unwind(AssertUnwindSafe(|| job.send(JobEvent::Finish))).is_err());
    assert_eq!(json!(job)["Job"]["done_next"], json!(["Working"]));
    for format in Format::ALL {
        let mut loaded: Job = format.reload(&job).unwrap();
        loaded.update();
        assert_eq!(loaded.state(), JobState::Resting);
    }
    let mut save = json!(job);
    save["Job"]["layers"][0]["states"] = json!({ "Resting": {} });
    let error = serde_json::from_value::<Job>(save).unwrap_err().to_string();
    assert!(error.contains("a `done` waits for `Working`"), "{error}");
}
