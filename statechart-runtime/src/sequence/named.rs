//! What a named sequence offers to the `run` or the named sequence that stores it.

use super::support::{Call, Resumed};

/// Calls a body through its `Fn` bound. The context's type may hide lifetimes, which an `impl`
/// header refuses and a function pointer's type accepts, so that bound is what ties it to `C`.
#[inline(always)]
pub fn call_body<S, C: ?Sized, T, F: Fn(&mut S, &mut C, Call) -> Resumed<T>>(
    body: F,
    sequence: &mut S,
    ctx: &mut C,
    call: Call,
) -> Resumed<T> {
    body(sequence, ctx, call)
}

/// A sequence that can be stored inline.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a named sequence",
    label = "keep it in a local with a written type, and pass that local's name to `run!`"
)]
pub trait Named {
    /// Whether it, or a sequence that it runs, may have a timed wait.
    const NEEDS_TIME: bool;
}
