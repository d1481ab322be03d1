//! Part of the generated program: gives two machines the same calls, and compares what they do.

use std::mem::take;
pub use std::time::Duration;

use statechart_runtime::traits::Machine;
use statechart_runtime::{Outcome, Status};

#[derive(Clone, Copy, Debug)]
pub enum Event {
    A,
    B,
    C,
    D,
}

pub trait Subject: Machine + Default {
    fn update(&mut self, world: &mut World, dt: Duration) -> Result<Status, u64>;
    fn send(&mut self, world: &mut World, event: Event) -> Result<Outcome<Event>, u64>;
    fn stop(&mut self, world: &mut World) -> Result<(), u64>;
    fn draw(&self, drawn: &mut Vec<usize>);
    fn reload(&mut self);
}

#[derive(Default)]
pub struct World {
    /// Differs from one call to the next.
    step: u64,
    has_raised: bool,
    finishes: u8,
    trace: Vec<String>,
}

impl World {
    pub fn note(&mut self, entry: impl Into<String>) {
        self.trace.push(entry.into());
    }

    /// Depends only on the call and on the `place` that asks.
    pub fn chance(&self, place: u64, odds: u8) -> bool {
        fastrand::Rng::with_seed(self.step << 16 | place).u8(..odds) == 0
    }

    pub fn risk(&self, place: u64) -> Result<bool, u64> {
        if self.chance(place, 25) {
            Err(place)
        } else {
            Ok(true)
        }
    }

    /// True a few times in a call.
    pub fn may_finish(&mut self) -> bool {
        self.finishes += 1;
        self.finishes < 4
    }

    /// True once in a call.
    pub fn may_raise(&mut self) -> bool {
        !std::mem::replace(&mut self.has_raised, true)
    }
}

fn life<M: Subject>(seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let world = &mut World::default();
    let mut machine = M::default();
    for turn in (0..60).rev() {
        world.step = random.u64(..1 << 40);
        world.has_raised = false;
        world.finishes = 0;
        let dt = Duration::from_millis(random.u64(..25));
        let event = [Event::A, Event::B, Event::C, Event::D][random.usize(..4)];
        let result = match random.u8(..8) {
            _ if turn == 0 => format!("stop {:?}", machine.stop(world)),
            0..3 => format!("send {event:?} {:?}", machine.send(world, event)),
            _ => format!("update {:?}", machine.update(world, dt)),
        };
        machine.reload();
        let mut drawn = Vec::new();
        machine.draw(&mut drawn);
        let deadline = machine.next_deadline();
        world.note(format!(
            "{result} {drawn:?} {deadline:?} {}",
            machine.is_finished()
        ));
    }
    take(&mut world.trace)
}

/// The trace that both machines have.
pub fn compare<InPlace: Subject, Composed: Subject>(seed: u64) -> Vec<String> {
    let mut whole = Vec::new();
    for number in 0..30 {
        let expected = life::<InPlace>(seed * 1000 + number);
        let found = life::<Composed>(seed * 1000 + number);
        for (at, (wanted, entry)) in expected.iter().zip(&found).enumerate() {
            let before = &found[at.saturating_sub(15)..at];
            assert_eq!(
                entry, wanted,
                "seed {seed}, life {number}, after {before:#?}"
            );
        }
        assert_eq!(found.len(), expected.len());
        whole.extend(found);
    }
    whole
}

/// Guards against a generator that never reaches a construct. The digit is the depth of machines.
pub fn assert_covered(trace: &[String]) {
    if !test_support::is_long_run() {
        return;
    }
    let constructs = "1:on 1:when 1:after 1:every 1:done 1:finally 1:enter 2:enter 0:host-done 0:push 0:pop 0:raise";
    for start in constructs.split(' ') {
        let is_reached = trace.iter().any(|entry| entry.starts_with(start));
        assert!(is_reached, "no chart reached `{start}`");
    }
    assert!(trace.iter().any(|entry| entry.contains("Err(")));
}
