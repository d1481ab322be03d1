//! Each kind of bad save, and the cause that its error names.

use serde_json::{Value, json};

use crate::adventure::{Adventure, covered, jumping, talking};

/// Sets the value at `pointer`, or with `null` removes it.
#[track_caller]
fn refused(machine: Adventure, pointer: &str, value: Value, cause: &str) {
    let mut save = serde_json::to_value(machine).unwrap();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let entries = save.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    match value {
        Value::Null => drop(entries.remove(key).unwrap()),
        value => drop(entries.insert(key.into(), value)),
    }
    let error = serde_json::from_value::<Adventure>(save)
        .unwrap_err()
        .to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn versions_and_statuses() {
    refused(jumping(), "/version", json!(9), "unknown save version 9");
    refused(
        jumping(),
        "/offers",
        json!([0, 30]),
        "`offers` must be a range",
    );
    refused(jumping(), "/version", Value::Null, "`version` is missing");
    refused(jumping(), "/layer", json!([]), "unknown key `layer`");
    refused(
        jumping(),
        "/status",
        json!("asleep"),
        "unknown status `asleep`",
    );
    for status in ["unstarted", "finished", "stopped"] {
        refused(
            jumping(),
            "/status",
            json!(status),
            &format!("{status} machine has"),
        );
    }
    refused(
        jumping(),
        "/layers",
        json!([]),
        "a running machine has layers",
    );
    refused(
        jumping(),
        "/root",
        Value::Null,
        "no data for `Adventure`: missing field `coins`",
    );
}

#[test]
fn sets_of_states() {
    let at = |state| format!("/layers/0/states/{state}");
    refused(
        jumping(),
        &at("Flying"),
        json!({}),
        "unknown state `Flying`",
    );
    refused(
        jumping(),
        &at("Title"),
        json!({}),
        "and `Title` cannot be active together",
    );
    refused(
        jumping(),
        &at("Spent"),
        json!({}),
        "`Ready` and `Spent` cannot be active together",
    );
    refused(
        jumping(),
        &at("Ready"),
        Value::Null,
        "`Weapon` is active, but none of its children is",
    );
    refused(jumping(), &at("Level"), Value::Null, "no data for `Level`");
    refused(
        jumping(),
        "/layers/0/states",
        json!({"Rising": {}}),
        "its region `Weapon` is not",
    );
    refused(jumping(), "/layers/0/states", json!({}), "a layer has none");
    let twice = r#"{"version": 1, "status": "running", "layers": [{"states": {"Title": {}, "Title": {}}}]}"#;
    let error = serde_json::from_str::<Adventure>(twice)
        .unwrap_err()
        .to_string();
    assert!(error.contains("`Title` is given twice"), "{error}");
}

#[test]
fn stacks_and_queues() {
    let layers = |names: &[&str]| {
        names
            .iter()
            .map(|&it| json!({"states": {it: {}}}))
            .collect()
    };
    refused(
        jumping(),
        "/layers",
        layers(&["Title", "Settings", "Settings", "Settings"]),
        "too deep: this machine's limit is 3",
    );
    refused(
        jumping(),
        "/layers",
        layers(&["Title", "Title"]),
        "`Title` can lead to a `push` that would not fit",
    );
    refused(
        jumping(),
        "/layers",
        layers(&["Settings"]),
        "`Settings` can lead to a `pop`",
    );
    refused(
        covered(),
        "/layers/2/deferred",
        json!(["Fire", "Fire"]),
        "too many deferred events",
    );
    refused(
        covered(),
        "/layers/0/done",
        json!(["Air"]),
        "a `done` waits for `Air`",
    );
    refused(
        jumping(),
        "/layers/0/done",
        json!(["Air"]),
        "a `done` waits for `Air`",
    );
}

#[test]
fn memories() {
    refused(
        covered(),
        "/history/Resume",
        json!(["Title"]),
        "`Resume` cannot restore `Title`",
    );
    refused(
        covered(),
        "/history/Resume",
        json!(["Idle", "Ready"]),
        "cannot be active together",
    );
    refused(
        talking(),
        "/layers/0/states/Dialogue/back",
        json!("Level"),
        "`back` cannot lead from `Dialogue` to `Level`",
    );
}

#[test]
fn timers_and_runs() {
    let timer = |name| format!("/layers/0/states/Level/timers/{name}");
    refused(
        jumping(),
        &timer("after (..) frames"),
        Value::Null,
        "lacks the amount of `after (..) frames` in `Level`",
    );
    refused(
        jumping(),
        &timer("after 1.5s"),
        json!({"status": "fired"}),
        "the timer `after 1.5s` of `Level`",
    );
    refused(
        jumping(),
        &timer("every 0.25s/left/secs"),
        json!(9),
        "the timer `every 0.25s` of `Level`",
    );
    let run = |key| format!("/layers/0/states/Dialogue/run/{key}");
    refused(
        talking(),
        &run("shape"),
        json!("time;"),
        "the `run` of `Dialogue` has changed its shape",
    );
    refused(
        talking(),
        &run("values/wait"),
        json!(99),
        "the `run` of `Dialogue` cannot be",
    );
    refused(
        talking(),
        &run("values/said"),
        Value::Null,
        "the `run` of `Dialogue` cannot be",
    );
    refused(
        talking(),
        &run("values/wait"),
        Value::Null,
        "`wait` is missing",
    );
    refused(jumping(), "/root/run", json!({}), "no longer has one");
}
