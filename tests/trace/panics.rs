//! A trace file has each panic's message and line, and the block that was running.

use std::process::Command;
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::support::*;

fn fail_in(place: &str) -> bool {
    assert!(env::var("FAIL_IN").unwrap() != place, "no \"{place}\""); // the panic
    true
}

struct Latch(&'static str);

impl Drop for Latch {
    fn drop(&mut self) {
        fail_in(self.0);
    }
}

state_machine! { machine Hinge { state Turning { enter { fail_in("inner"); } } } }

state_machine! {
    machine Door {
        events { Push }
        let _is_built: bool = fail_in("root");
        state Closed {
            execute { fail_in("execute"); }
            on Push if fail_in("guard") => Open { fail_in("action"); }
            exit { fail_in("exit"); }
        }
        state Open {
            let _latch: Latch = Latch("drop");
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
        state Dialling {
            enter { tokio::task::yield_now().await; fail_in("async"); }
            async { tokio::task::yield_now().await; fail_in("async block"); }
            done => Ringing;
        }
        state Ringing {
            await _answer = async { fail_in("future") } {
                tokio::task::yield_now().await;
                fail_in("bound");
                goto!(Online);
            }
        }
        state Online { let _line: Latch = Latch("async drop"); always => Offline; }
        final Offline;
    }
}

#[test]
#[ignore = "the other tests run it"]
fn program() {
    let mut door = Door::new();
    door.update();
    door.send(DoorEvent::Push);
    door.update();
    door.stop();
    let worker = thread::Builder::new().name("worker".into());
    let _ = worker.spawn(|| fail_in("thread")).unwrap().join();
    #[cfg(feature = "async")]
    {
        let mut start = std::pin::pin!(Modem::new());
        let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
        assert!(start.as_mut().poll(context).is_pending());
        fail_in("another task");
        let std::task::Poll::Ready(mut modem) = start.poll(context) else {
            panic!("it yields once");
        };
        let mut drive = std::pin::pin!(modem.drive());
        while drive.as_mut().poll(context).is_pending() {
            fail_in("between polls");
        }
    }
}

/// The one line with a panic's message, and the number of `panic` steps, which all have its number.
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
    let lines = Vec::from_iter(
        text.lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    let [panic] = Vec::from_iter(lines.iter().filter(|it| it["panic"].is_string()))[..] else {
        panic!("{text}")
    };
    let line = line_marked(include_str!("panics.rs"), "the panic");
    assert_eq!(
        json!([panic["panic"], panic["file"], panic["line"]]),
        json!([message, file!(), line])
    );
    let steps = Vec::from_iter(lines.iter().filter(|it| it["step"] == "panic"));
    assert!(steps.iter().all(|step| step["number"] == 0) && panic["number"] == 0);
    (panic.clone(), steps.len())
}

#[test]
fn a_panic_in_a_block_is_a_step_that_names_the_block() {
    for (place, instance, block, state, rule, steps) in [
        ("root", 1, "let", 0, None, 1),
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
        #[cfg(feature = "async")]
        ("async block", 3, "body", 1, Some(0), 1),
        #[cfg(feature = "async")]
        ("future", 3, "body", 2, Some(2), 1),
        #[cfg(feature = "async")]
        ("bound", 3, "body", 2, Some(2), 1),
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
    for place in ["another task", "between polls", "async drop"] {
        assert_eq!(panic_in(place).0["step"], Value::Null, "{place}");
    }
}

#[test]
fn a_panic_between_the_blocks_of_a_call_is_a_step_of_its_instance() {
    let (panic, steps) = panic_in("drop");
    assert_eq!(
        json!([panic["instance"], panic["block"], steps]),
        json!([1, null, 1])
    );
}
