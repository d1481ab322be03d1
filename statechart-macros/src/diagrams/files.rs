//! Which files a machine's diagrams go to, and how they are written.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{self, Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, process};

use proc_macro2::Ident;

use super::compilation::{FOLDER_VARIABLE, Target};

/// Writes `(extension, text)` files for the machine called `name`.
pub(super) fn write(target: &Target, name: &Ident, files: &[(&str, &str)]) {
    let folder = target.folder.join(place(target, name));
    let stem = unclaimed(&folder, name.to_string().trim_start_matches("r#"));
    let written = fs::create_dir_all(&folder).and_then(|()| {
        files.iter().try_for_each(|(extension, text)| {
            replace(&folder.join(format!("{stem}.{extension}")), text)
        })
    });
    if let Err(error) = written {
        let folder = folder.display();
        warn(&format!(
            "cannot write the diagrams of `{name}` to `{folder}`: {error}; \
             set {FOLDER_VARIABLE} to a folder that can be written"
        ));
    }
}

/// Cargo passes this on. A warning from the compiler would fail a build under `deny(warnings)`.
pub(super) fn warn(message: &str) {
    // With nowhere to report to, there is nothing more to do.
    let _ = writeln!(io::stderr(), "warning: {message}");
}

/// The target and then the modules, as in `examples/arcade/scenes`.
fn place(target: &Target, name: &Ident) -> PathBuf {
    let absolute = |file: &Path| path::absolute(file).unwrap_or_default();
    let root = absolute(&target.root);
    let in_package = relative(&root, &target.package_folder);
    let mut place = in_package
        .strip_prefix("src")
        .unwrap_or(&in_package)
        .with_extension("");
    if place.ends_with("main") && place != Path::new("main") {
        place.pop();
    }
    let Some(file) = name.span().local_file().map(|file| absolute(&file)) else {
        return place;
    };
    if file != root {
        // Generated files, and those of other packages, have paths that differ between computers.
        let is_own = file.starts_with(&target.package_folder) && !is_generated(&file);
        let module = if is_own {
            relative(&file, root.parent().unwrap_or(&root))
        } else {
            PathBuf::from(file.file_name().unwrap_or_default())
        };
        place.push(module.with_extension(""));
        if place.ends_with("mod") {
            place.pop();
        }
    }
    let source = fs::read_to_string(&file).unwrap_or_default();
    place.extend(inline_modules(&source, name.span().start().line));
    place
}

fn is_generated(file: &Path) -> bool {
    std::env::var_os("OUT_DIR").is_some_and(|folder| file.starts_with(folder))
}

/// What is left of `file` after the part it shares with `folder`. It never leads upward.
fn relative(file: &Path, folder: &Path) -> PathBuf {
    let shared = file
        .components()
        .zip(folder.components())
        .take_while(|(a, b)| a == b)
        .count();
    let rest = file.components().skip(shared);
    rest.filter(|part| matches!(part, Component::Normal(_)))
        .collect()
}

/// The `mod name {` blocks around a line, outermost first. A macro is not told its module, so this
/// goes by indentation; where that misleads, `unclaimed` still keeps the files apart.
fn inline_modules(source: &str, line: usize) -> Vec<&str> {
    let above: Vec<&str> = source.lines().take(line).collect();
    let mut modules = Vec::new();
    let mut depth = usize::MAX;
    for line in above.into_iter().rev() {
        let code = line.trim_start();
        let indent = line.len() - code.len();
        if code.is_empty() || code.starts_with("//") || indent >= depth {
            continue;
        }
        depth = indent;
        let mut words = code
            .split_whitespace()
            .skip_while(|word| *word != "mod")
            .skip(1);
        if let (Some(name), Some("{")) = (words.next(), words.next()) {
            let name = name.trim_start_matches("r#");
            if name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                modules.insert(0, name);
            }
        }
    }
    modules
}

/// `name`, or `name-2` and so on if another machine of this compilation has it.
fn unclaimed(folder: &Path, name: &str) -> String {
    static CLAIMED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut claimed = CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut stem, mut count) = (name.to_owned(), 1);
    // Some file systems ignore case.
    while !claimed.insert(folder.join(&stem).to_string_lossy().to_lowercase()) {
        count += 1;
        stem = format!("{name}-{count}");
    }
    stem
}

/// A viewer that watches the file sees only real changes, and never half of one.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    if fs::read(file).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    // Cargo compiles a library and its tests at the same time.
    let draft = file.with_extension(format!("{}.tmp", process::id()));
    let replaced = fs::write(&draft, text).and_then(|()| fs::rename(&draft, file));
    if replaced.is_err() {
        let _ = fs::remove_file(&draft);
    }
    replaced
}
