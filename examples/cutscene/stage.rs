//! The world that the cutscene plays in.

use std::fmt;

pub const WIDTH: usize = 40;

pub struct Actor {
    pub name: &'static str,
    pub x: f32,
    pub walking: bool,
    pub items: Vec<String>,
}

impl Actor {
    fn new(name: &'static str, x: f32) -> Self {
        Self {
            name,
            x,
            walking: false,
            items: Vec::new(),
        }
    }
}

pub struct Stage {
    pub knight: Actor,
    pub smith: Actor,
    /// The bars above and below the picture, which show that the player has no control.
    pub letterbox: bool,
    pub dialogue: Option<String>,
    /// Whether the button went down since the last frame.
    pub pressed: bool,
}

impl Stage {
    pub fn new() -> Self {
        Self {
            knight: Actor::new("Knight", 0.0),
            smith: Actor::new("Smith", 36.0),
            letterbox: false,
            dialogue: None,
            pressed: false,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ground = ['.'; WIDTH];
        for actor in [&self.knight, &self.smith] {
            let initial = actor.name.chars().next().unwrap_or('?');
            ground[(actor.x as usize).min(WIDTH - 1)] = if actor.walking {
                initial.to_ascii_lowercase()
            } else {
                initial
            };
        }
        let edge = if self.letterbox { '#' } else { ' ' };
        let dialogue = self.dialogue.as_deref().unwrap_or_default();
        write!(out, "{edge}{}{edge} {dialogue}", String::from_iter(ground))
    }
}
