//! The ranges that a `for` can count over in a `run` or a named sequence, where they are saved.

use core::mem;
use core::ops::{Range, RangeFrom, RangeInclusive};

/// A range whose type is not written in it.
#[diagnostic::on_unimplemented(
    message = "a `for` that waits in a `run` or a named sequence takes a range of integers",
    label = "write `0..len` and index inside the loop, or write the type in the range: `0u8..n`"
)]
pub trait IndexRange {
    /// The first index, and how many there are.
    fn bounds(self) -> (usize, usize);
}

impl IndexRange for Range<usize> {
    fn bounds(self) -> (usize, usize) {
        (self.start, self.len())
    }
}

impl IndexRange for RangeInclusive<usize> {
    fn bounds(self) -> (usize, usize) {
        (*self.start(), self.size_hint().0)
    }
}

impl IndexRange for RangeFrom<usize> {
    fn bounds(self) -> (usize, usize) {
        (self.start..=usize::MAX).bounds()
    }
}

#[inline]
pub fn index_range(range: impl IndexRange) -> (usize, usize) {
    range.bounds()
}

#[inline]
pub fn next_index(next: &mut usize, left: &mut usize) -> Option<usize> {
    *left = left.checked_sub(1)?;
    Some(mem::replace(next, next.wrapping_add(1)))
}

/// A range whose integer type is written in it. Its count may not fit that type, so it is kept as
/// its next and its last value, and is used up once the next is the greater.
pub trait TypedRange<N> {
    fn next_and_last(self) -> (N, N);
}

pub trait Integer: Copy + Ord {
    const USED_UP: (Self, Self);
    fn successor(self) -> Self;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Integer for $integer {
            const USED_UP: (Self, Self) = (1, 0);

            #[inline]
            fn successor(self) -> Self {
                self + 1
            }
        }

        impl TypedRange<$integer> for RangeFrom<$integer> {
            #[inline]
            fn next_and_last(self) -> ($integer, $integer) {
                (self.start, <$integer>::MAX)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 isize);

impl<N: Integer> TypedRange<N> for Range<N>
where
    Self: DoubleEndedIterator<Item = N>,
{
    #[inline]
    fn next_and_last(mut self) -> (N, N) {
        let next = self.start;
        self.next_back().map_or(N::USED_UP, |last| (next, last))
    }
}

impl<N: Integer> TypedRange<N> for RangeInclusive<N> {
    #[inline]
    fn next_and_last(self) -> (N, N) {
        self.into_inner()
    }
}

#[inline]
pub fn next_integer<N: Integer>(next: &mut N, last: &mut N) -> Option<N> {
    let now = (next <= last).then_some(*next)?;
    if now == *last {
        (*next, *last) = N::USED_UP;
    } else {
        *next = now.successor();
    }
    Some(now)
}
