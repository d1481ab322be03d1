//! Collects one thread's steps.

use core::cell::RefCell;
use std::collections::BTreeSet;
use std::vec::Vec;

use super::{Step, recorder};

#[derive(Default)]
pub(super) struct Capture {
    pub steps: Vec<Step>,
    /// The instances that have appeared in it.
    pub appeared: BTreeSet<u64>,
}

std::thread_local! {
    /// Outermost first.
    static CAPTURES: RefCell<Vec<Capture>> = const { RefCell::new(Vec::new()) };
}

/// Runs `work`, and gives the steps that machines took on this thread meanwhile.
///
/// Each instance's first step is an [`Appear`](super::StepKind::Appear), so a machine may have been
/// started before. The environment's variables do not change the result.
pub fn capture(work: impl FnOnce()) -> Vec<Step> {
    let listening = Listening::begin();
    work();
    listening.steps()
}

/// Ends a capture, also when a panic leaves it.
struct Listening;

impl Listening {
    fn begin() -> Self {
        CAPTURES.with_borrow_mut(|captures| captures.push(Capture::default()));
        recorder::add_listener();
        Self
    }

    fn steps(self) -> Vec<Step> {
        CAPTURES.with_borrow_mut(|captures| {
            let last = captures.last_mut();
            last.map_or(Vec::new(), |capture| core::mem::take(&mut capture.steps))
        })
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        recorder::remove_listener();
        CAPTURES.with_borrow_mut(Vec::pop);
    }
}

/// Visits this thread's captures. A thread that is ending has none.
pub(super) fn for_each(visit: impl FnMut(&mut Capture)) {
    let _ = CAPTURES.try_with(|captures| captures.borrow_mut().iter_mut().for_each(visit));
}

pub(super) fn is_active() -> bool {
    let mut is_active = false;
    for_each(|_| is_active = true);
    is_active
}
