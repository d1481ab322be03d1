//! `STATECHART_TRACE` and `STATECHART_TRACE_ONLY`, in a process of their own.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::support::*;

state_machine! {
    machine Lift(load: u32) {
        events { Call, Board }
        state Waiting { on Call => Opening; }
        state Opening { after 2 frames => Open; }
        #[label = "Doors \"open\"\n<b>"]
        state Open { after 2 frames => Closing; on Board {} }
        state Closing { when load > 1000 => Waiting; } // never opens
    }
}

state_machine! { machine Bell { state Quiet { enter { stop_early(); } } } }

fn stop_early() {
    match std::env::var("ENDING").as_deref() {
        Ok("panic") => panic!(),
        Ok("exit") => std::process::exit(3),
        _ => {}
    }
}

/// Has two faults: `Board` comes one state too late, and the guard of `Closing` is the wrong way round.
#[test]
#[ignore = "the other tests run it"]
fn program() {
    let mut lift = Lift::new(80);
    lift.set_name("a \"b\"\\");
    lift.send(80, LiftEvent::Call);
    for frame in 1..=1000 {
        lift.update(80);
        if frame == 4 {
            lift.send(80, LiftEvent::Board);
        }
    }
    Bell::new();
}

fn run(target: impl AsRef<OsStr>, variables: &[(&str, &str)]) -> Output {
    Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--exact", "environment::program"])
        .env("STATECHART_TRACE", target)
        .env_remove("STATECHART_TRACE_ONLY")
        .envs(variables.iter().copied())
        .output()
        .unwrap()
}

/// Without their times.
fn printed(output: Output) -> Vec<String> {
    assert!(output.status.success());
    let text = String::from_utf8(output.stderr).unwrap();
    let step = |line: &str| line.split_once("] ").unwrap().1.to_owned();
    text.lines().map(step).collect()
}

fn only_file(folder: &Path) -> Vec<Value> {
    let files: Vec<_> = fs::read_dir(folder).unwrap().collect();
    let [Ok(file)] = &files[..] else {
        panic!("{files:?}")
    };
    assert_eq!(file.path().extension().unwrap(), "jsonl");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077,
        0
    );
    let text = fs::read_to_string(file.path()).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn the_printed_trace_alone_shows_both_faults() {
    let lines = printed(run("stderr", &[]));
    let lift = r#"Lift#1 "a \"b\"\\""#;
    let guard = line_marked(include_str!("environment.rs"), "never opens");
    assert_eq!(
        lines[lines.len() - 6..],
        [
            format!("{lift}, frame 4: enter Closing"),
            format!("{lift}, frame 4: event Board"),
            format!("{lift}, frame 4: ignored Board in Closing: no rule matches"),
            format!(
                "{lift}, frame 5: guard is false: `when load > 1000` ({}:{guard})",
                file!()
            ),
            "Bell#2, frame 0: appears".to_owned(),
            "Bell#2, frame 0: enter Quiet".to_owned(),
        ]
    );
}

#[test]
fn only_the_machines_named_are_kept() {
    let machines = |only: &str| {
        let lines = printed(run("stderr", &[("STATECHART_TRACE_ONLY", only)]));
        let mut names = Vec::from_iter(lines.iter().map(|line| line[..4].to_owned()));
        names.dedup();
        names.join(" ")
    };
    assert_eq!(machines("Bell"), "Bell");
    assert_eq!(machines("Bell, environment::Lift"), "Lift Bell");
    assert_eq!(machines("ment::Lift,Bel"), "");
    assert_eq!(machines(""), "Lift Bell");
}

#[test]
fn a_file_holds_the_charts_and_the_steps() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().join("not yet/made");
    assert_eq!(printed(run(&folder, &[])), [""; 0]);
    let lines = only_file(&folder);
    assert_eq!(lines[0]["statechart_trace"], 1);

    let chart = &lines[1];
    let line = line_marked(include_str!("environment.rs"), "never opens");
    assert_eq!(
        (&chart["chart"], &chart["name"]),
        (&json!(0), &json!("Lift"))
    );
    assert_eq!(
        (&chart["module"], &chart["file"]),
        (&json!(module_path!()), &json!(file!()))
    );
    assert_eq!(chart["states"][0]["initial"], json!([1]));
    assert_eq!(chart["states"][3]["label"], "Doors \"open\"\n<b>");
    assert_eq!(
        chart["rules"][4],
        json!({"state": 4, "keyword": "when", "text": "when load > 1000", "line": line})
    );
    assert_eq!(
        chart["edges"][3],
        json!({"rule": 4, "goto": false, "kind": "to", "targets": [1], "target": "Waiting",
               "text": "when load > 1000", "line": line})
    );

    let steps = Vec::from_iter(lines.iter().filter(|line| line.get("step").is_some()));
    assert!(steps.is_sorted_by_key(|step| step["time"].as_u64().unwrap()));
    let first = |word: &str| {
        let mut step = (*steps.iter().find(|step| step["step"] == word).unwrap()).clone();
        step.as_object_mut().unwrap().remove("time");
        step
    };
    assert_eq!(
        first("appear"),
        json!({"step": "appear", "instance": 1, "frame": 0, "call": 1, "chart": 0, "layers": [[]]})
    );
    assert_eq!(first("name")["name"], "a \"b\"\\");
    assert_eq!(
        first("ignored"),
        json!({"step": "ignored", "instance": 1, "frame": 4, "call": 7, "event": "Board", "why": "no_rule"})
    );
    assert_eq!(
        first("guard"),
        json!({"step": "guard", "instance": 1, "frame": 5, "call": 8, "rule": 4, "answer": false})
    );
    assert_eq!(steps.len(), printed(run("stderr", &[])).len());
}

#[test]
fn the_file_is_whole_however_the_program_ends() {
    for (ending, last) in [("panic", "finish"), ("exit", "enter")] {
        let folder = tempfile::tempdir().unwrap();
        assert!(!run(folder.path(), &[("ENDING", ending)]).status.success());
        let lines = only_file(folder.path());
        let step = lines.last().unwrap();
        assert_eq!(
            (&step["step"], &step["instance"]),
            (&json!(last), &json!(2))
        );
    }
}

#[test]
fn a_folder_that_cannot_be_written_gives_one_warning() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let output = run(file.path().join("traces"), &[]);
    assert!(output.status.success());
    let text = String::from_utf8(output.stderr).unwrap();
    assert!(text.starts_with("warning: STATECHART_TRACE: cannot write a trace in `"));
    assert_eq!(text.lines().count(), 1);
}

#[test]
fn an_empty_variable_asks_for_nothing() {
    assert_eq!(printed(run("", &[])), [""; 0]);
}
