use std::time::Duration;

use super::{Body, Input, Simulated};

pub const SHOUT: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub enum Mode {
    Standing,
    Walking,
    Searching,
    Aiming,
    Firing,
    Dead,
}

impl Mode {
    /// How long it lasts, and what follows it.
    #[inline(always)]
    pub fn timeout(self) -> (Duration, Self) {
        match self {
            Self::Standing => (const { Duration::from_millis(800) }, Self::Walking),
            Self::Walking => (const { Duration::from_millis(1500) }, Self::Searching),
            Self::Searching => (const { Duration::from_millis(600) }, Self::Aiming),
            Self::Aiming => (const { Duration::from_millis(250) }, Self::Firing),
            Self::Firing => (const { Duration::from_millis(100) }, Self::Aiming),
            Self::Dead => (const { Duration::from_secs(2) }, Self::Standing),
        }
    }
}

/// All of a sentry but its time.
pub struct Mind {
    pub mode: Mode,
    health: u32,
    steps: u32,
    shots: u32,
}

impl Mind {
    pub const NEW: Self = Self {
        mode: Mode::Standing,
        health: 100,
        steps: 0,
        shots: 0,
    };

    /// The mode that `input` leads to, if any.
    #[inline(always)]
    pub fn react(&mut self, input: Input) -> Option<Mode> {
        use Mode::{Aiming, Dead, Firing, Searching, Standing, Walking};
        match (self.mode, input) {
            (Dead, _) => None,
            (_, Input::Hit(damage)) => {
                self.health = self.health.saturating_sub(damage);
                if self.health == 0 { Some(Dead) } else { None }
            }
            (Standing | Walking, Input::Noise) | (Aiming | Firing, Input::Lost) => Some(Searching),
            (Standing | Walking | Searching, Input::Sight) => Some(Aiming),
            (Searching, Input::Lost) => Some(Standing),
            _ => None,
        }
    }

    /// Does a frame's work, and says whether the sentry has fired its last shot.
    #[inline(always)]
    pub fn execute(&mut self, body: &mut Body) -> bool {
        match self.mode {
            Mode::Walking => {
                self.steps += 1;
                body.walk();
            }
            Mode::Searching => body.turn(),
            Mode::Firing => return self.shots == 5,
            _ => {}
        }
        false
    }

    /// Changes the mode, and says whether a fight has begun.
    #[inline(always)]
    pub fn go(&mut self, body: &mut Body, next: Mode) -> bool {
        let was_fighting = self.is_fighting();
        match self.mode {
            Mode::Walking => body.note(self.steps),
            Mode::Aiming | Mode::Firing if !matches!(next, Mode::Aiming | Mode::Firing) => {
                body.note(self.shots);
            }
            Mode::Dead => self.health = 100,
            _ => {}
        }
        self.mode = next;
        match next {
            Mode::Walking => self.steps = 0,
            Mode::Firing => self.shots += 1,
            Mode::Dead => body.note(17),
            Mode::Aiming if !was_fighting => {
                self.shots = 0;
                body.note(11);
                return true;
            }
            _ => {}
        }
        false
    }

    #[inline(always)]
    pub fn is_fighting(&self) -> bool {
        matches!(self.mode, Mode::Aiming | Mode::Firing)
    }
}

/// With `CARRIES`, an update is cut where a timer runs out.
pub struct Sentry<const CARRIES: bool> {
    mind: Mind,
    elapsed: Duration,
    since_shout: Duration,
}

impl<const CARRIES: bool> Sentry<CARRIES> {
    fn go(&mut self, body: &mut Body, next: Mode) {
        self.elapsed = Duration::ZERO;
        if self.mind.go(body, next) {
            self.since_shout = Duration::ZERO;
        }
    }

    #[inline(always)]
    fn step(&mut self, body: &mut Body, dt: Duration) {
        self.elapsed += dt;
        if self.mind.is_fighting() {
            self.since_shout += dt;
            if self.since_shout >= SHOUT {
                body.note(13);
                while self.since_shout >= SHOUT {
                    self.since_shout -= SHOUT;
                }
            }
        }
        let (limit, next) = self.mind.mode.timeout();
        if self.mind.execute(body) {
            self.go(body, Mode::Standing);
        } else if self.elapsed >= limit {
            self.go(body, next);
        }
    }

    #[inline(always)]
    fn time_left(&self) -> Duration {
        let left = self.mind.mode.timeout().0 - self.elapsed;
        match self.mind.is_fighting() {
            true => left.min(SHOUT - self.since_shout),
            false => left,
        }
    }
}

impl<const CARRIES: bool> Simulated for Sentry<CARRIES> {
    fn new(_: &mut Body) -> Self {
        Self {
            mind: Mind::NEW,
            elapsed: Duration::ZERO,
            since_shout: Duration::ZERO,
        }
    }

    #[inline]
    fn send(&mut self, body: &mut Body, input: Input) {
        if let Some(next) = self.mind.react(input) {
            self.go(body, next);
        }
    }

    #[inline]
    fn update(&mut self, body: &mut Body, mut dt: Duration) {
        while CARRIES
            && let left = self.time_left()
            && left < dt
        {
            self.step(body, left);
            dt -= left;
        }
        self.step(body, dt);
    }

    #[inline]
    fn next_deadline(&self) -> Option<Duration> {
        Some(self.time_left())
    }
}
