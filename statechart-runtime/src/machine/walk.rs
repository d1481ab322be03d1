//! Walks through a machine's states, as iterators of a few bytes. An async machine keeps one across
//! the awaits of the blocks that it runs.

use core::marker::PhantomData;

use super::Leaves;
use super::shape::{Kind, Shape};

/// The active states below one, in the order of exit: that is the reverse of the order written.
pub struct Ascent<S: Shape, const R: usize> {
    leaves: Leaves<S, R>,
    top: u16,
    last: u16,
}

impl<S: Shape, const R: usize> Ascent<S, R> {
    #[inline]
    pub fn new(leaves: Leaves<S, R>, top: usize) -> Self {
        Self {
            leaves,
            top: top as u16,
            last: u16::MAX,
        }
    }
}

impl<S: Shape, const R: usize> Iterator for Ascent<S, R> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let innermost =
            |slot| S::ancestry(self.leaves.leaf(slot)).find(|&state| state < self.last.into());
        let state = S::slots(self.top.into()).filter_map(innermost).max()?;
        self.last = state as u16;
        (self.last > self.top).then_some(state)
    }
}

/// The active states in the order written, without the root.
pub struct Sweep<S: Shape, const R: usize> {
    leaves: Leaves<S, R>,
    slot: usize,
    last: usize,
}

impl<S: Shape, const R: usize> Sweep<S, R> {
    #[inline]
    pub fn new(leaves: Leaves<S, R>) -> Self {
        Self {
            leaves,
            slot: 0,
            last: 0,
        }
    }
}

impl<S: Shape, const R: usize> Iterator for Sweep<S, R> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.slot < R {
            // The numbers grow along the sweep, so the next is the outermost above the last.
            let (mut state, last) = (self.leaves.leaf(self.slot), self.last);
            while state > last {
                self.last = state;
                state = S::parent_of(state);
            }
            if self.last > last {
                return Some(self.last);
            }
            self.slot += 1;
        }
        None
    }
}

/// The states that an update visits with a leaf, outermost first. An ancestor of several regions goes
/// with its first.
pub struct Path<S> {
    leaf: u16,
    next: Option<u16>,
    shape: PhantomData<S>,
}

impl<S: Shape> Path<S> {
    /// Empty for a row that is no state's, as in a machine that is not running.
    #[inline]
    pub fn to_row(row: usize) -> Self {
        Self {
            leaf: row.wrapping_add(1) as u16,
            next: (row < S::STATES.len()).then_some(0),
            shape: PhantomData,
        }
    }
}

impl<S: Shape> Iterator for Path<S> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let leaf = usize::from(self.leaf);
        loop {
            let state = usize::from(self.next?);
            self.next = (state != leaf).then(|| S::child_toward(state, leaf) as u16);
            if S::slots(state).start == S::slots(leaf).start {
                return Some(state);
            }
        }
    }
}

/// One step of an entry whose targets are only known at run time.
#[derive(Clone, Copy)]
pub enum Descent {
    Enter(usize),
    /// Enter the descendants of this state by default.
    Default(usize),
}

/// The way from below a state down to some targets, in the order of entry.
pub struct Descents<'a, S> {
    targets: &'a [usize],
    top: u16,
    /// The state that was entered last, until it is known how it goes on below that.
    entered: Option<u16>,
    next: u16,
    shape: PhantomData<S>,
}

impl<'a, S: Shape> Descents<'a, S> {
    #[inline]
    pub fn new(top: usize, targets: &'a [usize]) -> Self {
        let top = top as u16;
        Self {
            targets,
            top,
            entered: Some(top),
            next: top + 1,
            shape: PhantomData,
        }
    }
}

impl<S: Shape> Iterator for Descents<'_, S> {
    type Item = Descent;

    fn next(&mut self) -> Option<Descent> {
        let has_target = |first: usize, last: usize| {
            self.targets
                .iter()
                .any(|target| (first..=last).contains(target))
        };
        if let Some(state) = self.entered.take().map(usize::from)
            && !has_target(state + 1, S::last_below(state))
        {
            self.next = S::last_below(state) as u16 + 1;
            return Some(Descent::Default(state));
        }
        let mut state = usize::from(self.next);
        while S::contains(self.top.into(), state) {
            if has_target(state, S::last_below(state))
                || S::NODES[S::parent_of(state)].kind == Kind::Parallel
            {
                self.entered = Some(state as u16);
                self.next = state as u16 + 1;
                return Some(Descent::Enter(state));
            }
            state = S::last_below(state) + 1;
        }
        None
    }
}
