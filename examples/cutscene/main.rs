//! A cutscene made of named sequences: two actors, dialogue, a choice with a timeout, a skip and a
//! quick save.
//!
//! `cargo run --example cutscene --features serde`. Enter is the button, and a number answers a
//! question. `s`, or the end of the input, skips the scene. `save` and `load`, which need the
//! feature, work at any moment, also in the middle of a walk. `patch` opens the last save in a second
//! version of the story.

#[cfg(feature = "serde")]
mod patched;
mod scene;
mod shipped;
mod stage;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use crate::stage::Stage;

const FRAME: Duration = Duration::from_millis(100);

#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
enum Game {
    Shipped(shipped::Story),
    #[cfg(feature = "serde")]
    Patched(patched::Story),
}

impl Game {
    /// Says whether the story goes on.
    fn update(&mut self, stage: &mut Stage, dt: Duration) -> bool {
        match self {
            Self::Shipped(story) => story.update(stage, dt).is_running(),
            #[cfg(feature = "serde")]
            Self::Patched(story) => story.update(stage, dt).is_running(),
        }
    }

    fn skip(&mut self, stage: &mut Stage) {
        match self {
            Self::Shipped(story) => story.stop(stage),
            #[cfg(feature = "serde")]
            Self::Patched(story) => story.stop(stage),
        }
    }

    #[cfg(feature = "serde")]
    fn load(save: &str, is_patched: bool) -> serde_json::Result<(Stage, Self)> {
        if is_patched {
            serde_json::from_str(save).map(|(stage, story)| (stage, Self::Patched(story)))
        } else {
            serde_json::from_str(save).map(|(stage, story)| (stage, Self::Shipped(story)))
        }
    }
}

fn main() {
    println!(
        "Enter: next line. Or type an answer's number, s (skip), save, load or patch, and Enter."
    );
    let input = typed_lines();
    let mut stage = Stage::new();
    let mut game = Game::Shipped(shipped::Story::unstarted());
    let mut last_frame = Instant::now();
    let mut shown = String::new();
    #[cfg(feature = "serde")]
    let mut saved = None;

    while game.update(&mut stage, lap(&mut last_frame)) {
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
            Ok("s") | Err(TryRecvError::Disconnected) => game.skip(&mut stage),
            #[cfg(feature = "serde")]
            Ok("save") => saved = Some(serde_json::to_string(&(&stage, &game)).unwrap()),
            #[cfg(feature = "serde")]
            Ok(word @ ("load" | "patch")) => match &saved {
                Some(text) => {
                    let is_patched = word == "patch" || matches!(game, Game::Patched(_));
                    (stage, game) = Game::load(text, is_patched).unwrap();
                }
                None => println!("Nothing is saved yet."),
            },
            #[cfg(not(feature = "serde"))]
            Ok("save" | "load" | "patch") => println!("Saving needs `--features serde`."),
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
