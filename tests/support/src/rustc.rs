//! Compiles a file against the libraries that Cargo built for the running test.
//!
//! A Cargo project of its own would build every dependency again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;

/// The crates that a compiled file may use.
const LIBRARIES: [&str; 9] = [
    "fastrand",
    "futures_core",
    "postcard",
    "serde",
    "serde_json",
    "statechart_explore",
    "statechart_runtime",
    "test_support",
    "tokio",
];

/// The folder of the test's profile, such as `target/debug`.
fn profile_folder() -> PathBuf {
    let test = env::current_exe().unwrap();
    test.ancestors().nth(2).unwrap().into()
}

/// Where written programs and their executables go.
pub fn programs_folder() -> PathBuf {
    let folder = profile_folder().join("programs");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// What `record_build.rs` has passed on.
fn recorded(variable: &str) -> String {
    env::var(variable).expect("`cargo test` runs this test")
}

pub fn compile(source: &Path, executable: &Path) -> Output {
    static ARGUMENTS: LazyLock<Vec<String>> = LazyLock::new(library_arguments);
    let mut rustc = Command::new(recorded("SUITE_RUSTC"));
    // `--verbose` keeps long types in the message.
    rustc.args(["--edition=2024", "--verbose", "--diagnostic-width=140"]);
    rustc.args(["--allow=dead_code", "--error-format=json"]);
    rustc.args(&*ARGUMENTS);
    for feature in recorded("SUITE_FEATURES").split_terminator(',') {
        rustc.arg(format!("--cfg=feature={feature:?}"));
    }
    let output = rustc.arg(source).arg("-o").arg(executable).output();
    output.unwrap()
}

/// The messages of [`compile`] as Cargo shows them, which is without repeats.
pub fn shown(output: &Output) -> String {
    let mut messages = Vec::new();
    for line in String::from_utf8_lossy(&output.stderr).lines() {
        let message = match serde_json::from_str::<Value>(line) {
            Ok(message) => message["rendered"].as_str().unwrap().to_owned(),
            // A macro or a crash has printed it.
            Err(_) => format!("{line}\n"),
        };
        if !messages.contains(&message) {
            messages.push(message);
        }
    }
    messages.concat()
}

fn library_arguments() -> Vec<String> {
    let output = build_this_test().output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");

    let mut files = BTreeMap::new();
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let message = message.unwrap();
        let name = message["target"]["name"].as_str();
        if let Some(name) = LIBRARIES.into_iter().find(|&library| Some(library) == name)
            && let Some(file) = message["filenames"][0].as_str()
        {
            files.insert(name, file.to_owned());
        }
    }
    let search = format!("-Ldependency={}", profile_folder().join("deps").display());
    let externs = files
        .iter()
        .map(|(name, file)| format!("--extern={name}={file}"));
    externs.chain([search]).collect()
}

/// A command for which Cargo has nothing left to build, but still lists the files.
fn build_this_test() -> Command {
    let test = env::current_exe().unwrap();
    let (target, _hash) = test
        .file_name()
        .unwrap()
        .to_str()
        .unwrap()
        .rsplit_once('-')
        .unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--no-run", "--offline", "--message-format=json"]);
    cargo.args(["--test", target, "--target-dir"]);
    cargo.arg(profile_folder().parent().unwrap());
    if !profile_folder().ends_with("debug") {
        cargo
            .arg("--profile")
            .arg(profile_folder().file_name().unwrap());
    }

    let features = recorded("SUITE_FEATURES");
    let manifest: toml::Table = fs::read_to_string("Cargo.toml").unwrap().parse().unwrap();
    if features.split(',').count() == manifest["features"].as_table().unwrap().len() {
        // This also turns on the features of the other packages.
        cargo.arg("--all-features");
    } else {
        cargo.args(["--features", &features]);
    }
    cargo
}
