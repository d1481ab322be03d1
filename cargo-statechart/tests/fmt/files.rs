//! Which files are formatted, and how they are written.

use std::fs;

use crate::support::{Folder, MESSY, TIDY, run};

#[test]
fn a_check_prints_a_diff_and_writes_nothing() {
    let folder = Folder::with(&[("a.rs", MESSY), ("b.rs", TIDY)]);
    let run = folder.fmt(&["--check", "a.rs", "b.rs"]);
    assert!(!run.succeeded);
    let added: String = TIDY.lines().map(|line| format!("+{line}\n")).collect();
    assert_eq!(
        run.stdout,
        format!("--- a.rs\n+++ a.rs\n@@ -1 +1,5 @@\n-{MESSY}{added}")
    );
    assert_eq!(folder.read("a.rs"), MESSY);
    assert_eq!(folder.fmt(&["--check", "b.rs"]).quiet(), "");
    assert!(!folder.pipe(&["--check"], MESSY).succeeded);
}

#[test]
fn the_rest_of_the_input_is_formatted_only_on_request() {
    let folder = Folder::with(&[]);
    let text = format!("async fn f( ){{}}\n{MESSY}");
    assert_eq!(
        folder.pipe(&[], &text).quiet(),
        format!("async fn f( ){{}}\n{TIDY}")
    );
    assert_eq!(
        folder.pipe(&["--rustfmt"], &text).quiet(),
        format!("async fn f() {{}}\n{TIDY}")
    );
}

#[test]
fn line_endings_and_a_byte_order_mark_stay() {
    let folder = Folder::with(&[]);
    let plain = include_str!("samples/comments.txt").replace("\r\n", "\n");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for arguments in [&[][..], &["--rustfmt"]] {
        let expected = windows(&folder.pipe(arguments, &plain).quiet());
        assert_eq!(folder.pipe(arguments, &windows(&plain)).quiet(), expected);
    }
    folder.write("a.rs", &format!("{}{MESSY}// end", windows(MESSY)));
    folder.fmt(&["a.rs"]).quiet();
    assert_eq!(
        folder.read("a.rs"),
        format!("{}{TIDY}// end", windows(TIDY))
    );
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_and_only_if_it_changes() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let folder = Folder::with(&[("a.rs", MESSY), ("b.rs", TIDY)]);
    fs::set_permissions(folder.path("a.rs"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("a.rs", folder.path("link.rs")).unwrap();
    let metadata = |name| fs::metadata(folder.path(name)).unwrap();
    let identity = |name| (metadata(name).ino(), metadata(name).modified().unwrap());
    let untouched = identity("b.rs");
    let reader = fs::File::open(folder.path("a.rs")).unwrap();

    folder.fmt(&["link.rs", "b.rs"]).quiet();
    assert_eq!(folder.read("a.rs"), TIDY);
    assert_eq!(std::io::read_to_string(reader).unwrap(), MESSY);
    assert_eq!(metadata("a.rs").mode() & 0o777, 0o750);
    assert!(folder.path("link.rs").is_symlink());
    assert_eq!(identity("b.rs"), untouched);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4);
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = Folder::with(&[("a.rs", MESSY)]);
    let mut permissions = fs::metadata(folder.path("a.rs")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("a.rs"), permissions).unwrap();
    let run = folder.fmt(&["a.rs"]);
    assert!(!run.succeeded);
    assert_eq!(run.stderr, "error: cannot write a.rs: it is read-only\n");
    assert_eq!(folder.read("a.rs"), MESSY);
}

const MODULES: &str = r#"
mod flat;
pub mod deep;
#[path = "elsewhere/odd.rs"]
mod moved;
mod inline { mod r#in; }
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg(never)]
mod absent;
#[rustfmt::skip]
mod skipped;
"#;
const IN_GAME: [&str; 10] = [
    "game/src/flat/child.rs",
    "game/src/deep/child.rs",
    "game/src/elsewhere/sibling.rs",
    "game/src/inline/in.rs",
    "game/src/windows.rs",
    "game/src/system.rs",
    "game/src/bin/tool.rs",
    "game/examples/demo/main.rs",
    "game/tests/play.rs",
    "game/build.rs",
];
const IN_ROBOT: &str = "robot/src/lib.rs";
const IN_NO_CRATE: [&str; 3] = [
    "game/src/skipped.rs",
    "game/src/stray.rs",
    "game/tests/ui/bad.rs",
];

fn workspace() -> Folder {
    let folder = Folder::with(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['game', 'robot']\nresolver = '2'\npackage.edition = '2021'",
        ),
        (
            "game/Cargo.toml",
            "[package]\nname = 'game'\nedition.workspace = true",
        ),
        (
            "robot/Cargo.toml",
            "[package]\nname = 'robot'\nedition = '2024'",
        ),
        ("game/src/lib.rs", MODULES),
        ("game/src/flat.rs", "mod child;"),
        ("game/src/deep/mod.rs", "mod child;"),
        ("game/src/elsewhere/odd.rs", "mod sibling;"),
    ]);
    for name in all_files() {
        folder.write(name, MESSY);
    }
    folder
}

