//! What kind of compilation the macro runs in, read from the arguments that Cargo gives the
//! compiler.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

pub(super) const FOLDER_VARIABLE: &str = "STATECHART_DIAGRAM_DIR";

pub(super) enum Build {
    /// An editor's expansion, or a doctest.
    Preview,
    /// A crate that the user only depends on, or one that Cargo does not build.
    Foreign,
    Own(Target),
}

/// A library, program, example or test of the user's.
pub(super) struct Target {
    /// Where the diagrams of its package go.
    pub folder: PathBuf,
    /// Its root file, such as `src/lib.rs`.
    pub root: PathBuf,
    pub package_folder: PathBuf,
}

impl Build {
    pub fn current() -> &'static Self {
        static BUILD: OnceLock<Build> = OnceLock::new();
        BUILD.get_or_init(|| {
            let arguments = arguments();
            let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
            if !has("--crate-name") || env::var_os("UNSTABLE_RUSTDOC_TEST_PATH").is_some() {
                Self::Preview
            } else if has("--cap-lints") && env::var_os("CARGO_PRIMARY_PACKAGE").is_none() {
                // Cargo silences the lints of what comes from a registry or from git.
                Self::Foreign
            } else {
                Target::read(&arguments).map_or(Self::Foreign, Self::Own)
            }
        })
    }
}

impl Target {
    fn read(arguments: &[String]) -> Option<Self> {
        let chosen = env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty());
        let folder = match chosen {
            Some(folder) => PathBuf::from(folder),
            None => target_folder(arguments)?.join("statecharts"),
        };
        let root = arguments
            .iter()
            .find(|argument| argument.ends_with(".rs"))?;
        Some(Self {
            folder: folder.join(env::var_os("CARGO_PKG_NAME")?),
            root: PathBuf::from(root),
            package_folder: PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?),
        })
    }
}

/// Cargo moves the arguments into an `@file` when they are too long for the system.
fn arguments() -> Vec<String> {
    let mut arguments = Vec::new();
    for argument in env::args_os() {
        let argument = argument.to_string_lossy();
        match argument.strip_prefix('@').map(fs::read_to_string) {
            Some(Ok(file)) => arguments.extend(file.lines().map(String::from)),
            _ => arguments.push(argument.into_owned()),
        }
    }
    arguments
}

/// Cargo names the folders of compiled dependencies, and those of macros lie right under the
/// target folder whatever the platform built for. A path that a build script baked into this crate
/// would go stale when the project is moved.
fn target_folder(arguments: &[String]) -> Option<&Path> {
    arguments
        .iter()
        .filter_map(|argument| {
            let folder = Path::new(argument.strip_prefix("dependency=")?);
            // `<profile>/deps`, or `<profile>/build/<package>/<hash>/out`.
            folder
                .ancestors()
                .nth(if folder.ends_with("deps") { 2 } else { 5 })
        })
        .min_by_key(|folder| folder.components().count())
}
