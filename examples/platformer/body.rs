//! Physics in tiles and seconds, with y pointing up. It knows nothing of the machine.

use std::time::Duration;

/// The floor at height 0, one character a tile.
pub const FLOOR: &str = "############      ##################################";

const GRAVITY: f32 = 40.0;
const JUMP_SPEED: f32 = 16.0;
const PIT_DEPTH: f32 = 6.0;

pub struct Body {
    pub x: f32,
    pub y: f32,
    pub vx: f32,
    pub vy: f32,
    pub facing: f32,
    pub grounded: bool,
    pub health: u32,
    pub shots: u32,
}

impl Body {
    pub const fn standing_at(x: f32) -> Self {
        Self {
            x,
            y: 0.0,
            vx: 0.0,
            vy: 0.0,
            facing: 1.0,
            grounded: true,
            health: 3,
            shots: 0,
        }
    }

    pub fn steer(&mut self, stick: f32, speed: f32) {
        self.vx = stick * speed;
        if stick != 0.0 {
            self.facing = stick.signum();
        }
    }

    pub const fn jump(&mut self) {
        self.vy = JUMP_SPEED;
        self.grounded = false;
    }

    pub fn is_lost(&self) -> bool {
        self.y < -PIT_DEPTH
    }

    pub fn advance(&mut self, dt: Duration) {
        let dt = dt.as_secs_f32();
        let was_above_floor = self.y >= 0.0;
        let x = self.x + self.vx * dt;
        // Below the floor, the sides of a pit are walls.
        if was_above_floor || !has_floor(x) {
            self.x = x;
        }
        self.vy -= GRAVITY * dt;
        self.y += self.vy * dt;
        self.grounded = was_above_floor && self.y <= 0.0 && has_floor(self.x);
        if self.grounded {
            (self.y, self.vy) = (0.0, 0.0);
        }
    }
}

fn has_floor(x: f32) -> bool {
    x >= 0.0 && FLOOR.as_bytes().get(x as usize) == Some(&b'#')
}
