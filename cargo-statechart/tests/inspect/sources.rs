//! A page quotes a source line only if it is the one that the program was built from.

use serde_json::{Value, json};
use statechart_compiler::outline::{Digests, Place};

use crate::{DOOR, Export, folder_with};

const SOURCE: &str = "machine Door {
    state Closed {
        on Push if !locked => Open;
    }
    state Open;
}";

fn quotes(export: &Export) -> Vec<Value> {
    let quotes = |chart: &Value| json!([chart["quotes"]["states"], chart["quotes"]["rules"]]);
    export.news("charts").iter().map(quotes).collect()
}

fn quotes_from(source: &str) -> Value {
    let folder = folder_with(&[("door.rs", source), ("traces/door.jsonl", DOOR)]);
    quotes(&Export::new(&folder.path().join("traces"), &["."])).remove(0)
}

#[test]
fn the_lines_of_states_and_rules_are_quoted_however_the_file_was_saved() {
    let expected = json!([
        ["machine Door {", "state Closed {", "state Open;"],
        ["on Push if !locked => Open;"]
    ]);
    assert_eq!(quotes_from(SOURCE), expected);
    assert_eq!(
        quotes_from(&format!("\u{feff}{}", SOURCE.replace('\n', "\r\n"))),
        expected
    );
}

#[test]
fn a_line_that_says_something_else_is_not_quoted() {
    for (from, to) in [
        ("!locked", "locked"),
        ("!locked", "!locked && awake"),
        ("=> Open", "=> Closed"),
        ("on Push", "// on Push"),
    ] {
        let quotes = quotes_from(&SOURCE.replace(from, to));
        assert_eq!(
            (&quotes[0][1], &quotes[1]),
            (&json!("state Closed {"), &json!([null])),
            "{to}"
        );
    }
    assert_eq!(
        quotes_from(&SOURCE.replace("Door", "Gate")),
        json!([[], []])
    );
    assert_eq!(quotes_from("one\ntwo\nthree\nfour\nfive"), json!([[], []]));
}

#[test]
fn a_line_that_was_edited_anywhere_is_not_quoted() {
    let first = Place {
        file: None,
        line: 1,
    };
    let source = json!([Digests::new(SOURCE, first, 6)]);
    let trace = DOOR.replace(r#""edges":"#, &format!(r#""source":{source},"edges":"#));
    let quotes_from = |source: String| {
        let folder = folder_with(&[("door.rs", &source), ("door.jsonl", &trace)]);
        quotes(&Export::new(folder.path(), &["door.jsonl"])).remove(0)
    };
    let edited = SOURCE
        .replace("=> Open;", "=> Open { ring(); }")
        .replace("state Open;", "state Open { enter {} }");
    assert_eq!(
        quotes_from(edited),
        json!([["machine Door {", "state Closed {", null], [null]])
    );
    let saved_elsewhere = format!("\u{feff}{}", SOURCE.replace('\n', " \r\n\t"));
    assert!(!quotes_from(saved_elsewhere).to_string().contains("null"));
}

#[test]
fn only_rust_files_are_read() {
    let folder = folder_with(&[
        ("door.txt", SOURCE),
        ("door.jsonl", &DOOR.replace("door.rs", "door.txt")),
    ]);
    assert_eq!(
        quotes(&Export::new(folder.path(), &["."])),
        [json!([[], []])]
    );
}

#[test]
fn programs_with_one_file_name_each_have_their_own_lines() {
    let folder = folder_with(&[
        ("a/door.rs", SOURCE),
        ("b/door.rs", &SOURCE.replace("=> Open;", "=> Open; // b")),
    ]);
    for name in ["a", "b"] {
        let directory = json!(folder.path().join(name)).to_string();
        let trace = DOOR.replace(r#""/nowhere""#, &directory);
        std::fs::write(folder.path().join(format!("{name}.jsonl")), trace).unwrap();
    }
    let rules = quotes(&Export::new(folder.path(), &["."]));
    let rules = Vec::from_iter(rules.iter().map(|quotes| &quotes[1][0]));
    assert_eq!(
        rules,
        [
            "on Push if !locked => Open;",
            "on Push if !locked => Open; // b"
        ]
    );
}

#[test]
fn all_of_the_frozen_trace_is_found_in_its_source() {
    let folder = folder_with(&[
        (
            "examples/kitchen.rs",
            include_str!("format-1/examples/kitchen.rs"),
        ),
        ("run.jsonl", include_str!("format-1/kitchen.jsonl")),
    ]);
    let export = Export::new(folder.path(), &["run.jsonl"]);
    let all = Value::from(quotes(&export)).to_string();
    assert!(
        all.contains(r"when *heat > 100\n    && *heat < 900\n    => Idle;")
            && !all.contains("null")
    );
    assert!(
        export.news("charts")[0]["quotes"]["edges"]
            .to_string()
            .contains("goto!(Idle)")
    );
    assert_eq!(export.news("waits")[1]["source"], "wait!(until *heat > 2);");
}
