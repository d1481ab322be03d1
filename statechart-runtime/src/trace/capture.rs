//! Collects one thread's steps.

use core::cell::RefCell;
use core::mem;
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
    CAPTURES.with_borrow_mut(|captures| captures.push(Capture::default()));
    recorder::add_listener();
    let _listening = Listening;
    work();
    let own = CAPTURES.with_borrow_mut(|captures| captures.last_mut().map(mem::take));
    own.unwrap_or_default().steps
}

/// Ends a capture, also when a panic leaves it.
struct Listening;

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
