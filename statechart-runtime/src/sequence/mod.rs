//! Coroutine-style sequences.

#[doc(hidden)]
pub mod support;

use core::time::Duration;

use crate::Status;

/// Behaviour that unfolds over many updates, with a context `C` lent to each. Made by
/// [`sequence!`](crate::sequence!), and also implemented by a `Box` or a `&mut` of a sequence.
///
/// The trait is sealed: no other crate can implement it.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a sequence over the context `{C}`")]
pub trait Sequence<C: ?Sized>: sealed::Sealed<C> {
    /// Runs the body up to its next wait. `dt` is the time since the last update.
    ///
    /// Once a sequence has ended, been cancelled or panicked, this does nothing and returns
    /// [`Status::Finished`].
    fn update(&mut self, ctx: &mut C, dt: Duration) -> Status;

    /// Ends the sequence where it stands, and runs its pending `finally!`s, latest first.
    fn cancel(&mut self, ctx: &mut C);
}

mod sealed {
    pub trait Sealed<C: ?Sized> {}
}

macro_rules! forward {
    ($pointer:ty) => {
        impl<C: ?Sized, S: Sequence<C> + ?Sized> sealed::Sealed<C> for $pointer {}

        impl<C: ?Sized, S: Sequence<C> + ?Sized> Sequence<C> for $pointer {
            #[inline]
            fn update(&mut self, ctx: &mut C, dt: Duration) -> Status {
                S::update(self, ctx, dt)
            }

            #[inline]
            fn cancel(&mut self, ctx: &mut C) {
                S::cancel(self, ctx);
            }
        }
    };
}

forward!(&mut S);
#[cfg(feature = "alloc")]
forward!(alloc::boxed::Box<S>);

/// Writes behaviour that takes many updates from top to bottom, as a closure whose body can wait.
///
/// The value implements [`Sequence`]. It allocates nothing, and borrows its context only during
/// each `update`.
///
/// ```
/// use core::time::Duration;
/// use statechart_runtime::{Sequence, sequence};
///
/// let mut blink = sequence!(|lit: &mut bool| {
///     finally!({ *lit = false; });
///     for _ in 0..3 {
///         *lit = true;
///         wait!(100ms);
///         *lit = false;
///         wait!(400ms);
///     }
/// });
///
/// let mut lit = false;
/// assert!(blink.update(&mut lit, Duration::ZERO).is_running());
/// assert!(lit);
/// blink.cancel(&mut lit);
/// assert!(!lit);
/// ```
///
/// | statement | what follows it runs |
/// |---|---|
/// | `wait!(30 frames)` | that many updates later |
/// | `wait!(1.5s)`, `wait!(duration)` | on the first later update by which that much time has passed |
/// | `wait!(until condition)` | on the first later update on which the condition holds |
/// | `step!(\|f\| done)` | on the update after the body returns `true`; `f` counts from 1 |
/// | `over!(0.5s, \|t\| ..)` | as after `wait!(0.5s)`; the body runs meanwhile, with `t` from 0 to 1 |
/// | `run!(other)`, `run!(other, &mut ctx.part)` | when the other sequence ends |
/// | `all!({ .. }, { .. })` | when every branch has ended |
/// | `race!({ .. }, { .. })` | when the first branch ends; the others are cancelled |
/// | `finally!({ .. })` | at once; the block runs when the enclosing one is left in any way |
///
/// The closure may take a second parameter, `dt: Duration`. Before it, `move(a, b)` makes those
/// captures locals that the body can consume, and `#[carry_time]` counts a timed wait's overshoot
/// toward the next.
#[macro_export]
macro_rules! sequence {
    ($($body:tt)*) => {
        $crate::__private::expand_sequence!($crate $($body)*)
    };
}
