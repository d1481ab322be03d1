//! What a named sequence offers to the `run` or the named sequence that stores it.

use core::time::Duration;

use super::support::{Call, Carry, Step};

/// A named sequence's body.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a sequence over the context `{C}`")]
pub trait Named<C: ?Sized, T> {
    fn call<const CARRY: bool>(&mut self, ctx: &mut C, call: Call, carry: &mut Carry) -> Step<T>;
}

/// Calls a body through its `Fn` bound. The context's type may hide lifetimes, which an `impl`
/// header refuses and a function pointer's type accepts, so that bound is what ties it to `C`.
#[inline(always)]
pub fn call_body<S, C: ?Sized, T, F: Fn(&mut S, &mut C, Call, &mut Carry) -> Step<T>>(
    body: F,
    sequence: &mut S,
    ctx: &mut C,
    call: Call,
    carry: &mut Carry,
) -> Step<T> {
    body(sequence, ctx, call, carry)
}

/// A named sequence's timed waits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a named sequence",
    label = "keep it in a local with a written type, and pass that local's name to `run!`"
)]
pub trait Timed {
    /// Whether it, or a named sequence that it calls, has a timed wait.
    const NEEDS_TIME: bool;
    fn deadline(&self) -> Option<Duration>;
    fn pass_time<const CARRY: bool>(&mut self, dt: Duration);
}
