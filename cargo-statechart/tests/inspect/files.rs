//! Traces that are whole, saved another way, cut off, damaged or none at all.

use std::fs;

use serde_json::{Value, json};

use crate::{DOOR, Export, assert_private, folder_with, inspect};

fn step(kind: &str, more: &str) -> String {
    format!("{{\"step\":\"{kind}\",\"time\":60,\"instance\":1,\"frame\":3,\"call\":6{more}}}\n")
}

/// The release 391d2f3 wrote it.
#[test]
fn the_frozen_trace_of_format_1_opens_whole() {
    let trace = include_str!("format-1/kitchen.jsonl");
    let export = Export::of_trace(trace);
    assert_eq!(
        export.stderr,
        "171 steps of 5 instances written to page.html\n"
    );
    let charts = export.news("charts");
    let names = Vec::from_iter(charts.iter().map(|chart| &chart["name"]));
    assert_eq!(names, ["Oven", "Whisk", "Timer"]);
    assert!(charts.iter().all(|chart| chart["svg"]["Ok"].is_string()));

    let contents = export.news("contents");
    let texts = export.news("texts");
    let lines = trace
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let steps = Vec::from_iter(lines.filter(|line| line["step"].is_string()));
    let rows = export.rows();
    assert_eq!(rows.len(), steps.len());
    for (step, (time, content, text)) in steps.iter().zip(rows) {
        let content = &contents[content];
        assert_eq!(
            (&step["step"], &step["time"]),
            (&content["kind"], &time.into())
        );
        for key in ["state", "rule", "edge"] {
            assert!(
                step[key].is_null() || step[key] == content["subject"],
                "{step}"
            );
        }
        for key in ["event", "error", "fault", "name"] {
            assert!(step[key].is_null() || step[key] == texts[text], "{step}");
        }
    }
}

