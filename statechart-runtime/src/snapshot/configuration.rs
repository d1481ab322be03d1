//! Putting together a legal set of states from names that come in any order.

use core::marker::PhantomData;

use serde::de::Error;

use super::read::{refuse, twice};
use super::{ROOT, Schema};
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

    #[inline]
    pub fn add<E: Error>(&mut self, state: usize) -> Result<(), E> {
        if let Some(other) = self.states().find(|&other| !coexist::<S>(state, other)) {
            let [one, other] = [other, state].map(S::name_of);
            return refuse!(
                "illegal set of states: `{one}` and `{other}` cannot be active together; if one has moved, keep it where it was"
            );
        }
        if self.was_added(state) {
            return twice(S::name_of(state));
        }
        let slot = S::slots(state).start;
        self.added[slot] |= depth_bit::<S>(state);
        self.innermost[slot] = self.innermost[slot].max(state);
        Ok(())
    }

    /// For a state that can be active with the others: whether it is more than implied.
    #[inline]
    pub fn was_added(&self, state: usize) -> bool {
        self.added[S::slots(state).start] & depth_bit::<S>(state) != 0
    }

    pub fn is_active(&self, state: usize) -> bool {
        self.states().any(|inner| S::contains(state, inner))
    }

    #[inline]
    fn states(&self) -> impl Iterator<Item = usize> {
        self.innermost.into_iter().filter(|&state| state != ROOT)
    }

    /// The leaves, halted. A child or a region that the machine has gained is entered by default.
    #[inline]
    pub fn leaves<E: Error>(&self, schema: &Schema) -> Result<Leaves<S, R>, E> {
        let mut whole = Self {
            added: self.added,
            innermost: self.innermost,
            shape: PhantomData,
        };
        if const { !S::FLAT } {
            whole.enter_defaults(schema);
        }
        let mut leaves = Leaves::UNSTARTED;
        whole.states().for_each(|state| leaves.place(state));
        if leaves.is_unstarted() {
            refuse!("illegal set of states: a layer has none")
        } else {
            Ok(leaves)
        }
    }

    fn enter_defaults(&mut self, schema: &Schema) {
        for innermost in self.innermost {
            let lacks_children = |&state: &usize| {
                is_parallel::<S>(state) || state == innermost && !S::is_leaf(state)
            };
            for parent in S::ancestry(innermost).filter(lacks_children) {
                for child in S::children(parent) {
                    if self.is_active(child)
                        || !self.states().all(|other| coexist::<S>(child, other))
                    {
                        continue;
                    }
                    for &leaf in schema.states[parent]
                        .default_leaves
                        .iter()
                        .filter(|&&leaf| S::contains(child, leaf))
                    {
                        self.innermost[S::slots(leaf).start] = leaf;
                    }
                }
            }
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

#[inline]
fn coexist<S: Shape>(one: usize, other: usize) -> bool {
    let common = S::ancestry(one).find(|&above| S::contains(above, other));
    common.is_some_and(|above| above == one || above == other || is_parallel::<S>(above))
}

/// States nest at most 64 deep.
#[inline]
fn depth_bit<S: Shape>(state: usize) -> u128 {
    1 << S::ancestry(state).count()
}
