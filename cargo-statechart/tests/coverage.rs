//! `cargo statechart coverage` on a small workspace that uses the real library.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const LIBRARY: &str = r#"sm::state_machine! {
    pub machine Door(key: u32) {
        events { Push, Kick, Knock }
        state Closed {
            on Push if key < 5 => Open;
            on Kick {
                if key == 0 { goto!(Broken) }
            }
            #[label = "<script>alert(1)</script>"]
            on Knock if "<img>".len() > 9 {}
        }
        state Open { on Push => Closed; after 9 frames => Closed; execute {} }
        state Broken;
    }
}

/// A machine in documentation is not counted.
///
/// ```
/// sm::state_machine! { machine Sample { state Only; } }
/// Sample::new();
/// ```
mod unused {
    sm::state_machine! { machine Spare { state A { after 1 frame => B; } state B; } }
}

#[test]
fn opens() {
    let mut door = Door::new(1);
    door.send(1, DoorEvent::Kick);
    door.send(1, DoorEvent::Knock);
    door.send(1, DoorEvent::Push);
}
"#;

const TESTS: &str = r#"use house::*;
sm::state_machine! { machine Forgotten { state Alone; } }

#[test]
fn closes() {
    Door::start_in(1, DoorState::Open).unwrap().send(1, DoorEvent::Push);
}

#[test]
#[ignore]
fn fails() {
    panic!();
}
"#;

struct Run {
    is_success: bool,
    stdout: String,
    stderr: String,
}

