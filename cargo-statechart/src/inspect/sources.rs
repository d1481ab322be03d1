//! The source lines that a trace names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

use serde::Serialize;

use crate::trace_file::Header;

#[derive(Serialize)]
pub struct SourceLine {
    file: String,
    line: u32,
    text: String,
    /// Whether the file was changed after the run began, so that the line may be another.
    is_newer: bool,
}

#[derive(Default)]
pub struct Sources {
    /// The workspace's root, if the tool runs the program itself.
    root: Option<PathBuf>,
    files: HashMap<String, Option<File>>,
    given: HashSet<(String, u32)>,
}

struct File {
    lines: Vec<String>,
    is_newer: bool,
}

impl Sources {
    pub fn new(root: Option<PathBuf>) -> Self {
        Self {
            root,
            ..Self::default()
        }
    }

    /// `None` if the line cannot be found, or has been given before.
    pub fn line(&mut self, header: &Header, file: &str, line: u32) -> Option<SourceLine> {
        if !self.given.insert((file.to_owned(), line)) {
            return None;
        }
        let found = (self.files.entry(file.to_owned()))
            .or_insert_with(|| find(self.root.as_deref(), header, file));
        let found = found.as_ref()?;
        Some(SourceLine {
            file: file.to_owned(),
            line,
            text: found.lines.get(line.checked_sub(1)? as usize)?.clone(),
            is_newer: found.is_newer,
        })
    }
}

/// `file` starts at the workspace's root. Unless known, that is at or above the folder in which the
/// program ran or, for a trace from elsewhere, the current one.
fn find(root: Option<&Path>, header: &Header, file: &str) -> Option<File> {
    let here = env::current_dir().unwrap_or_default();
    let roots = root
        .into_iter()
        .chain(header.directory.ancestors())
        .chain(here.ancestors());
    let path = (roots.map(|root| root.join(file))).find(|path| is_rust_file(path))?;
    let text = fs::read_to_string(&path).ok()?;
    let started = SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(header.started));
    let modified = fs::metadata(&path).and_then(|data| data.modified());
    let lines = text.trim_start_matches('\u{feff}').lines();
    Some(File {
        lines: lines.map(|line| line.trim().to_owned()).collect(),
        is_newer: modified.ok() > started,
    })
}

/// Someone else's trace may name any path, and what is read can end up in a page that is passed on.
fn is_rust_file(path: &Path) -> bool {
    let is_rust = |path: &Path| path.extension().is_some_and(|ending| ending == "rs");
    fs::canonicalize(path).is_ok_and(|path| is_rust(&path) && path.is_file())
}
