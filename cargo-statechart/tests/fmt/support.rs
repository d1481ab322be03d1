use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const MESSY: &str = "state_machine! { machine M { state A { on Go=>A; } } }\n";
pub const TIDY: &str = "\
state_machine! {
    machine M {
        state A { on Go => A; }
    }
}
";

/// A scratch folder.
pub struct Folder(TempDir);

pub struct Run {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        // Hides any settings of whoever runs the tests.
        folder.write("rustfmt.toml", "");
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-statechart"));
        command.args(["statechart", "fmt"]).args(arguments);
        command.current_dir(self.0.path());
        command
    }

    pub fn fmt(&self, arguments: &[&str]) -> Run {
        run(&mut self.command(arguments), "")
    }

    pub fn pipe(&self, arguments: &[&str], input: &str) -> Run {
        run(self.command(arguments).arg("--stdin"), input)
    }

    pub fn rustfmt(&self, input: &str) -> Run {
        let mut command = Command::new("rustfmt");
        run(
            command.arg("--edition=2024").current_dir(self.0.path()),
            input,
        )
    }
}

impl Run {
    /// The output of a run that had nothing to complain of.
    #[track_caller]
    pub fn quiet(self) -> String {
        assert!(self.succeeded, "{}{}", self.stdout, self.stderr);
        assert_eq!(self.stderr, "");
        self.stdout
    }
}

pub fn run(command: &mut Command, input: &str) -> Run {
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    Run {
        succeeded: output.status.success(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
