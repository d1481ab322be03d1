//! The world that the cutscene plays in.

use std::fmt;

pub const WIDTH: usize = 40;

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Actor {
    pub initial: char,
    pub x: f32,
    pub walking: bool,
    pub items: Vec<String>,
}

impl Actor {
    fn new(initial: char, x: f32) -> Self {
        Self {
            initial,
            x,
            walking: false,
            items: Vec::new(),
        }
    }
}

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stage {
    pub knight: Actor,
    pub smith: Actor,
    /// The bars above and below the picture, which show that the player has no control.
    pub letterbox: bool,
    pub dialogue: Option<String>,
    /// Whether the button went down since the last frame.
    pub pressed: bool,
    /// The number that the player chose since the last frame.
    pub choice: Option<usize>,
}

impl Stage {
    pub fn new() -> Self {
        Self {
            knight: Actor::new('K', 0.0),
            smith: Actor::new('S', 36.0),
            letterbox: false,
            dialogue: None,
            pressed: false,
            choice: None,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ground = ['.'; WIDTH];
        for actor in [&self.knight, &self.smith] {
            ground[(actor.x as usize).min(WIDTH - 1)] = if actor.walking {
                actor.initial.to_ascii_lowercase()
            } else {
                actor.initial
            };
        }
        let edge = if self.letterbox { '#' } else { ' ' };
        let dialogue = self.dialogue.as_deref().unwrap_or_default();
        write!(out, "{edge}{}{edge} {dialogue}", String::from_iter(ground))
    }
}
