//! Running a program with `trace` on, however its workspace depends on the library. A stand-in for
//! the library keeps the builds short. The browser tests run the real one.

use serde_json::json;
use tempfile::TempDir;

use crate::{DOOR, Export, folder_with};

const STAND_IN: &str = r#"
pub fn run() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    println!("{arguments:?}");
    if cfg!(feature = "trace") {
        let folder = std::env::var("STATECHART_TRACE").unwrap();
        std::fs::write(folder + "/door-1.jsonl", include_str!("door.jsonl")).unwrap();
    }
    assert!(arguments != ["panic"]);
}"#;

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n{rest}")
}

fn workspace() -> TempDir {
    let renamed = "sm = { package = 'statechart-runtime', path = '../../library'";
    let calling = |name| format!("fn main() {{ {name}::run() }}");
    folder_with(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['crates/*']\nexclude = ['library']\nresolver = '3'".to_owned(),
        ),
        (
            "library/Cargo.toml",
            manifest("statechart-runtime", "[features]\ntrace = []"),
        ),
        ("library/src/lib.rs", STAND_IN.to_owned()),
        ("library/src/door.jsonl", DOOR.to_owned()),
        (
            "crates/plain/Cargo.toml",
            manifest(
                "plain",
                "[dependencies]\nstatechart-runtime.path = '../../library'",
            ),
        ),
        ("crates/plain/src/main.rs", calling("statechart_runtime")),
        (
            "crates/logic/Cargo.toml",
            manifest("logic", &format!("[dependencies]\n{renamed} }}")),
        ),
        ("crates/logic/src/lib.rs", "pub use sm::run;".to_owned()),
        ("crates/logic/src/main.rs", calling("sm")),
        (
            "crates/game/Cargo.toml",
            manifest("game", "[dependencies]\nlogic.path = '../logic'"),
        ),
        ("crates/game/src/main.rs", calling("logic")),
        (
            "crates/game/examples/demo.rs",
            "fn main() { print!(\"demo \"); logic::run() }".to_owned(),
        ),
        (
            "crates/maybe/Cargo.toml",
            manifest(
                "maybe",
                &format!("[dependencies]\n{renamed}, optional = true }}"),
            ),
        ),
        (
            "crates/maybe/src/main.rs",
            "fn main() { #[cfg(feature = \"sm\")] sm::run(); }".to_owned(),
        ),
        ("crates/broken/Cargo.toml", manifest("broken", "")),
        ("crates/broken/src/main.rs", calling("nothing")),
    ])
}

#[test]
fn trace_is_turned_on_wherever_the_library_is() {
    let workspace = workspace();
    for (folder, arguments, printed) in [
        ("crates/plain", "", "[]"),
        ("", "-p plain -- -p x --", r#"["-p", "x", "--"]"#),
        ("", "--package=logic@0.1.0", "[]"),
        ("", "--bin game", "[]"),
        ("", "-pgame -- fast", r#"["fast"]"#),
        ("crates/game", "--example demo", "demo []"),
        ("library", "--manifest-path ../crates/game/Cargo.toml", "[]"),
        ("crates/maybe", "--features sm", "[]"),
    ] {
        let arguments: Vec<_> = ["--"]
            .into_iter()
            .chain(arguments.split_whitespace())
            .collect();
        let export = Export::new(&workspace.path().join(folder), &arguments);
        let summary = "6 steps of 1 instance written to page.html\n";
        assert!(
            export.stderr.ends_with(summary),
            "{arguments:?}: {}",
            export.stderr
        );
        assert_eq!(export.stdout.trim_end(), printed);
        assert_eq!(export.code, Some(0));
    }
}

#[test]
fn a_failure_is_passed_on() {
    let workspace = workspace();
    let export = |arguments: &[&str]| Export::new(workspace.path(), arguments);
    let crash = export(&["--", "-p", "plain", "--", "panic"]);
    assert_eq!(crash.code, Some(101));
    assert_eq!(crash.news("status")[0]["kind"], json!("failed"));
    assert_eq!(crash.news("instances").len(), 1);

    export(&["--", "-p", "maybe"]).assert_refused("the program ended, and no machine took a step");
    let broken = export(&["--", "-p", "broken"]);
    broken.assert_refused("`broken` does not depend on statechart-runtime");
    broken.assert_refused("the build or the program failed before any machine took a step");
}