/// It stays in the target folder, so that the library is built only once.
fn workspace() -> PathBuf {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("coverage/root");
    let runtime = repository.join("statechart-runtime");
    let package = |name: &str| {
        format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n\
             sm = {{ package = 'statechart-runtime', path = {runtime:?}, default-features = false }}"
        )
    };
    let members = "[workspace]\nmembers = ['house', 'empty', 'broken', '../shed']\nresolver = '3'";
    for (name, text) in [
        ("Cargo.toml", members),
        (
            "Cargo.lock",
            &fs::read_to_string(repository.join("Cargo.lock")).unwrap(),
        ),
        ("house/Cargo.toml", &package("house")),
        ("house/src/lib.rs", LIBRARY),
        ("house/tests/outside.rs", TESTS),
        (
            "../shed/Cargo.toml",
            &package("shed").replace("[package]", "[package]\nworkspace = '../root'"),
        ),
        (
            "../shed/src/lib.rs",
            "sm::state_machine! { pub machine Door { state A { after 1 frame => A; } } }",
        ),
        ("empty/Cargo.toml", &package("empty")),
        ("empty/src/lib.rs", ""),
        ("broken/Cargo.toml", &package("broken")),
        ("broken/src/lib.rs", "const X: u8 = missing;"),
    ] {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn coverage(folder: &Path, arguments: &str) -> Run {
    let output = Command::new(env!("CARGO_BIN_EXE_cargo-statechart"))
        .args(["statechart", "coverage"])
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env_remove("CARGO_TARGET_DIR")
        .env("STATECHART_TRACE_ONLY", "Nothing")
        .output()
        .unwrap();
    Run {
        is_success: output.status.success(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[track_caller]
fn assert_fails(run: &Run, message: &str) {
    assert!(run.stderr.contains(message), "{}", run.stderr);
    assert!(!run.is_success);
}

/// One test, since all its runs share a target folder.
#[test]
fn it_lists_what_the_tests_never_reach() {
    let root = workspace();
    let house = root.join("house");
    let run = coverage(
        &house,
        "--html out/page.html --lcov out/lcov.info --fail-under 42.8",
    );
    assert!(run.is_success, "{}", run.stderr);
    let (tests, report) = run.stdout.split_at(run.stdout.find("Door (").unwrap());
    assert!(tests.contains("test opens ... ok") && !tests.contains("compiler-artifact"));
    assert_eq!(
        report,
        r#"Door (house/src/lib.rs:2): 2 of 3 states entered, 3 of 6 rules taken (50.0%)
  house/src/lib.rs:7: never taken: Closed: on Kick { goto!(Broken) }
  house/src/lib.rs:10: never taken: Closed: on Knock if "<img>".len() > 9
  house/src/lib.rs:12: never taken: Open: after 9 frames => Closed
  house/src/lib.rs:13: never entered: Broken

Spare (house/src/lib.rs:24): no test starts it; 0 of 2 states entered, 0 of 1 rules taken (0.0%)
  house/src/lib.rs:24: never entered: A
  house/src/lib.rs:24: never entered: B
  house/src/lib.rs:24: never taken: A: after 1 frame => B

Forgotten (house/tests/outside.rs:2): no test starts it; 0 of 1 states entered, 0 of 0 rules taken (100.0%)
  house/tests/outside.rs:2: never entered: Alone

total: 2 of 6 states entered, 3 of 7 rules taken (42.8%)
"#
    );
    check_lcov(
        &fs::read_to_string(house.join("out/lcov.info")).unwrap(),
        &house,
    );
    check_page(&fs::read_to_string(house.join("out/page.html")).unwrap());

    let run = coverage(&root, "--fail-under 30 -- -p house --lib");
    assert_fails(&run, "28.5% of the rules were taken, which is under 30%");
    let run = coverage(
        &house,
        "--html out/page.html -- --test outside -- --include-ignored",
    );
    assert!(
        fs::read_to_string(house.join("out/page.html"))
            .unwrap()
            .contains("The tests failed")
    );
    assert_fails(&run, "the tests failed");
    assert!(run.stdout.contains("1 of 7 rules taken"));
    let run = coverage(
        &root,
        "--html twins.html --fail-under 100 -- -p shed -p house --lib",
    );
    assert_fails(&run, "25.0% of the rules were taken");
    let page = fs::read_to_string(root.join("twins.html")).unwrap();
    assert!(page.contains("in house · house/src/lib.rs:2") && page.contains("in shed · "));
    fs::write(root.join("run.log"), "{\"statechart_trace\":1}\n").unwrap();
    assert_fails(
        &coverage(&root, "--lcov run.log"),
        "would overwrite run.log",
    );
    assert_fails(
        &coverage(&root, "-- -p empty --lib"),
        "has no `state_machine!`",
    );
    let run = coverage(&root, "-- -p broken");
    assert_fails(&run, "cannot find value `missing`");
    assert_fails(&run, "the tests could not be built");
    assert_fails(
        &coverage(&root, "--fail-under 101"),
        "a number from 0 to 100",
    );
}

fn check_lcov(text: &str, house: &Path) {
    let lines = Vec::from_iter(text.lines().take_while(|line| *line != "end_of_record"));
    assert_eq!(
        Path::new(&lines[0]["SF:".len()..]),
        house.join("src/lib.rs")
    );
    assert_eq!(
        lines[1..].join(" "),
        "BRDA:5,0,0,1 BRDA:6,0,0,1 BRDA:7,0,0,0 BRDA:10,0,0,0 BRDA:12,0,0,1 BRDA:12,0,1,0 \
         BRDA:24,0,0,0 BRF:7 BRH:3 \
         DA:4,2 DA:5,1 DA:6,1 DA:7,0 DA:10,0 DA:12,1 DA:13,0 DA:24,0 LF:8 LH:4"
    );
}

fn check_page(page: &str) {
    assert_eq!(page.matches("<svg xmlns").count(), 3);
    for marks in [
        "[data-state='3']",
        "[data-edge='1']",
        "[data-rule='2']",
        "[data-rule='4'],[data-edge='3']",
    ] {
        assert!(page.contains(&format!("data-marks=\"{marks}\"")), "{marks}");
    }
    assert!(page.contains("if key == 0 { goto!(Broken) }") && !page.contains("The tests failed"));
    assert!(page.contains("&lt;img&gt;") && page.contains("&lt;script&gt;"));
    assert!(!page.contains("<img") && !page.contains("<script>"));
}
