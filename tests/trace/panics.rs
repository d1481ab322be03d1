//! A trace file has each panic's message and line, and the block that was running.

use std::process::Command;
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::support::*;

fn fail_in(place: &str) -> bool {
    assert!(env::var("FAIL_IN").unwrap() != place, "no \"{place}\""); // the panic
    true
}

state_machine! { machine Hinge { state Turning { enter { fail_in("inner"); } } } }

state_machine! {
    machine Door {
        events { Push }
        state Closed {
            execute { fail_in("execute"); }
            on Push if fail_in("guard") => Open { fail_in("action"); }
            exit { fail_in("exit"); }
        }
        state Open {
            let _is_wide: bool = fail_in("let");
            enter { fail_in("enter"); }
            machine hinge: Hinge;
            run { fail_in("run"); }
        }
    }
}

#[cfg(feature = "async")]
state_machine! {
    async machine Modem {
        state Dialling { enter { tokio::task::yield_now().await; fail_in("async"); } }
    }
}

#[test]
#[ignore = "the other tests run it"]
fn program() {
    let mut door = Door::new();
    door.update();
    door.send(DoorEvent::Push);
    door.update();
    let worker = thread::Builder::new().name("worker".into());
    let _ = worker.spawn(|| fail_in("thread")).unwrap().join();
    #[cfg(feature = "async")]
    {
        let mut start = std::pin::pin!(Modem::new());
        let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
        assert!(start.as_mut().poll(context).is_pending());
        fail_in("another task");
        assert!(start.poll(context).is_ready());
    }
}

/// The one line with a panic's message, and the number of `panic` steps.
fn panic_in(place: &str) -> (Value, usize) {
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "--exact", "panics::program"])
        .env("STATECHART_TRACE", folder.path())
        .env("FAIL_IN", place)
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    let message = format!("no \"{place}\"");
    assert!(String::from_utf8_lossy(&output.stderr).contains(&message));
    let file = fs::read_dir(folder.path())
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let text = fs::read_to_string(file.path()).unwrap();
    let lines = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let [panic] =
        <[_; 1]>::try_from(Vec::from_iter(lines.filter(|it| it["panic"].is_string()))).unwrap();
    let line = line_marked(include_str!("panics.rs"), "the panic");
    assert_eq!(
        json!([panic["panic"], panic["file"], panic["line"]]),
        json!([message, file!(), line])
    );
    (panic, text.matches(r#""step":"panic""#).count())
}

#[test]
fn a_panic_in_a_block_is_a_step_that_names_the_block() {
    for (place, instance, block, state, rule, steps) in [
        ("execute", 1, "body", 1, Some(0), 1),
        ("guard", 1, "guard", 1, Some(1), 1),
        ("action", 1, "body", 1, Some(1), 1),
        ("exit", 1, "exit", 1, None, 1),
        ("let", 1, "let", 2, None, 1),
        ("enter", 1, "enter", 2, None, 1),
        ("inner", 2, "enter", 1, None, 2),
        ("run", 1, "body", 2, Some(2), 1),
        #[cfg(feature = "async")]
        ("async", 3, "enter", 1, None, 1),
    ] {
        let (panic, count) = panic_in(place);
        assert_eq!(
            json!([
                panic["instance"],
                panic["block"],
                panic["state"],
                panic["rule"],
                count
            ]),
            json!([instance, block, state, rule, steps]),
            "{place}"
        );
    }
}

#[test]
fn a_panic_elsewhere_is_a_line_of_its_own() {
    let (panic, steps) = panic_in("thread");
    assert_eq!(
        json!([panic["thread"], panic["step"], steps]),
        json!(["worker", null, 0])
    );
    #[cfg(feature = "async")]
    assert_eq!(panic_in("another task").0["step"], Value::Null);
}
