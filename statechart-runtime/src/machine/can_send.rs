//! `can_send`: which states `send` would ask, and what it would make of their rules.

use super::shape::ROOT;
use super::{Leaves, Shape};

/// What the first rule of a state that matches an event would do.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Verdict {
    #[default]
    NoRule,
    /// A plain block runs, or an inner machine handles it.
    Block,
    Transition,
    /// A `push` or a `pop` that the stack would refuse.
    Refused,
    Defer,
    /// A `defer` that finds the queue full.
    NoRoom,
    /// A guard fails, or an inner machine's stack refuses, which ends the choice.
    Failed,
}

pub struct Asking<S: Shape, const R: usize> {
    leaves: Leaves<S, R>,
    slot: usize,
    /// For each slot, the outermost state that has been asked on the way up from its leaf.
    reached: [usize; R],
    verdicts: [Verdict; R],
}

impl<S: Shape, const R: usize> Asking<S, R> {
    pub fn new(leaves: Leaves<S, R>) -> Self {
        let slot = if leaves.is_running() { 0 } else { R };
        Self {
            leaves,
            slot,
            reached: [usize::MAX; R],
            verdicts: [Verdict::NoRule; R],
        }
    }

    /// The next state to ask. Its verdict goes to [`Self::answer`].
    pub fn next_state(&mut self) -> Option<usize> {
        while self.slot < R {
            let slot = self.slot;
            let state = match self.reached[slot] {
                usize::MAX => Some(self.leaves.leaf(slot)).filter(|&leaf| leaf != ROOT),
                asked => (asked != ROOT && self.verdicts[slot] == Verdict::NoRule)
                    .then(|| S::parent_of(asked)),
            };
            // An ancestor that an earlier region got to would give the same answer again.
            let is_new = |&state: &usize| {
                (S::slots(state).start..slot).all(|earlier| self.reached[earlier] > state)
            };
            if let Some(state) = state.filter(is_new) {
                self.reached[slot] = state;
                return Some(state);
            }
            self.slot += 1;
        }
        None
    }

    pub fn answer(&mut self, verdict: Verdict) {
        if verdict == Verdict::Failed {
            let state = core::mem::replace(&mut self.reached[self.slot], ROOT);
            for slot in (0..self.slot).filter(|&slot| S::contains(self.reached[slot], state)) {
                self.verdicts[slot] = Verdict::NoRule;
            }
        }
        self.verdicts[self.slot] = verdict;
    }

    /// `Block` if the event would be handled, `Defer` if it would be kept, and otherwise why not.
    ///
    /// A refused rule conflicts with every transition, and of two the later wins only from inside
    /// the earlier one's state.
    pub fn verdict(&self) -> Verdict {
        let moves = || {
            (0..R).filter(|&slot| {
                matches!(self.verdicts[slot], Verdict::Transition | Verdict::Refused)
            })
        };
        let displaces =
            |earlier: usize, later: usize| S::contains(self.reached[earlier], self.reached[later]);
        let winner = moves().reduce(|earlier, later| {
            if displaces(earlier, later) {
                later
            } else {
                earlier
            }
        });
        match winner.map(|slot| self.verdicts[slot]) {
            _ if self.verdicts.contains(&Verdict::Block) => Verdict::Block,
            Some(Verdict::Transition) => Verdict::Block,
            _ => [Verdict::Defer, Verdict::NoRoom, Verdict::Failed]
                .into_iter()
                .find(|it| self.verdicts.contains(it))
                .or(winner.map(|_| Verdict::Failed))
                .unwrap_or_default(),
        }
    }
}
