//! What the generated program checks of each pair of machines.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::hash::Hash;
pub use std::time::Duration;

use statechart_explore::{Call, Explorer, Failure, Time};
use statechart_runtime::trace::{ActiveState, Report, Traced};
use statechart_runtime::traits::Machine;

const STEP: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    A,
    B,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits {
    pub flag: bool,
    /// Whether an event is on its way to the second machine.
    pub mail: bool,
}

pub trait Subject: Machine + Clone + Eq + Hash + 'static {
    fn send(&mut self, bits: &mut Bits, now: Duration, event: Event);
    fn update(&mut self, bits: &mut Bits, now: Duration, dt: Duration);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct World<A, B> {
    pub first: A,
    pub second: B,
    pub bits: Bits,
    /// For a first machine with `clock`. It stays zero in an explorer.
    pub now: Duration,
}

fn describe(report: &Report) -> String {
    fn tree(active: &ActiveState) -> String {
        let inner = active.inner.as_deref().map(describe).unwrap_or_default();
        let children = String::from_iter(active.children.iter().map(tree));
        let waits = if active.waiting_at.is_some() { "*" } else { "" };
        format!("{}{waits}({inner}{children})", active.state.name)
    }
    let layers = report.covered.iter().chain(&report.root).map(tree);
    layers.chain(report.deferred.clone()).collect()
}

impl<A: Subject, B: Subject> World<A, B> {
    /// All but the clocks.
    fn configuration(&self) -> String {
        let [first, second] = [self.first.report(), self.second.report()].map(|it| describe(&it));
        format!("{first} {second} {:?}", self.bits)
    }

    fn act(&mut self, action: usize) {
        match action {
            0 => self.first.send(&mut self.bits, self.now, Event::A),
            1 => self.first.send(&mut self.bits, self.now, Event::B),
            2 => self.second.send(&mut self.bits, self.now, Event::A),
            _ if std::mem::take(&mut self.bits.mail) => {
                self.second.send(&mut self.bits, self.now, Event::B)
            }
            _ => {}
        }
    }

    fn update(&mut self, machine: usize, dt: Duration) {
        match machine {
            0 => self.first.update(&mut self.bits, self.now, dt),
            _ => self.second.update(&mut self.bits, self.now, dt),
        }
    }

    /// A fixed step, which waits while anything is due, so that timers are on time.
    fn step(&mut self, dt: Duration) -> Duration {
        let deadlines = [self.first.next_deadline(), self.second.next_deadline()];
        let is_due = deadlines.contains(&Some(Duration::ZERO));
        let dt = dt * u32::from(!is_due);
        (0..2).for_each(|machine| self.update(machine, dt));
        dt
    }

    /// With the public methods alone. `owed` is the time that has passed for each machine with no code run.
    fn replay(&mut self, call: Call, time: Duration, owed: &mut [Duration; 2]) {
        self.now = time;
        match call {
            Call::Start => {}
            Call::Action(action) => self.act(action),
            Call::Pass(machine, dt) => owed[machine] += dt,
            Call::Update(machine, dt) => {
                let dt = dt + std::mem::take(&mut owed[machine]);
                self.now -= dt;
                self.update(machine, dt);
            }
        }
    }
}

/// Gives `false` if the world is too large.
pub fn check<A: Subject, B: Subject>(seed: u64, start: fn() -> World<A, B>) -> bool {
    let acting = || Explorer::new(start).actions(0..4, World::act);
    let any_time = || {
        (acting().max_states(3_000))
            .machine(|w| &mut w.first, |w, dt| w.update(0, dt))
            .machine(|w| &mut w.second, |w, dt| w.update(1, dt))
    };
    let worlds = RefCell::new(HashSet::new());
    let note = |world: &World<A, B>| {
        if !worlds.borrow().contains(world) {
            worlds.borrow_mut().insert(world.clone());
        }
        true
    };
    let noted = || BTreeSet::from_iter(worlds.take().iter().map(World::configuration));
    let proof = match any_time().always("noted", note).run() {
        Ok(proof) => proof,
        Err(Failure::Inconclusive(reason)) if reason.contains("limit") => return false,
        Err(failure) => panic!("seed {seed}: {failure}"),
    };
    let reached = noted();
    println!(
        "seed {seed}: {} states, {} configurations",
        proof.states,
        reached.len()
    );

    let stepping = (acting().time(Time::Step(STEP)))
        .machine(|w| &mut w.first, |w, dt| _ = w.step(dt))
        .machine(|w| &mut w.second, |_, _| ());
    stepping.always("noted", note).prove();
    let stepped = noted();
    // These runs owe nothing to the explorer, which also tidies clocks under `Time::Step`.
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..20 {
        let mut world = start();
        for _ in 0..50 {
            match random.usize(..8) {
                action @ ..4 => world.act(action),
                _ => {
                    let dt = world.step(STEP);
                    world.now += dt;
                }
            }
            let configuration = world.configuration();
            assert!(
                stepped.contains(&configuration),
                "seed {seed}: {configuration}"
            );
        }
    }
    let missed = Vec::from_iter(stepped.difference(&reached));
    assert!(missed.is_empty(), "seed {seed}: {missed:#?}");

    for path in &proof.paths {
        let (mut world, mut owed) = (start(), [Duration::ZERO; 2]);
        for (index, step) in path.iter().enumerate() {
            world.replay(step.call, step.time, &mut owed);
            if owed == [Duration::ZERO; 2] {
                let configurations = [&world, &step.world].map(World::configuration);
                let calls = Vec::from_iter(path[..=index].iter().map(|it| it.call));
                assert_eq!(
                    configurations[0], configurations[1],
                    "seed {seed}: {calls:?}"
                );
            }
        }
    }

    let forbidden = random.choice(&stepped).unwrap();
    let avoiding = any_time().always("avoided", |w| w.configuration() != *forbidden);
    let result = avoiding.run();
    assert!(
        matches!(result, Err(Failure::Counterexample(_))),
        "seed {seed}: {result:?}"
    );
    true
}
