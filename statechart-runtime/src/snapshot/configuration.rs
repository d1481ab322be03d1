//! Putting together a legal set of states from names that come in any order.

use core::marker::PhantomData;

use super::ROOT;
use super::problem::Problem;
use crate::machine::{Kind, Leaves, Shape};

/// States that can be active together. Each implies its ancestors.
pub struct Configuration<S, const R: usize> {
    /// The innermost so far in each slot.
    innermost: [usize; R],
    /// For each slot, a bit for the depth of each state that was added.
    added: [u128; R],
    shape: PhantomData<S>,
}

impl<S: Shape, const R: usize> Configuration<S, R> {
    pub const EMPTY: Self = Self {
        innermost: [ROOT; R],
        added: [0; R],
        shape: PhantomData,
    };

    pub fn add(&mut self, state: usize) -> Result<(), Problem<'static>> {
        let name = S::name_of(state);
        if let Some(other) = self.states().find(|&other| !coexist::<S>(state, other)) {
            return Err(Problem::Exclusive(S::name_of(other), name));
        }
        if self.was_added(state) {
            return Err(Problem::Twice(name));
        }
        let slot = S::slots(state).start;
        self.added[slot] |= depth_bit::<S>(state);
        self.innermost[slot] = self.innermost[slot].max(state);
        Ok(())
    }

    /// For a state that can be active with the others: whether it is more than implied.
    pub fn was_added(&self, state: usize) -> bool {
        self.added[S::slots(state).start] & depth_bit::<S>(state) != 0
    }

    pub fn is_active(&self, state: usize) -> bool {
        self.states().any(|inner| S::contains(state, inner))
    }

    fn states(&self) -> impl Iterator<Item = usize> {
        self.innermost.into_iter().filter(|&state| state != ROOT)
    }

    /// The leaves, halted, if no active state lacks a child or a region.
    pub fn leaves(&self) -> Result<Leaves<S, R>, Problem<'static>> {
        let mut leaves = Leaves::UNSTARTED;
        for state in self.states() {
            for parallel in S::ancestry(state).filter(|&it| is_parallel::<S>(it)) {
                if let Some(region) = S::children(parallel).find(|&it| !self.is_active(it)) {
                    let [parallel, region] = [parallel, region].map(S::name_of);
                    return Err(Problem::NoRegion { parallel, region });
                }
            }
            if !S::is_leaf(state) {
                return Err(Problem::NoChild(S::name_of(state)));
            }
            leaves.place(state);
        }
        if leaves.is_unstarted() {
            Err(Problem::NoState)
        } else {
            Ok(leaves)
        }
    }

    /// What a history of `parent` holds, when all the states are below that. They need not be
    /// whole, since a history enters the rest by default.
    pub fn as_history(&self, parent: usize, deep: bool) -> [usize; R] {
        let mut memory = [ROOT; R];
        let Some(first) = self.states().next() else {
            return memory;
        };
        if deep {
            let slots = &self.innermost[S::slots(parent)];
            memory[..slots.len()].copy_from_slice(slots);
            // An empty first slot would say that nothing is remembered.
            memory.swap(0, S::slots(first).start - S::slots(parent).start);
        } else if is_parallel::<S>(parent) {
            memory[0] = parent + 1;
        } else {
            memory[0] = S::child_toward(parent, first);
        }
        memory
    }
}

fn is_parallel<S: Shape>(state: usize) -> bool {
    S::NODES[state].kind == Kind::Parallel
}

fn coexist<S: Shape>(one: usize, other: usize) -> bool {
    let common = S::ancestry(one).find(|&above| S::contains(above, other));
    common.is_some_and(|above| above == one || above == other || is_parallel::<S>(above))
}

/// States nest at most 64 deep.
fn depth_bit<S: Shape>(state: usize) -> u128 {
    1 << S::ancestry(state).count()
}
