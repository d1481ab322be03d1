//! A grunt, an archer and a boss with three phases. They share one patrol, one stagger and one
//! attack, each an inner machine in a file of its own.
//!
//! `cargo run --example arena` prints the whole fight at once, and `-- --watch` plays it in real time.

mod archer;
mod attack;
mod body;
mod boss;
mod enemy;
mod fight;
mod grunt;
mod patrol;
mod stagger;
#[cfg(test)]
mod tests;

use std::time::Duration;

use fight::Fight;

const FRAME: Duration = Duration::from_millis(20);

fn main() {
    let is_watched = std::env::args().any(|argument| argument == "--watch");
    let mut fight = Fight::new();
    let mut time = Duration::ZERO;
    while !fight.is_over() {
        time += FRAME;
        for line in fight.update(FRAME) {
            println!("{:5.2} s  {line}", time.as_secs_f32());
        }
        if is_watched {
            std::thread::sleep(FRAME);
        }
    }
}
