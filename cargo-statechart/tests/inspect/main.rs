//! `cargo statechart inspect` from outside. The page has its own tests, in `browser/`.

mod files;
mod projects;
mod server;
#[cfg(unix)]
mod signals;
mod sources;

use std::fs;
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tempfile::TempDir;

const DOOR: &str = include_str!("door.jsonl");

fn inspect(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-statechart"));
    command.args(["statechart", "inspect"]).current_dir(folder);
    command
}

fn folder_with(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

#[track_caller]
fn assert_private(path: &Path) {
    let _metadata = fs::metadata(path).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&_metadata) & 0o077, 0);
}

/// What came of `--html page.html`.
struct Export {
    code: Option<i32>,
    stdout: String,
    stderr: String,
    page: Option<String>,
}

impl Export {
    fn new(folder: &Path, arguments: &[&str]) -> Self {
        let page = folder.join("page.html");
        fs::remove_file(&page).ok();
        let mut command = inspect(folder);
        command.args(["--html", "page.html"]).args(arguments);
        let output = command.env_remove("CARGO_TARGET_DIR").output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            page: fs::read_to_string(page).ok(),
        }
    }

    fn of_trace(trace: impl AsRef<[u8]>) -> Self {
        Self::new(folder_with(&[("run.jsonl", trace)]).path(), &["run.jsonl"])
    }

    /// The news and the rows of each of the page's batches.
    fn batches(&self) -> impl Iterator<Item = (Value, Vec<u8>)> {
        let page = self.page.as_ref().expect(&self.stderr);
        page.split(r#"class="batch">"#).skip(1).map(|rest| {
            let text = rest.split('<').next().unwrap();
            let batch = BASE64_STANDARD.decode(text).unwrap();
            let length = u32::from_le_bytes(batch[..4].try_into().unwrap()) as usize;
            let (news, rows) = batch[8..].split_at(length);
            (serde_json::from_slice(news).unwrap(), rows.to_vec())
        })
    }

    /// All that the page's batches hold under `key`.
    fn news(&self, key: &str) -> Vec<Value> {
        let items = |(mut news, _): (Value, _)| match news[key].take() {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            item => vec![item],
        };
        self.batches().flat_map(items).collect()
    }

    /// Each step's time, and the places of its content and its text.
    fn rows(&self) -> Vec<(u64, usize, usize)> {
        let bytes = Vec::from_iter(self.batches().flat_map(|(_, rows)| rows));
        let row = |row: &[u8]| {
            let word = |at: usize| u32::from_le_bytes(row[at..][..4].try_into().unwrap()) as usize;
            let time = f64::from_le_bytes(row[..8].try_into().unwrap());
            (time as u64, word(20), word(28) >> 1)
        };
        bytes.chunks(32).map(row).collect()
    }

    #[track_caller]
    fn assert_refused(&self, message: &str) {
        assert!(self.stderr.contains(message), "{}", self.stderr);
        assert_eq!(self.code, Some(1));
        assert!(self.page.is_none());
    }
}
