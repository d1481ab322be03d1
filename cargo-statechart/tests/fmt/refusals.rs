//! What cannot be formatted is left alone, and the rest is formatted.

use crate::support::{Folder, MESSY, TIDY, run};

/// The warning about `bad`, which stands between two machines, from line 2 or once formatted 6.
#[track_caller]
fn warning(bad: &str) -> String {
    let folder = Folder::with(&[("a.rs", &format!("{MESSY}{bad}\n{MESSY}"))]);
    let run = folder.fmt(&["a.rs"]);
    assert!(run.succeeded);
    assert_eq!(folder.read("a.rs"), format!("{TIDY}{bad}\n{TIDY}"));
    assert_eq!(folder.fmt(&["a.rs"]).stderr, run.stderr);
    run.stderr
}

#[test]
fn a_mistake_in_a_machine() {
    assert_eq!(
        warning("state_machine! { machine M {\nstate A { on Go -> A; } } }"),
        "warning: a.rs:7: this `state_machine!` is left as it is: a transition is written with `=>`\n"
    );
}

#[test]
fn a_mistake_in_its_rust() {
    let text = warning("state_machine! { machine M {\nenter {\na();\nlet b = ;\n} } }");
    assert!(
        text.starts_with(
            "warning: a.rs:9: this `state_machine!` is left as it is: expected expression"
        ),
        "{text}"
    );
    let text = warning(
        "state_machine! { machine M {\nwhen a +* => A; } }\nsequence! { fn f() |a: &mut A| {\n1 1 } }",
    );
    let lines: Vec<_> = text
        .lines()
        .map(|line| line.split(':').nth(2).unwrap())
        .collect();
    assert_eq!(lines, ["7", "9"]);
}

#[test]
fn a_mistake_in_a_named_sequence() {
    let text = warning("sequence! {\nfn walk()  { wait!(1s); } }");
    assert!(
        text.starts_with("warning: a.rs:7: this `sequence!` is left as it is: a named sequence is"),
        "{text}"
    );
}

#[test]
fn a_fragment_that_cannot_be_placed() {
    for body in ["$(state  $name;)*", "$rules", "enter { $(go($name);)* }"] {
        let text = warning(&format!(
            "macro_rules! m {{ () => {{ state_machine! {{ machine M {{\n{body}\n}} }} }} }}"
        ));
        assert!(
            text.starts_with(
                "warning: a.rs:7: this `state_machine!` is left as it is: a `$fragment`"
            ),
            "{text}"
        );
    }
}

#[test]
fn a_check_gives_the_line_in_the_unchanged_file() {
    let folder = Folder::with(&[("a.rs", &format!("{MESSY}state_machine! {{}}"))]);
    assert!(
        folder
            .fmt(&["--check", "a.rs"])
            .stderr
            .starts_with("warning: a.rs:2: ")
    );
}

#[test]
fn a_file_that_cannot_be_read_fails_alone() {
    let folder = Folder::with(&[
        ("open.rs", "\nfn f() {"),
        ("good.rs", MESSY),
        ("folder/a.rs", ""),
    ]);
    std::fs::write(folder.path("latin.rs"), b"// \xe9").unwrap();
    let run = folder.fmt(&["open.rs", "missing.rs", "latin.rs", "folder", "good.rs"]);
    assert!(!run.succeeded);
    let starts = [
        "error: open.rs:2: a bracket",
        "error: cannot read missing.rs",
        "error: cannot read latin.rs",
        "error: folder is a folder",
    ];
    assert_eq!(run.stderr.lines().count(), starts.len(), "{}", run.stderr);
    for (line, start) in run.stderr.lines().zip(starts) {
        assert!(line.starts_with(start), "{line}");
    }
    assert_eq!(folder.read("good.rs"), TIDY);
}

#[test]
fn an_editor_gets_no_text_if_rustfmt_refuses_the_file() {
    let run = Folder::with(&[]).pipe(&["--rustfmt"], &format!("fn f() {{ 1 1 }}\n{MESSY}"));
    assert!(!run.succeeded);
    assert_eq!(run.stdout, "");
    assert!(run.stderr.contains("<stdin>:1"), "{}", run.stderr);
}

#[test]
fn trouble_with_rustfmt_is_named() {
    let folder = Folder::with(&[("a.rs", MESSY), ("rustfmt.toml", "max_width = \"wide\"")]);
    let bad_settings = folder.fmt(&["a.rs"]);
    assert!(!bad_settings.succeeded);
    assert!(
        bad_settings.stderr.contains("max_width"),
        "{}",
        bad_settings.stderr
    );
    let missing = run(
        folder
            .command(&["a.rs"])
            .env("RUSTFMT", folder.path("none")),
        "",
    );
    assert!(!missing.succeeded);
    assert!(missing.stderr.contains("rustup component add rustfmt"));
    assert_eq!(folder.read("a.rs"), MESSY);
}
