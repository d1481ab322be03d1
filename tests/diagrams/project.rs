//! A user's package, built by a real Cargo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// Shared by all projects, so that the dependencies are compiled once.
pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("diagram-projects/target")
}

pub struct Project {
    name: &'static str,
    pub folder: PathBuf,
}

impl Project {
    /// `more` ends the manifest, right after the dependency on the runtime.
    pub fn new(name: &'static str, more: &str) -> Self {
        let project = Self {
            name,
            folder: target().with_file_name(name),
        };
        for stale in [&project.folder, &project.diagrams()] {
            if stale.exists() {
                fs::remove_dir_all(stale).unwrap();
            }
        }
        let runtime = Path::new(REPOSITORY).join("statechart-runtime");
        let manifest = format!(
            "[workspace]
            [package]
            name = {name:?}
            edition = '2024'
            [profile.dev]
            debug = false
            [features]
            default = ['statechart-runtime/diagrams']
            [dependencies]
            statechart-runtime = {{ path = {runtime:?} }}
            {more}"
        );
        project.write("Cargo.toml", &manifest);
        fs::copy(
            Path::new(REPOSITORY).join("Cargo.lock"),
            project.folder.join("Cargo.lock"),
        )
        .unwrap();
        project
    }

    pub fn write(&self, file: &str, text: &str) {
        let file = self.folder.join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    /// Runs Cargo, which must succeed, and returns its messages.
    pub fn cargo(&self, arguments: &str) -> String {
        self.cargo_into("", arguments)
    }

    /// The same with `STATECHART_DIAGRAM_DIR` set, unless `folder` is empty.
    pub fn cargo_into(&self, folder: &str, arguments: &str) -> String {
        self.run(folder, arguments, true)
    }

    /// Runs Cargo, which must fail, and returns its messages.
    pub fn cargo_fails(&self, arguments: &str) -> String {
        self.run("", arguments, false)
    }

    fn run(&self, folder: &str, arguments: &str, succeeds: bool) -> String {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(arguments.split(' '))
            .arg("--offline")
            .current_dir(&self.folder);
        cargo
            .env("CARGO_TARGET_DIR", target())
            .env_remove("CARGO_PRIMARY_PACKAGE");
        match folder {
            "" => cargo.env_remove("STATECHART_DIAGRAM_DIR"),
            _ => cargo.env("STATECHART_DIAGRAM_DIR", folder),
        };
        let output = cargo.output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(
            output.status.success(),
            succeeds,
            "{messages}{}",
            String::from_utf8_lossy(&output.stdout)
        );
        messages
    }

    pub fn diagrams(&self) -> PathBuf {
        target().join("statecharts").join(self.name)
    }

    pub fn diagram(&self, file: &str) -> String {
        fs::read_to_string(self.diagrams().join(file)).unwrap()
    }
}

/// Every file under `folder`, sorted.
pub fn files_in(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(
                files_in(&entry.path())
                    .iter()
                    .map(|file| format!("{name}/{file}")),
            );
        } else {
            files.push(name);
        }
    }
    files.sort();
    files
}
