use std::time::Instant;

use super::hand_written::{Mind, Mode, SHOUT};
use super::{Body, Clocked, Input};

/// The hand-written sentry, which stores the instants at which its timers run out.
pub struct Sentry {
    mind: Mind,
    until: Instant,
    next_shout: Instant,
}

impl Sentry {
    fn go(&mut self, body: &mut Body, now: Instant, next: Mode) {
        self.until = now + next.timeout().0;
        if self.mind.go(body, next) {
            self.next_shout = now + SHOUT;
        }
    }
}

impl Clocked for Sentry {
    fn new(_: &mut Body, now: Instant) -> Self {
        Self {
            mind: Mind::NEW,
            until: now + Mind::NEW.mode.timeout().0,
            next_shout: now,
        }
    }

    #[inline]
    fn send(&mut self, body: &mut Body, now: Instant, input: Input) {
        self.update(body, now);
        if let Some(next) = self.mind.react(input) {
            self.go(body, now, next);
        }
    }

    #[inline]
    fn update(&mut self, body: &mut Body, now: Instant) {
        if self.mind.is_fighting() && now >= self.next_shout {
            body.note(13);
            while now >= self.next_shout {
                self.next_shout += SHOUT;
            }
        }
        if self.mind.execute(body) {
            self.go(body, now, Mode::Standing);
        } else if now >= self.until {
            self.go(body, now, self.mind.mode.timeout().1);
        }
    }
}
