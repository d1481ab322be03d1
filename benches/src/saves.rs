//! Saving and loading a small machine, beside an enum of the same values with serde's derives.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use statechart_runtime::state_machine;

use crate::Run;

const LOOK_EVERY: Duration = Duration::from_millis(500);
const GUARDS: u32 = 64;

state_machine! {
    #[snapshot]
    pub machine Guard {
        new(level: u32, first: u8);
        update(dt: Duration);
        initial Patrol(first);
        pub let health: u32 = 50 + level;
        pub let gold: u32 = 20 * level;

        state Patrol(pub waypoint: u8) {
            let looks: u8 = 0;
            every 500ms { *looks += 1; }
            after 2s => Rest;
        }
        state Rest { after 1s => Patrol(0); }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Derived {
    health: u32,
    gold: u32,
    state: DerivedState,
}

#[derive(Serialize, Deserialize)]
enum DerivedState {
    Patrol {
        waypoint: u8,
        looks: u8,
        elapsed: Duration,
        next_look: Duration,
    },
    Rest {
        elapsed: Duration,
    },
}

pub trait Saved: Serialize + DeserializeOwned + 'static {
    /// A guard who has been on patrol for less than half a second.
    fn patrolling(level: u32, waypoint: u8, elapsed: Duration) -> Self;
    fn digest(&self) -> u32;
}

impl Saved for Guard {
    fn patrolling(level: u32, waypoint: u8, elapsed: Duration) -> Self {
        let mut guard = Self::new(level, waypoint);
        guard.update(elapsed);
        guard
    }

    fn digest(&self) -> u32 {
        let own = self.data::<GuardData>().map_or(0, |it| it.health + it.gold);
        own + self
            .data::<GuardPatrolData>()
            .map_or(0, |it| it.waypoint.into())
    }
}

impl Saved for Derived {
    fn patrolling(level: u32, waypoint: u8, elapsed: Duration) -> Self {
        let state = DerivedState::Patrol {
            waypoint,
            looks: 0,
            elapsed,
            next_look: LOOK_EVERY.saturating_sub(elapsed),
        };
        Self {
            health: 50 + level,
            gold: 20 * level,
            state,
        }
    }

    fn digest(&self) -> u32 {
        match self.state {
            DerivedState::Patrol { waypoint, .. } => self.health + self.gold + u32::from(waypoint),
            DerivedState::Rest { .. } => self.health + self.gold,
        }
    }
}

pub const LOAD_POSTCARD: u8 = 0;
pub const LOAD_JSON: u8 = 1;
pub const SAVE_JSON: u8 = 2;

fn guards<T: Saved>() -> impl Iterator<Item = T> {
    (1..=GUARDS)
        .map(|level| T::patrolling(level, (level % 8) as u8, Duration::from_millis(7) * level))
}

/// The mean bytes of a save in postcard: ours, and the derived one.
#[must_use]
pub fn postcard_bytes() -> [f64; 2] {
    fn mean<T: Saved>() -> f64 {
        let bytes: usize = guards::<T>()
            .map(|it| postcard::to_allocvec(&it).map_or(0, |save| save.len()))
            .sum();
        bytes as f64 / f64::from(GUARDS)
    }
    [mean::<Guard>(), mean::<Derived>()]
}

struct Saves<T, const WORK: u8> {
    /// Each with its save.
    guards: Vec<(T, Vec<u8>)>,
    buffer: Vec<u8>,
    steps: usize,
    sum: u32,
}

impl<T: Saved, const WORK: u8> Run for Saves<T, WORK> {
    fn advance(&mut self, steps: usize) {
        for step in self.steps..self.steps + steps {
            let (guard, save) = &self.guards[step % GUARDS as usize];
            let digest = |loaded: T| std::hint::black_box(&loaded).digest();
            let digest = match WORK {
                LOAD_POSTCARD => postcard::from_bytes(save)
                    .map(digest)
                    .expect("a save loads"),
                LOAD_JSON => serde_json::from_slice(save)
                    .map(digest)
                    .expect("a save loads"),
                _ => {
                    self.buffer.clear();
                    serde_json::to_writer(&mut self.buffer, guard).expect("a guard is saved");
                    guard.digest()
                }
            };
            self.sum = self.sum.wrapping_add(digest);
        }
        self.steps += steps;
    }

    fn outcome(&self) -> u64 {
        self.sum.into()
    }

    fn machine_size(&self) -> usize {
        size_of::<T>()
    }
}

pub fn start<T: Saved, const WORK: u8>() -> Box<dyn Run> {
    let with_save = |guard: T| {
        let save = match WORK {
            LOAD_POSTCARD => postcard::to_allocvec(&guard).expect("a guard is saved"),
            _ => serde_json::to_vec(&guard).expect("a guard is saved"),
        };
        (guard, save)
    };
    Box::new(Saves::<T, WORK> {
        guards: guards().map(with_save).collect(),
        buffer: Vec::new(),
        steps: 0,
        sum: 0,
    })
}

/// The harness alone.
impl Saved for () {
    fn patrolling(_: u32, _: u8, _: Duration) {}

    fn digest(&self) -> u32 {
        0
    }
}