fn all_files() -> impl Iterator<Item = &'static str> {
    IN_GAME.into_iter().chain([IN_ROBOT]).chain(IN_NO_CRATE)
}

fn formatted_files(place: &str, arguments: &[&str]) -> Vec<&'static str> {
    let folder = workspace();
    run(
        folder.command(arguments).current_dir(folder.path(place)),
        "",
    )
    .quiet();
    all_files()
        .filter(|name| folder.read(name) == TIDY)
        .collect()
}

#[test]
fn packages_are_chosen_as_cargo_fmt_chooses_them() {
    let both = [&IN_GAME[..], &[IN_ROBOT]].concat();
    assert_eq!(formatted_files("", &[]), both);
    assert_eq!(formatted_files("game/src", &[]), IN_GAME);
    assert_eq!(formatted_files("game", &["--all"]), both);
    assert_eq!(formatted_files("game", &["-p", "robot"]), [IN_ROBOT]);
    assert_eq!(
        formatted_files("", &["--manifest-path", "robot/Cargo.toml"]),
        [IN_ROBOT]
    );
    assert_eq!(
        workspace().fmt(&["-p", "robt"]).stderr,
        "error: the workspace has no package `robt`\n"
    );
}

#[test]
fn all_includes_path_dependencies_and_theirs() {
    let manifest =
        |name, rest| format!("[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n{rest}");
    let folder = Folder::with(&[
        (
            "game/Cargo.toml",
            &manifest("game", "[dependencies]\nnear.path = '../near'"),
        ),
        (
            "near/Cargo.toml",
            &manifest("near", "[dev-dependencies]\nfar.path = '../far'"),
        ),
        (
            "far/Cargo.toml",
            &manifest("far", "[dependencies]\nnear.path = '../near'"),
        ),
    ]);
    let files = ["game", "near", "far"].map(|name| format!("{name}/src/lib.rs"));
    files.iter().for_each(|file| folder.write(file, MESSY));
    for (arguments, expected) in [(&[][..], [TIDY, MESSY, MESSY]), (&["--all"], [TIDY; 3])] {
        run(
            folder.command(arguments).current_dir(folder.path("game")),
            "",
        )
        .quiet();
        assert_eq!(files.each_ref().map(|file| folder.read(file)), expected);
    }
}

#[test]
fn a_file_has_its_packages_edition_and_the_nearest_settings() {
    let folder = workspace();
    folder.write("game/.rustfmt.toml", "tab_spaces = 1");
    // `gen` is a keyword from 2024 on.
    let text = "state_machine! { machine M { enter { let gen=1; } } }";
    let expected = "state_machine! {\n machine M {\n  enter { let gen = 1; }\n }\n}";
    for arguments in [&["game/tests/play.rs", IN_ROBOT][..], &[]] {
        folder.write("game/tests/play.rs", text);
        folder.write(IN_ROBOT, text);
        assert!(
            folder
                .fmt(arguments)
                .stderr
                .contains("reserved keyword `gen`")
        );
        assert_eq!(folder.read("game/tests/play.rs"), expected);
        assert_eq!(folder.read(IN_ROBOT), text);
    }
    let mut editor = folder.command(&["--stdin"]);
    assert_eq!(
        run(editor.current_dir(folder.path("game/src")), text).quiet(),
        expected
    );
}
