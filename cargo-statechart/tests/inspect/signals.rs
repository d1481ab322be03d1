//! The program does not outlive the inspector.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use crate::inspect;
use crate::projects::workspace;

#[test]
fn sigterm_ends_the_program_and_then_the_inspector() {
    let workspace = workspace();
    for (way, code) in [("hang", 128 + 15), ("ignore", 128 + 9)] {
        let mut inspector = inspect(workspace.path());
        inspector
            .args(["--", "-p", "plain", "--", way])
            .env_remove("CARGO_TARGET_DIR");
        let mut inspector = inspector
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(inspector.stdout.take().unwrap());
        assert!(
            output
                .by_ref()
                .lines()
                .any(|line| line.unwrap() == "waiting")
        );
        let kill = format!("kill -TERM {}", inspector.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(inspector.wait().unwrap().code(), Some(code));
        // The pipe ends only once the program has closed it too.
        assert_eq!(output.lines().count(), 0);
    }
}
