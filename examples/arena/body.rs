//! What an enemy's machines see and move. The arena is a line, measured in metres.

use std::time::Duration;

/// The context of every machine here.
pub struct Body {
    pub x: f32,
    /// The middle of its patrol.
    pub post: f32,
    pub health: u32,
    pub full_health: u32,
    pub hero_x: f32,
    /// The attacks that have hit the hero, until the arena collects them.
    pub hits: Vec<AttackDef>,
}

/// The one event: the hero has struck this enemy.
pub struct Blow {
    pub damage: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AttackDef {
    pub name: &'static str,
    pub reach: f32,
    pub damage: u32,
    pub wind_up: Duration,
    /// Whether blows glance off during the wind-up.
    pub is_armoured: bool,
}

impl Body {
    pub fn new(post: f32, health: u32) -> Self {
        Self {
            x: post,
            post,
            health,
            full_health: health,
            hero_x: 0.0,
            hits: Vec::new(),
        }
    }

    pub fn distance(&self) -> f32 {
        (self.hero_x - self.x).abs()
    }

    pub fn thirds_of_health(&self) -> u32 {
        (3 * self.health).div_ceil(self.full_health)
    }

    /// Says whether it has arrived. A negative speed leads away.
    pub fn walk(&mut self, goal: f32, speed: f32, dt: Duration) -> bool {
        let step = (speed * dt.as_secs_f32()).min((goal - self.x).abs());
        self.x += step * (goal - self.x).signum();
        (goal - self.x).abs() < 0.01
    }
}
