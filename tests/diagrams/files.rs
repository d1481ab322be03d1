//! When and where a build writes.

use std::fs;
use std::time::SystemTime;

use crate::project::{Project, REPOSITORY, files_in, target};

fn door(state: &str) -> String {
    format!("statechart_runtime::state_machine! {{ pub machine Door {{ state {state}; }} }}\n")
}

const DOOR_FILES: [&str; 3] = ["lib/Door.dot", "lib/Door.mmd", "lib/Door.svg"];

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_build_writes_three_files_and_none_among_the_sources() {
    let project = Project::new("plain", "");
    project.write("src/lib.rs", &door("Open"));
    assert!(!project.cargo("build").contains("warning: cannot"));
    assert_eq!(files_in(&project.diagrams()), DOOR_FILES);
    assert_eq!(
        files_in(&project.folder),
        ["Cargo.lock", "Cargo.toml", "src/lib.rs"]
    );
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_build_for_a_named_platform_writes_to_the_same_folder() {
    let project = Project::new("cross", "");
    project.write("src/lib.rs", &door("Open"));
    let version = std::process::Command::new(env!("CARGO"))
        .arg("-vV")
        .output()
        .unwrap();
    let version = String::from_utf8(version.stdout).unwrap();
    let host = version
        .lines()
        .find_map(|line| line.strip_prefix("host: "))
        .unwrap();
    project.cargo(&format!("build --target {host}"));
    assert_eq!(files_in(&project.diagrams()), DOOR_FILES);
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn without_the_feature_nothing_is_compiled_or_written() {
    let project = Project::new("off", "");
    // The constant would clash with the generated one.
    project.write(
        "src/lib.rs",
        &(door("Open") + "impl Door { pub const DOT: () = (); }"),
    );
    project.cargo("build --no-default-features");
    assert!(!project.diagrams().exists());
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn setting_the_variable_moves_the_files_without_an_edit() {
    let project = Project::new("moved", "");
    project.write("src/lib.rs", &door("Open"));
    project.cargo("build");
    project.cargo_into("my pictures", "build");
    assert_eq!(
        files_in(&project.folder.join("my pictures/moved")),
        DOOR_FILES
    );
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_relative_folder_is_not_made_in_a_dependency_outside_the_workspace() {
    let outside = Project::new("outside", "");
    outside.write("src/lib.rs", &door("Theirs"));
    let project = Project::new("inside", "outside = { path = '../outside' }");
    project.write("src/lib.rs", &door("Ours"));
    project.cargo_into("pictures", "build");
    assert_eq!(
        files_in(&project.folder.join("pictures")),
        DOOR_FILES.map(|file| format!("inside/{file}"))
    );
    assert!(!outside.folder.join("pictures").exists());
    assert_eq!(files_in(&outside.diagrams()), DOOR_FILES);
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_relative_folder_does_not_fail_cargo_package() {
    let project = Project::new("packaged", "");
    // A package may depend only on what a registry has, so the runtime stands in for a registry's.
    project.write(
        "Cargo.toml",
        "workspace = {}
        package = { name = 'packaged', version = '1.0.0', edition = '2024' }
        profile.dev.debug = false
        dependencies.statechart-runtime = { version = '*', features = ['diagrams'] }",
    );
    project.write(
        ".cargo/config.toml",
        &format!("patch.crates-io.statechart-runtime.path = '{REPOSITORY}/statechart-runtime'"),
    );
    project.write("src/lib.rs", &door("Open"));
    let messages = project.cargo_into("pictures", "package --allow-dirty");
    assert!(messages.contains("Compiling packaged"), "{messages}");
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_rejected_machine_writes_nothing() {
    let project = Project::new("rejected", "");
    project.write(
        "src/lib.rs",
        "statechart_runtime::state_machine! { machine Lost { state A { when true => Nowhere; } } }
        statechart_runtime::state_machine! {
            machine Untyped { state A { run { let kept = 1; wait!(1 frame); drop(kept); } } }
        }",
    );
    let messages = project.cargo_fails("build");
    assert!(messages.contains("write its type"), "{messages}");
    assert_eq!(files_in(&project.diagrams()), [""; 0]);
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_file_is_replaced_only_when_it_changes() {
    let project = Project::new("steady", "");
    let svg = project.diagrams().join("lib/Door.svg");
    let modified = || fs::metadata(&svg).unwrap().modified().unwrap();
    project.write("src/lib.rs", &door("Open"));
    project.cargo("build");
    let file = fs::File::options().write(true).open(&svg).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    drop(file);

    project.write(
        "src/lib.rs",
        &format!("\u{feff}// Moved down.\r\n\r\n{}", door("Open")),
    );
    assert!(project.cargo("build").contains("Compiling steady"));
    assert_eq!(modified(), SystemTime::UNIX_EPOCH);

    // A second name for the old file shows that it was not written over in place.
    let old = project.folder.join("old.svg");
    fs::hard_link(&svg, &old).unwrap();
    project.write("src/lib.rs", &door("Shut"));
    project.cargo("build");
    assert!(project.diagram("lib/Door.svg").contains("Shut"));
    assert!(fs::read_to_string(old).unwrap().contains("Open"));
    assert_eq!(files_in(&project.diagrams()), DOOR_FILES);
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn what_only_unit_tests_have_stays_out_of_the_files() {
    let project = Project::new("tested", "");
    let machine = door("Open { #[cfg(test)] after 7 frames => Open; }").replace("}; }", "} }");
    project.write("src/lib.rs", &machine);
    project.write("tests/outside.rs", &machine);
    project.cargo("check");
    project.cargo("check --tests");
    assert!(!project.diagram("lib/Door.mmd").contains("7 frames"));
    assert!(
        project
            .diagram("tests/outside/Door.mmd")
            .contains("7 frames")
    );
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn machines_of_one_name_keep_apart() {
    let project = Project::new("twins", "");
    let stamp = format!(
        "macro_rules! stamp {{ ($state:ident) => {{ {} }} }}",
        door("$state")
    );
    project.write("src/stamp.rs", &stamp);
    let library = [
        "#[macro_use] mod stamp; pub mod hall; pub mod yard;",
        &format!("#[cfg(test)]\npub mod tests {{\n    {}}}", door("InTests")),
        &door("InLibrary"),
        &format!(
            "pub mod a {{\n    pub mod b {{\n        {}    }}\n}}",
            door("InInline")
        ),
        "pub mod c { stamp!(FirstStamp); } pub mod d { stamp!(SecondStamp); }",
    ];
    project.write("src/lib.rs", &library.join("\n"));
    project.write("src/hall.rs", &door("InHall"));
    project.write("src/yard/mod.rs", &door("InYard"));
    project.write(
        "src/main.rs",
        "#[macro_use] mod stamp; stamp!(InProgram); fn main() {}",
    );
    project.write("examples/demo.rs", &(door("InExample") + "fn main() {}"));
    project.write("tests/demo/main.rs", &door("InTest"));
    project.cargo("check --all-targets");
    let expected = [
        ("examples/demo/Door.mmd", "InExample"),
        ("lib/Door.mmd", "InLibrary"),
        ("lib/a/b/Door.mmd", "InInline"),
        ("lib/hall/Door.mmd", "InHall"),
        ("lib/stamp/Door-2.mmd", "SecondStamp"),
        ("lib/stamp/Door.mmd", "FirstStamp"),
        ("lib/tests/Door.mmd", "InTests"),
        ("lib/yard/Door.mmd", "InYard"),
        ("main/stamp/Door.mmd", "InProgram"),
        ("tests/demo/Door.mmd", "InTest"),
    ];
    let mut files = files_in(&project.diagrams());
    files.retain(|file| file.ends_with(".mmd"));
    assert_eq!(files, expected.map(|(file, _)| file));
    for (file, state) in expected {
        assert!(project.diagram(file).contains(state), "{file}");
    }
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn an_unwritable_folder_is_a_warning_even_when_warnings_are_forbidden() {
    let project = Project::new("blocked", "");
    project.write(
        "src/lib.rs",
        &format!("#![forbid(warnings)]\n{}", door("Open")),
    );
    project.write("occupied", "A file stands where the folder would be.");
    let messages = project.cargo_into("occupied", "build");
    assert!(
        messages.contains("warning: cannot write the diagrams of `Door` to `occupied"),
        "{messages}"
    );
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_dependency_writes_nothing() {
    let more = format!(
        "doors = {{ version = '1', registry = 'shelf' }}
        [patch.crates-io]
        statechart-runtime = {{ path = '{REPOSITORY}/statechart-runtime' }}"
    );
    let project = Project::new("dependent", &more);
    project.write(
        ".cargo/config.toml",
        "registries.shelf.index = 'file:///shelf'
        source.shelf = { registry = 'file:///shelf', replace-with = 'vendored' }
        source.vendored.directory = 'vendor'",
    );
    project.write(
        "vendor/doors/Cargo.toml",
        "package = { name = 'doors', version = '1.0.0', edition = '2024' }
        dependencies.statechart-runtime = '*'",
    );
    project.write("vendor/doors/.cargo-checksum.json", r#"{"files": {}}"#);
    project.write("vendor/doors/src/lib.rs", &door("Theirs"));
    project.write(
        "src/lib.rs",
        &(door("Ours") + "pub const THEIRS: &str = doors::Door::MERMAID;"),
    );
    project.cargo("clean --package doors");
    assert!(
        project
            .cargo_into("out", "build")
            .contains("Compiling doors")
    );
    assert_eq!(
        files_in(&project.folder.join("out")),
        DOOR_FILES.map(|file| format!("dependent/{file}"))
    );
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn a_doctest_writes_nothing() {
    let project = Project::new("doctested", "");
    let example = |kind: &str| {
        format!(
            "/**\n```{kind}\n{}assert!(Door::DOT.contains(\"Open\"));\n```\n*/\n",
            door("Open")
        )
    };
    project.write(
        "src/lib.rs",
        &(example("") + &example("standalone_crate") + "pub struct Documented;"),
    );
    project.cargo("test --doc");
    assert_eq!(files_in(&project.diagrams()), [""; 0]);
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn rustdoc_shows_the_picture() {
    let project = Project::new("documented", "");
    project.write(
        "src/lib.rs",
        r#"#![deny(warnings)]
        statechart_runtime::state_machine! {
            /// Opens and shuts.
            pub machine Door { #[label = "[a] <b> `c`\n\n*d* https://example.invalid"] state Open; }
        }"#,
    );
    project.cargo("doc --no-deps");
    let page = |name: &str| fs::read_to_string(target().join("doc/documented").join(name)).unwrap();
    assert!(page("struct.Door.html").contains(&project.diagram("lib/Door.svg")));
    assert!(page("index.html").contains("Opens and shuts."));
    assert!(!page("index.html").contains("<svg"));
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn rustdoc_shows_a_states_comment_and_no_hidden_trait() {
    let project = Project::new("surface", "");
    project.write(
        "src/lib.rs",
        "statechart_runtime::state_machine! {
            pub machine Door {
                /// Lets people through.
                state Open { pub let uses: u32 = 0; }
            }
        }",
    );
    project.cargo("doc --no-deps");
    let page = |name: &str| fs::read_to_string(target().join("doc/surface").join(name)).unwrap();
    assert!(page("enum.DoorState.html").contains("Lets people through."));
    for name in [
        "struct.Door.html",
        "enum.DoorState.html",
        "struct.DoorOpenData.html",
    ] {
        for hidden in ["impl-Shape", "impl-DataOf"] {
            assert!(!page(name).contains(hidden), "{hidden} in {name}");
        }
    }
}

#[test]
#[ignore = "it builds a Cargo project, so `.ci/long` runs it"]
fn rustdoc_links_inner_machines_and_named_sequences_to_their_pages() {
    let project = Project::new("linked", "");
    project.write(
        "src/lib.rs",
        "#![deny(warnings)]
        use statechart_runtime::{sequence, state_machine};
        pub mod parts {
            statechart_runtime::state_machine! { pub machine Swing { state Raised; } }
        }
        state_machine! { machine Secret { state Hidden; } }
        state_machine! { pub trait Style {} }
        sequence! { pub fn bow() |depth: &mut u8| { wait!(1 frame); *depth = 1; } }
        state_machine! {
            pub machine Boss<S: Style> {
                let depth: u8 = 0;
                state Attack { machine swing: parts::Swing(); after 1 frame => Plot; }
                state Plot { machine secret: Secret(); after 1 frame => Fight; }
                state Fight { machine style: S(); after 1 frame => Leave; }
                state Leave { run { run!(bow(), depth); } }
            }
        }",
    );
    assert!(!project.cargo("doc --no-deps").contains("warning"));
    let page = fs::read_to_string(target().join("doc/linked/struct.Boss.html")).unwrap();
    assert!(page.contains(&project.diagram("lib/Boss.svg")));
    let areas = page.split("<div class=\"sc-link\"").skip(1);
    let links = areas.filter_map(|area| {
        area.split_once("</div>")?
            .0
            .split('"')
            .skip_while(|it| !it.ends_with("href="))
            .nth(1)
    });
    assert_eq!(
        links.collect::<Vec<_>>(),
        [
            "parts/struct.Swing.html",
            "trait.Style.html",
            "struct.bow.html"
        ]
    );
}
