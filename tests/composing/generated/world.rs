//! Part of the generated program: gives two machines the same calls, and compares what they do.

pub use std::time::Duration;

use statechart_runtime::traits::Machine;
use statechart_runtime::{Outcome, Status};

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub enum Event {
    A,
    B,
    C,
    D,
    Shared,
    Kept(u8),
}

pub trait Subject: Machine + Default {
    fn update(&mut self, world: &mut World, dt: Duration) -> Result<Status, Failure>;
    fn send(&mut self, world: &mut World, event: Event) -> Result<Outcome<Event>, Failure>;
    fn stop(&mut self, world: &mut World) -> Result<(), Failure>;
    fn draw(&self, drawn: &mut Vec<usize>);
    fn reload(&mut self);
}

/// Where the rules are that may take an error.
#[derive(Clone, Copy, Debug)]
pub enum Reach {
    /// Children that are entered again are offered the error of their exit, and a new inner machine is not.
    Nowhere,
    Machine,
    /// Only the guard of an `on` leaves an inner machine with nothing more to do.
    Lane,
}

#[derive(Debug)]
pub struct Failure {
    state: u64,
    place: u64,
    reach: Reach,
}

impl Failure {
    /// Whether a rule may take it. `lane` and `machine` have a bit for each state of the rule's own.
    pub fn is_for(&self, lane: u64, machine: u64) -> bool {
        let takers = match self.reach {
            Reach::Nowhere => 0,
            Reach::Machine => lane & machine,
            Reach::Lane => lane,
        };
        takers >> self.state & 1 == 1
    }
}

/// The context of one call.
#[derive(Default)]
pub struct World {
    /// Differs from one call to the next.
    step: u64,
    /// The one state whose code may fail, once.
    fragile: u64,
    has_failed: bool,
    has_raised: bool,
    followers: Vec<usize>,
    /// Each with its lane.
    notes: Vec<(usize, String)>,
}

impl World {
    pub fn note(&mut self, lane: usize, entry: impl Into<String>) {
        self.notes.push((lane, entry.into()));
    }

    /// Depends only on the call and on the `place` that asks.
    pub fn chance(&self, place: u64, odds: u8) -> bool {
        fastrand::Rng::with_seed(self.step << 16 | place).u8(..odds) == 0
    }

    pub fn risk(&mut self, state: u64, place: u64, reach: Reach) -> Result<bool, Failure> {
        if state != self.fragile || self.has_failed || !self.chance(place, 2) {
            return Ok(true);
        }
        self.has_failed = true;
        Err(Failure {
            state,
            place,
            reach,
        })
    }

    /// True twice for each `state`, unless one of the states with a bit in `before` has failed.
    pub fn may_follow(&mut self, state: usize, before: u64) -> bool {
        self.followers.push(state);
        let count = self.followers.iter().filter(|&&it| it == state).count();
        count <= 2 && !(self.has_failed && before >> self.fragile & 1 == 1)
    }

    /// True once in a call.
    pub fn may_raise(&mut self) -> bool {
        !std::mem::replace(&mut self.has_raised, true)
    }
}

fn life<M: Subject>(seed: u64) -> Vec<String> {
    use Event::*;
    let mut random = fastrand::Rng::with_seed(seed);
    let mut machine = M::default();
    let mut trace = Vec::new();
    for turn in (0..60).rev() {
        let world = &mut World {
            step: random.u64(..1 << 40),
            fragile: random.u64(..20),
            ..World::default()
        };
        let dt = Duration::from_millis(random.u64(..25));
        let event = [A, B, C, D, Shared, Kept(turn), Kept(turn)][random.usize(..7)];
        let result = match random.u8(..8) {
            _ if turn == 0 => format!("stop {:?}", machine.stop(world)),
            0..5 => format!("send {event:?} {:?}", machine.send(world, event)),
            _ => format!("update {:?}", machine.update(world, dt)),
        };
        machine.reload();
        let mut drawn = Vec::new();
        machine.draw(&mut drawn);
        let (deadline, is_finished) = (machine.next_deadline(), machine.is_finished());
        trace.push(format!("{result} {drawn:?} {deadline:?} {is_finished}"));
        world.notes.sort_by_key(|&(lane, _)| lane);
        trace.extend(world.notes.drain(..).map(|(_, entry)| entry));
    }
    trace
}

/// The trace that both machines have.
pub fn compare<InPlace: Subject, Composed: Subject>(seed: u64) -> Vec<String> {
    let mut whole = Vec::new();
    for number in 0..30 {
        let expected = life::<InPlace>(seed * 1000 + number);
        let found = life::<Composed>(seed * 1000 + number);
        if let Some(at) = (0..expected.len()).find(|&at| expected.get(at) != found.get(at)) {
            let before = &expected[at.saturating_sub(20)..at];
            let [expected, found] = [&expected, &found].map(|it| &it[at..it.len().min(at + 20)]);
            panic!(
                "seed {seed}, life {number}, after {before:?}\nin place {expected:?}\ncomposed {found:?}"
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
    let constructs = "1:on 1:when 1:after 1:every 1:done 1:finally 1:enter 2:enter 0:host-done 0:push 0:pop 0:raise \
                      0:always 1:always 0:back 1:back 0:kept 1:kept 0:shared 0:on_error 1:on_error 1:pause 1:resume";
    for start in constructs.split(' ') {
        let is_reached = trace.iter().any(|entry| entry.starts_with(start));
        assert!(is_reached, "no chart reached `{start}`");
    }
    assert!(trace.iter().any(|entry| entry.contains("Err(")));
    assert!(trace.iter().any(|entry| entry.contains("Deferred")));
}
