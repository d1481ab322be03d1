//! `cargo statechart inspect` from outside. The page has its own tests, in `browser/`.

mod files;
mod projects;
mod server;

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

    /// All that the page's batches hold under `key`.
    fn news(&self, key: &str) -> Vec<Value> {
        let page = self.page.as_ref().expect(&self.stderr);
        let mut all = Vec::new();
        for rest in page.split(r#"class="batch">"#).skip(1) {
            let batch = BASE64_STANDARD
                .decode(rest.split('<').next().unwrap())
                .unwrap();
            let length = u32::from_le_bytes(batch[..4].try_into().unwrap()) as usize;
            let news: Value = serde_json::from_slice(&batch[8..][..length]).unwrap();
            match &news[key] {
                Value::Array(items) => all.extend_from_slice(items),
                Value::Null => {}
                item => all.push(item.clone()),
            }
        }
        all
    }

    #[track_caller]
    fn assert_refused(&self, message: &str) {
        assert!(self.stderr.contains(message), "{}", self.stderr);
        assert_eq!(self.code, Some(1));
        assert!(self.page.is_none());
    }
}
