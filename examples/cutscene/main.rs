//! A cutscene with two actors, dialogue that waits for a button, a timeout and a skip.
//!
//! `cargo run --example cutscene`. Enter is the button; `s` and Enter, or the end of the input,
//! skips the scene.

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
    println!("Enter: next line. s, Enter: skip.");
    let input = typed_lines();
    let mut stage = Stage::new();
    let mut scene = scene::meeting("sword".into());
    let (mut last_frame, mut shown) = (Instant::now(), String::new());

    while scene.update(&mut stage, lap(&mut last_frame)).is_running() {
        let picture = stage.to_string();
        if picture != shown {
            println!("{picture}");
            shown = picture;
        }
        thread::sleep(FRAME);
        match input.try_recv() {
            Err(TryRecvError::Empty) => stage.pressed = false,
            Ok(line) if line.trim() != "s" => stage.pressed = true,
            Ok(_) | Err(TryRecvError::Disconnected) => scene.cancel(&mut stage),
        }
    }
    println!("{stage}");
    println!("The knight carries: {}", stage.knight.items.join(", "));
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
