//! Each kind of bad save, and the cause that its error names.

use serde_json::{Value, json};

use crate::adventure::{Adventure, covered, jumping, talking};

/// Sets the value at `pointer`, or with `null` removes it.
#[track_caller]
fn refused(machine: Adventure, pointer: &str, value: Value, cause: &str) {
    let mut save = serde_json::to_value(machine).unwrap();
    let pointer = if pointer == "/version" {
        pointer.into()
    } else {
        format!("/Adventure{pointer}")
    };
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
        "/layers/0/states/Level/data",
        json!({}),
        "no data for `Level`: missing field `number`",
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

    refused(jumping(), &at("Level"), Value::Null, "from before `Level`");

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
    let save = json!(jumping());
    let timers = save["Adventure"]["layers"][0]["states"]["Level"]["timers"]
        .as_object()
        .unwrap();
    let timer = |name: &str, inside: &str| {
        let key = timers.keys().find(|key| key.starts_with(name)).unwrap();
        format!("/layers/0/states/Level/timers/{key}{inside}")
    };
    refused(
        jumping(),
        &timer("after (..) frames", ""),
        Value::Null,
        "lacks the amount of `after (..) frames` in `Level`",
    );
    refused(
        jumping(),
        &timer("after 1.5s", "/status"),
        json!("due"),
        "the timer `after 1.5s",
    );
    refused(
        jumping(),
        &timer("every 0.25s", "/left"),
        json!([9, 0]),
        "the timer `every 0.25s` of `Level`",
    );
    let run = |inside| format!("/layers/0/states/Dialogue/run/{inside}");
    refused(
        talking(),
        &run("2/0/at"),
        json!(99),
        "the `run` of `Dialogue` cannot be",
    );
    refused(
        talking(),
        &run("3/said"),
        Value::Null,
        "the `run` of `Dialogue` cannot be",
    );
    refused(talking(), &run("2/0/at"), Value::Null, "`at` is missing");
}

/// Formats 1 and 2 have a reader of their own for data, timers and `run`s.
#[test]
fn format_1() {
    for (old, new, cause) in [
        (
            r#""root":{"data":{"coins":0}"#,
            r#""root":{"data":{}"#,
            "missing field `coins`",
        ),
        (
            r#""data":{"number":3,"bonus":null},"#,
            "",
            "no data for `Level`",
        ),
        (
            r#""amount":3"#,
            r#""amount":30"#,
            "the timer `after (..) frames` of `Level`",
        ),
        (
            "let said;",
            "let told;",
            "the `run` of `Dialogue` has changed its shape",
        ),
        (
            r#""wait":2"#,
            r#""wait":99"#,
            "the `run` of `Dialogue` cannot be",
        ),
        (r#""said":2,"#, "", "the `run` of `Dialogue` cannot be"),
        (r#""wait":2,"#, "", "`wait` is missing"),
        (
            r#""version":1"#,
            r#""version":3"#,
            "does not hold the machine `Adventure`",
        ),
    ] {
        let save = include_str!("v1/talking.json").replace(old, new);
        let error = serde_json::from_str::<Adventure>(&save)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}
