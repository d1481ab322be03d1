//! What the code generated for `sequence!` and `run` calls.

use core::time::Duration;

use super::Sequence;
pub use super::{closure::*, inert::*, named::*, position::*, ranges::*, results::*, time::*};
pub use crate::machine::{Cuts, Lap, Nanos, OnDrop, Piece};

/// Seals [`Sequence`], and holds the method that it must not show.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a sequence",
    label = "only `sequence!` makes one"
)]
pub trait Sealed<C: ?Sized, T = ()>: Timed {
    fn __resume(&mut self, ctx: &mut C, dt: Duration, piece: Piece) -> Resumed<T>;
}

/// An update that the host has called.
#[inline(always)]
pub fn update<C: ?Sized, T, S: Sealed<C, T> + ?Sized>(
    sequence: &mut S,
    ctx: &mut C,
    dt: Duration,
) -> Resumed<T> {
    sequence.__resume(ctx, dt, Piece::whole(Nanos::new(dt)))
}

/// What a body is asked to do.
#[derive(Clone, Copy)]
pub enum Call {
    Update(Duration, Piece),
    Cancel,
}

/// How many rounds a `loop` or `while` may make in one update before its next `run!` yields.
pub const ROUNDS_PER_UPDATE: u64 = 1_000_000;

const KEPT: &str = "a sequence stores each kept local before it waits";

#[inline]
pub fn take<T>(field: &mut Option<T>) -> T {
    field.take().expect(KEPT)
}

#[inline]
pub fn borrow<T>(field: &mut Option<T>) -> &mut T {
    field.as_mut().expect(KEPT)
}

/// Keeps a `return` that a macro hides in `body` from leaving the caller.
#[inline(always)]
pub fn call_now<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// Of the errors in one call of a machine, the first is reported.
#[inline]
pub fn keep_first<E>(first: &mut Option<E>, error: E) {
    first.get_or_insert(error);
}

#[inline]
pub fn resume<C: ?Sized, T, S: Sequence<C, T> + ?Sized>(
    inner: &mut S,
    ctx: &mut C,
    dt: Duration,
    piece: Piece,
) -> Resumed<T> {
    inner.__resume(ctx, dt, piece)
}

#[inline]
pub fn cancel<C: ?Sized, T, S: Sequence<C, T> + ?Sized>(inner: &mut S, ctx: &mut C) {
    inner.cancel(ctx);
}

/// The `f` of `step!`. It saturates by a branch, which keeps the test off the chain of additions.
#[inline]
pub const fn count_up(frames: &mut u32) -> u32 {
    let now = *frames;
    if let Some(next) = now.checked_add(1) {
        *frames = next;
    }
    now
}

/// Whether this was the last frame.
#[inline]
pub const fn count_down(frames: &mut u32) -> bool {
    if *frames <= 1 {
        return true;
    }
    *frames -= 1;
    false
}
