//! A set of states, as bits.

/// Holds the states whose numbers are below `8 * BYTES`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateSet<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> StateSet<BYTES> {
    pub const EMPTY: Self = Self([0; BYTES]);

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0 == [0; BYTES]
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.iter().map(|byte| byte.count_ones() as usize).sum()
    }

    #[inline]
    pub fn contains(&self, state: usize) -> bool {
        self.0
            .get(state / 8)
            .is_some_and(|byte| byte >> (state % 8) & 1 != 0)
    }

    #[inline]
    pub fn set(&mut self, state: usize, is_member: bool) {
        if let Some(byte) = self.0.get_mut(state / 8) {
            *byte = *byte & !(1 << (state % 8)) | u8::from(is_member) << (state % 8);
        }
    }
}
