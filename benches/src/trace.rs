//! The context of the machines that take events.

/// Remembers which blocks ran, in what order, at two or three instructions a block.
///
/// Each region has its own lane, since libraries interleave the blocks of regions differently.
/// Every operation can be undone, so a lane never forgets a wrong block.
#[derive(Clone, Copy, Default)]
pub struct Trace([u64; 3]);

impl Trace {
    #[inline]
    pub fn add(&mut self, lane: usize, mark: u64) {
        self.0[lane] = self.0[lane].rotate_left(5).wrapping_add(mark);
    }

    #[inline]
    pub fn flip(&mut self, lane: usize, mark: u64) {
        self.0[lane] = self.0[lane].rotate_left(11) ^ mark;
    }

    #[inline]
    pub fn scale(&mut self, lane: usize, mark: u64) {
        self.0[lane] = self.0[lane].wrapping_mul(5).wrapping_add(mark);
    }

    #[inline]
    pub fn fold(&mut self, lane: usize, mark: u64) {
        self.0[lane] = mark.wrapping_sub(self.0[lane].swap_bytes());
    }

    pub fn digest(&self) -> u64 {
        self.0[0] ^ self.0[1].rotate_left(21) ^ self.0[2].rotate_left(42)
    }
}
