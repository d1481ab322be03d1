//! A platformer's character, driven by scripted input: `cargo run --example platformer`.

mod body;
mod hero;
#[cfg(test)]
mod tests;

use std::time::Duration;

use body::Body;
use hero::{Hero, HeroEvent, HeroState};
use statechart_runtime::Outcome;

const FRAME: Duration = Duration::from_millis(20);

enum Cue {
    Stick(f32),
    Send(HeroEvent),
}

/// What the player and the enemies do, by frame.
const SCRIPT: [(u32, Cue, &str); 15] = [
    (5, Cue::Stick(1.0), "run at the pit"),
    (
        37,
        Cue::Send(HeroEvent::Jump),
        "jump, already past the ledge",
    ),
    (45, Cue::Send(HeroEvent::Fire), "fire in the air"),
    (72, Cue::Send(HeroEvent::Jump), "jump, just before landing"),
    (125, Cue::Send(HeroEvent::Dodge), "dodge"),
    (128, Cue::Send(HeroEvent::Hit), "an arrow comes"),
    (131, Cue::Send(HeroEvent::Fire), "fire during the dodge"),
    (155, Cue::Stick(0.0), "stop"),
    (160, Cue::Send(HeroEvent::Crouch), "crouch"),
    (165, Cue::Send(HeroEvent::Fire), "fire the last round"),
    (170, Cue::Send(HeroEvent::Hit), "an arrow comes"),
    (175, Cue::Send(HeroEvent::Jump), "jump while stunned"),
    (200, Cue::Send(HeroEvent::Fire), "fire while reloading"),
    (220, Cue::Send(HeroEvent::Crouch), "stand up"),
    (225, Cue::Send(HeroEvent::Fire), "fire"),
];

struct Game {
    hero: Hero,
    body: Body,
    stick: f32,
}

impl Game {
    fn new(x: f32) -> Self {
        let mut body = Body::standing_at(x);
        Self {
            hero: Hero::new(&mut body),
            body,
            stick: 0.0,
        }
    }

    fn send(&mut self, event: HeroEvent) -> Outcome<HeroEvent> {
        self.hero.send(&mut self.body, event)
    }

    fn frame(&mut self) {
        self.body.advance(FRAME);
        self.hero.update(&mut self.body, self.stick, FRAME);
    }

    /// The innermost active state of each region.
    fn leaves(&self) -> Vec<HeroState> {
        let is_leaf = |state: &HeroState| {
            self.hero
                .active()
                .all(|other| other.parent() != Some(*state))
        };
        self.hero.active().filter(is_leaf).collect()
    }
}

/// Plays the script, with a line for each cue and each change of state.
fn play(mut print: impl FnMut(String)) -> Game {
    let mut game = Game::new(7.5);
    let mut script = SCRIPT.into_iter().peekable();
    let mut shown = Vec::new();
    for frame in 0..240 {
        game.frame();
        let mut remark = String::new();
        if let Some((_, cue, text)) = script.next_if(|(due, ..)| *due == frame) {
            remark.push_str(text);
            match cue {
                Cue::Stick(stick) => game.stick = stick,
                Cue::Send(event) => remark.push_str(match game.send(event) {
                    Outcome::Handled => "",
                    Outcome::Deferred => " (deferred)",
                    Outcome::Ignored(_) => " (ignored)",
                }),
            }
        }
        let leaves = game.leaves();
        if leaves != shown || !remark.is_empty() {
            let Body { x, y, .. } = game.body;
            let states: String = leaves
                .iter()
                .map(|state| format!("{:14}", state.name()))
                .collect();
            print(format!("{frame:5} {x:5.1} {y:5.1}  {states}{remark}"));
            shown = leaves;
        }
    }
    game
}

fn main() {
    println!("frame     x     y  motion        weapon        cue");
    let Body { health, shots, .. } = play(|line| println!("{}", line.trim_end())).body;
    println!("\nhealth {health}, shots {shots}");
}
