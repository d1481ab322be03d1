//! What an agent can do. Every contender calls these, and decides only when.

#[derive(Clone, Copy)]
pub struct Agent {
    x: f32,
    y: f32,
    energy: i32,
    timer: u32,
    seed: u32,
}

impl Agent {
    pub fn new(seed: u32) -> Self {
        Self {
            x: 0.0,
            y: 0.0,
            energy: 100,
            timer: 0,
            seed,
        }
    }

    pub fn bits(&self) -> [u32; 5] {
        let (x, y) = (self.x.to_bits(), self.y.to_bits());
        [x, y, self.energy.cast_unsigned(), self.timer, self.seed]
    }

    /// Decides to keep to the new activity for 1 to 64 frames.
    #[inline]
    pub fn plan(&mut self) {
        self.seed = self
            .seed
            .wrapping_mul(1_664_525)
            .wrapping_add(1_013_904_223);
        self.timer = 1 + (self.seed >> 26);
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.timer == 0
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.energy < 0
    }

    #[inline]
    pub fn idle(&mut self) {
        self.timer -= 1;
    }

    #[inline]
    pub fn wander(&mut self) {
        self.x += 0.25;
        self.timer -= 1;
    }

    #[inline]
    pub fn forage(&mut self) {
        self.y += 0.125;
        self.energy += 1;
        self.timer -= 1;
    }

    #[inline]
    pub fn chase(&mut self) {
        self.x += 1.0;
        self.y -= 0.5;
        self.energy -= 1;
        self.timer -= 1;
    }

    #[inline]
    pub fn attack(&mut self) {
        self.energy -= 2;
        self.timer -= 1;
    }

    #[inline]
    pub fn flee(&mut self) {
        self.x -= 1.5;
        self.energy -= 1;
        self.timer -= 1;
    }

    #[inline]
    pub fn hide(&mut self) {
        self.y -= 0.0625;
        self.timer -= 1;
    }

    #[inline]
    pub fn rest(&mut self) {
        self.energy = (self.energy + 4).min(200);
        self.timer -= 1;
    }
}
