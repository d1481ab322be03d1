//! Running a program with `trace` on, however its workspace depends on the library. A stand-in for
//! the library keeps the builds short. The browser tests run the real one.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::{DOOR, Export, assert_private, folder_with};

const STAND_IN: &str = r#"
pub fn run() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    println!("{arguments:?}");
    if cfg!(feature = "trace") {
        let folder = std::env::var("STATECHART_TRACE").unwrap();
        std::fs::write(folder + "/door-1.jsonl", include_str!("door.jsonl")).unwrap();
    }
    match arguments.first().map(String::as_str) {
        Some("panic") => panic!(),
        Some("abort") => std::process::abort(),
        Some("which") => println!("{} {:?}", cfg!(feature = "loud"), std::env::var("LEVEL")),
        #[cfg(unix)]
        Some(way @ ("hang" | "ignore")) => {
            let trap = if way == "ignore" { "trap '' TERM" } else { ":" };
            let script = format!("{trap}; echo waiting; exec sleep 60");
            _ = std::os::unix::process::CommandExt::exec(std::process::Command::new("sh").args(["-c", &script]));
        }
        _ => {}
    }
}"#;

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n{rest}")
}

pub fn workspace() -> TempDir {
    let renamed = "sm = { package = 'statechart-runtime', path = '../../library'";
    let calling = |name| format!("fn main() {{ {name}::run() }}");
    folder_with(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['crates/*']\nexclude = ['library']\nresolver = '3'".to_owned(),
        ),
        (
            "library/Cargo.toml",
            manifest("statechart-runtime", "[features]\ntrace = []\nloud = []"),
        ),
        (".cargo/config.toml", "[env]\nLEVEL = '2'".to_owned()),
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
            manifest(
                "logic",
                &format!(
                    "[dependencies]\n{renamed} }}\n[features]\ndefault = ['sm/loud']\ntraced = ['sm/trace']"
                ),
            ),
        ),
        ("crates/logic/src/lib.rs", "pub use sm::run;".to_owned()),
        ("crates/logic/src/main.rs", calling("sm")),
        (
            "crates/game/Cargo.toml",
            manifest(
                "game",
                "[dev-dependencies]\nstatechart-runtime.path = '../../library'\n[dependencies]\nlogic = { path = '../logic', default-features = false }\n",
            ),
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
        ("", "-pgame -F logic/traced -- fast", r#"["fast"]"#),
        ("crates/game", "--example demo", "demo []"),
        (
            "library",
            "--manifest-path ../crates/plain/Cargo.toml --message-format short",
            "[]",
        ),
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
    assert_eq!(
        Vec::from_iter(crash.news("status").iter().map(|it| &it["kind"])),
        [&json!("building"), &json!("running"), &json!("failed")]
    );
    #[cfg(unix)]
    assert_eq!(
        export(&["--", "-p", "plain", "--", "abort"]).code,
        Some(128 + 6)
    );
    assert_eq!(crash.news("instances").len(), 1);

    export(&["--", "-p", "maybe"]).assert_refused("and no machine took a step");
    let broken = export(&["--", "-p", "broken"]);
    broken.assert_refused("`broken` does not depend on statechart-runtime");
    broken.assert_refused("unlinked crate `nothing`");
    broken.assert_refused("the program could not be built");
}

#[test]
fn a_library_behind_a_member_is_refused_with_a_line_that_leaves_the_program_the_same() {
    let workspace = workspace();
    let export = || Export::new(workspace.path(), &["--", "-p", "game", "--", "which"]);
    let refusal = export();
    let manifest = workspace.path().join("crates/game/Cargo.toml");
    refusal.assert_refused("Add this line under [dependencies] in ");
    refusal.assert_refused("crates/game/Cargo.toml:");
    let old = fs::read_to_string(&manifest).unwrap();
    fs::write(&manifest, old + refusal.stderr.lines().last().unwrap()).unwrap();
    let export = export();
    assert_eq!(
        export.stdout, "[\"which\"]\nfalse Ok(\"2\")\n",
        "{}",
        export.stderr
    );
    assert_eq!(export.news("instances").len(), 1);
}

#[test]
fn the_last_five_runs_are_kept_privately_in_the_target_folder() {
    let workspace = workspace();
    let runs = workspace.path().join("elsewhere/statechart-runs");
    let run = |_| {
        let export = Export::new(
            workspace.path(),
            &["--", "-p", "plain", "--target-dir", "elsewhere"],
        );
        let (_, rest) = export.stderr.split_once("statechart-runs/").unwrap();
        runs.join(rest.lines().next().unwrap())
    };
    let folders = Vec::from_iter((0..7).map(run));
    let kept = Vec::from_iter(folders.iter().map(|folder| folder.exists()));
    assert_eq!(kept, [false, false, true, true, true, true, true]);
    assert_private(&runs);
    assert!(!workspace.path().join("target").exists());
}
