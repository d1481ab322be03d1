//! Meteor Run, a game for the terminal: `cargo run --example arcade`.
//!
//! `scenes.rs` holds the stack of scenes, and `player.rs` the ship's own machine.

mod field;
mod menu;
mod player;
mod scenes;
mod screen;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use scenes::{Arcade, ArcadeEvent};
use screen::Screen;
use terminal::{Input, Terminal};

const FRAME: Duration = Duration::from_millis(16);
/// After a stall, the game goes on from where it was and does not catch up.
const LONGEST_FRAME: Duration = Duration::from_millis(40);

fn main() -> ExitCode {
    if let Err(error) = play() {
        eprintln!("arcade: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn play() -> io::Result<()> {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Err(io::Error::other(
            "this game needs a terminal; run it in one, with no pipe or redirection",
        ));
    }
    let mut terminal = Terminal::open()?;
    let mut arcade = Arcade::new(fastrand::u64(..));
    let mut last_frame = Instant::now();
    while !arcade.is_finished() {
        let key = match terminal.read(FRAME)? {
            Input::Nothing => None,
            Input::Key(key) => Some(key),
            Input::Interrupt => break,
        };
        let now = Instant::now();
        let dt = (now - last_frame).min(LONGEST_FRAME);
        last_frame = now;

        if terminal.is_too_small() {
            arcade.send(ArcadeEvent::Hidden);
        } else {
            arcade.update(key, dt);
        }
        let mut screen = Screen::new();
        arcade.draw(&mut screen);
        terminal.show(screen)?;
    }
    Ok(())
}
