//! The context of the machines that take events.

/// Remembers which blocks ran, in what order, at two or three instructions a block.
///
/// Each region has its own lane, since libraries interleave the blocks of regions differently.
/// Every operation can be undone, so a lane never forgets a wrong block.
#[derive(Clone, Copy, Default)]
pub struct Trace([u64; 8]);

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

    /// A guard: false where the two bits from `bit` on are clear.
    #[inline]
    pub fn allows(&self, lane: usize, bit: u32) -> bool {
        (self.0[lane] >> bit) & 3 != 0
    }

    pub fn digest(&self) -> u64 {
        let lanes = self.0.iter();
        lanes.fold(0, |digest: u64, lane| digest.rotate_left(7) ^ lane)
    }
}
