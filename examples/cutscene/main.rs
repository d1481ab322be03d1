//! A cutscene made of named sequences: two actors, dialogue, a choice with a timeout, a skip and a
//! quick save.
//!
//! `cargo run --example cutscene --features serde`. Enter is the button, and a number answers a
//! question. `s`, or the end of the input, skips the scene. `save` and `load`, which need the
//! feature, work at any moment, also in the middle of a walk.

mod scene;
mod stage;

use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use statechart_runtime::Sequence;

use crate::stage::Stage;

const FRAME: Duration = Duration::from_millis(100);

fn main() {
    println!("Enter: next line. Or type an answer's number, s (skip), save or load, and Enter.");
    let input = typed_lines();
    let mut stage = Stage::new();
    let mut scene = scene::meeting("sword".into());
    let mut last_frame = Instant::now();
    let mut shown = String::new();
    #[cfg(feature = "serde")]
    let mut saved = None;

    while scene.update(&mut stage, lap(&mut last_frame)).is_running() {
        let picture = stage.to_string();
        if picture != shown {
            println!("{picture}");
            shown = picture;
        }
        thread::sleep(FRAME);
        stage.pressed = false;
        stage.choice = None;
        match input.try_recv().as_ref().map(|line| line.trim()) {
            Err(TryRecvError::Empty) => {}
            Ok("s") | Err(TryRecvError::Disconnected) => scene.cancel(&mut stage),
            #[cfg(feature = "serde")]
            Ok("save") => saved = Some(serde_json::to_string(&(&stage, &scene)).unwrap()),
            #[cfg(feature = "serde")]
            Ok("load") => match &saved {
                Some(text) => (stage, scene) = serde_json::from_str(text).unwrap(),
                None => println!("Nothing is saved yet."),
            },
            #[cfg(not(feature = "serde"))]
            Ok("save" | "load") => println!("Saving needs `--features serde`."),
            Ok(line) => {
                stage.pressed = true;
                stage.choice = line.parse().ok();
            }
        }
    }
    println!("{stage}");
    println!("The knight carries: {:?}", stage.knight.items);
}

/// The time since `last`, which becomes now.
fn lap(last: &mut Instant) -> Duration {
    let before = std::mem::replace(last, Instant::now());
    *last - before
}

/// Reads on a thread of its own, so that the frame loop never blocks.
fn typed_lines() -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = io::stdin().lock().lines().map_while(Result::ok);
        lines.try_for_each(|line| sender.send(line))
    });
    receiver
}