#[test]
fn a_trace_saved_another_way_gives_the_same_page() {
    let clean = Export::of_trace(DOOR);
    assert_eq!(clean.stderr, "6 steps of 1 instance written to page.html\n");
    let utf16 = format!("\u{feff}{DOOR}");
    let sorted_keys = |line| format!("{}\n", serde_json::from_str::<Value>(line).unwrap());
    let variants: [Vec<u8>; 7] = [
        format!("\u{feff}{DOOR}").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        DOOR.replace('\n', "\r\n").into(),
        DOOR.replace('\n', "\n\n").into(),
        DOOR.trim_end().into(),
        DOOR.lines().map(sorted_keys).collect::<String>().into(),
        format!("{DOOR}{}{{\"later\":1}}\n", step("later", r#","more":[]"#)).into(),
    ];
    for (index, variant) in variants.iter().enumerate() {
        let export = Export::of_trace(variant);
        assert_eq!(export.stderr, clean.stderr, "{index}");
        assert!(export.page == clean.page, "{index}");
    }
}

#[test]
fn a_trace_cut_off_anywhere_in_a_line_opens_up_to_there() {
    let last_line = DOOR.trim_end().rfind('\n').unwrap() + 1;
    let mut cuts: Vec<Vec<u8>> = (last_line + 1..DOOR.len() - 1)
        .map(|end| DOOR.as_bytes()[..end].to_vec())
        .collect();
    for breaks in ["\n", "\n\n", "\r\n \r\n\r\n"] {
        cuts.push(format!("{}{breaks}", &DOOR[..last_line + 12]).into());
    }
    for cut in cuts {
        let export = Export::of_trace(cut);
        let notice = "run.jsonl, line 8: the trace is cut off. The page shows the run up to there";
        assert_eq!(export.news("notices"), [notice]);
        assert_eq!(
            export.stderr,
            format!("warning: {notice}\n5 steps of 1 instance written to page.html\n")
        );
    }
}

#[test]
fn a_file_that_is_no_trace_is_called_that() {
    let steps_alone = DOOR.split_once('\n').unwrap().1;
    let one_long_line = vec![0; 1 << 20];
    let files: [&[u8]; 6] = [
        b"",
        b"hello\n",
        b"[1]\n",
        b"\x89PNG\r\n\x1a\n",
        steps_alone.as_bytes(),
        &one_long_line,
    ];
    for file in files {
        Export::of_trace(file).assert_refused("run.jsonl is not a trace");
    }
    let folder = folder_with(&[("notes.txt", "")]);
    Export::new(folder.path(), &["."]).assert_refused(". holds no .jsonl file");
    Export::new(folder.path(), &["gone.jsonl"]).assert_refused("cannot read gone.jsonl");
}

#[test]
fn a_later_version_is_called_that() {
    Export::of_trace("{\"statechart_trace\":2,\"program\":{}}\n").assert_refused(
        "run.jsonl is a trace of version 2, and this cargo-statechart reads up to version 1",
    );
}

#[test]
fn damage_is_reported_with_its_line() {
    for (from, to, message) in [
        (
            r#"trace":1"#,
            r#"trace":1.5"#,
            "line 1: invalid type: floating point",
        ),
        (
            r#""time":40"#,
            r#""time":4x"#,
            "line 5: expected `,` or `}` at column 25",
        ),
        (
            r#""call":1,"state":1"#,
            r#""call":1,"state":3"#,
            "line 4: the chart has no state 3",
        ),
        (
            r#""rule":0,"answer""#,
            r#""answer""#,
            "line 6: missing field `rule`",
        ),
        (
            r#"15,"instance":1"#,
            r#"15,"instance":2"#,
            "line 4: instance 2 has not appeared",
        ),
        (
            r#""chart":0,"layers""#,
            r#""chart":1,"layers""#,
            "line 3: chart 1 has not been described",
        ),
        ("[[]]", "[[7]]", "line 3: the chart has no state 7"),
        (
            r#""targets":[2]"#,
            r#""targets":[3]"#,
            "line 2: nothing can lead to node 3",
        ),
        (
            r#""parent":0,"line":5"#,
            r#""parent":2,"line":5"#,
            "line 2: state 2 has no parent",
        ),
    ] {
        Export::of_trace(DOOR.replace(from, to)).assert_refused(message);
    }
    let spaced = DOOR.replace('\n', "\n\n").replace(":40", ":4x");
    Export::of_trace(spaced).assert_refused("line 9: expected");
    Export::of_trace(DOOR.repeat(2)).assert_refused("line 9: another trace begins here");
}

#[test]
fn the_traces_of_a_folder_share_their_charts() {
    let folder = folder_with(&[("a.jsonl", DOOR), ("b.jsonl", DOOR), ("notes.txt", "")]);
    let export = Export::new(folder.path(), &["."]);
    assert_eq!(
        export.stderr,
        "12 steps of 2 instances written to page.html\n"
    );
    assert_eq!(export.news("charts").len(), 1);
}

#[test]
fn files_that_are_no_traces_are_left_out_of_a_folder() {
    let folder = folder_with(&[
        ("a.jsonl", ""),
        ("b.jsonl", DOOR),
        ("c.jsonl", "{}\n"),
        ("d.jsonl/e", ""),
        ("f.jsonl", &DOOR[..30]),
    ]);
    let export = Export::new(folder.path(), &["."]);
    let warning = |name| format!("warning: ./{name}.jsonl is not a trace, and is left out\n");
    let warnings = ["a", "c", "d", "f"].map(warning).concat();
    assert_eq!(
        export.stderr,
        warnings + "6 steps of 1 instance written to page.html\n"
    );
}

#[test]
fn a_page_that_replaces_another_file_is_private() {
    let folder = folder_with(&[("a.jsonl", DOOR), ("page.html", "")]);
    assert_eq!(Export::new(folder.path(), &["a.jsonl"]).code, Some(0));
    crate::assert_private(&folder.path().join("page.html"));
}

#[test]
fn an_instance_that_appears_again_is_the_same() {
    let again = step("appear", r#","chart":0,"layers":[[2]]"#);
    let export = Export::of_trace(DOOR.to_owned() + &again);
    assert_eq!(export.news("instances").len(), 1);
    assert_eq!(export.news("configurations").pop().unwrap(), json!([[2]]));
}

#[test]
fn the_stack_is_replayed() {
    let state = |kind, state| step(kind, &format!(r#","state":{state}"#));
    let steps = [
        step("push", ""),
        state("enter", 2),
        step("push", ""),
        state("enter", 1),
        state("exit", 1),
        step("pop", ""),
        state("exit", 1),
        step("clear", ""),
        step("finish", r#","states":[]"#),
        step("push", ""),
    ];
    let export = Export::of_trace(DOOR.to_owned() + &steps.concat());
    // Each is listed only the first time.
    let expected = json!([
        [[]],
        [[1]],
        [[1], []],
        [[1], [2]],
        [[1], [2], []],
        [[1], [2], [1]],
        [[], [2]],
        [[2]],
        [[], []]
    ]);
    assert_eq!(Value::from(export.news("configurations")), expected);
}

#[test]
fn no_trace_is_overwritten_by_a_page() {
    let folder = folder_with(&[("run.jsonl", DOOR), ("run.log", DOOR)]);
    fs::hard_link(
        folder.path().join("run.log"),
        folder.path().join("link.html"),
    )
    .unwrap();
    for arguments in [
        "--html run.jsonl",
        "run.log --html run.log",
        "run.log --html link.html",
        "run.jsonl --html ./run.log",
    ] {
        let output = inspect(folder.path())
            .args(arguments.split(' '))
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("would overwrite"));
        for name in ["run.jsonl", "run.log"] {
            assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), DOOR);
        }
    }
}

#[test]
fn a_page_is_written_privately_into_a_new_folder() {
    let folder = folder_with(&[("run.jsonl", DOOR)]);
    let output = inspect(folder.path())
        .args(["run.jsonl", "--html", "new/er/page.html"])
        .output();
    assert!(output.unwrap().status.success());
    assert_private(&folder.path().join("new/er/page.html"));
}
