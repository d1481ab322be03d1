//! One update's way through the active states.

use super::Shape;

/// Which states an update may still visit, where a transition can happen with some to go.
///
/// For each slot, the outermost state whose visit has ended. Along the way to a leaf the numbers
/// grow, so the visit has also ended for every higher one.
pub struct Visit<const R: usize>([u16; R]);

impl<const R: usize> Visit<R> {
    pub const EMPTY: Self = Self([u16::MAX; R]);

    /// Ends the visit of `state` and of everything inside it.
    #[inline]
    pub fn end_at<S: Shape>(&mut self, state: usize) {
        self.end::<S>(state, state);
    }

    /// Ends the visit of everything inside `state`.
    #[inline]
    pub fn end_below<S: Shape>(&mut self, state: usize) {
        self.end::<S>(state, state + 1);
    }

    #[inline]
    fn end<S: Shape>(&mut self, region: usize, from: usize) {
        for ended in &mut self.0[S::slots(region)] {
            *ended = (*ended).min(from as u16);
        }
    }

    #[inline]
    pub fn has_ended<S: Shape>(&self, state: usize) -> bool {
        usize::from(self.0[S::slots(state).start]) <= state
    }
}
