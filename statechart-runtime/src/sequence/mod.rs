//! Coroutine-style sequences.

#[doc(hidden)]
mod closure;
mod inert;
#[doc(hidden)]
mod named;
#[doc(hidden)]
mod position;
#[doc(hidden)]
mod ranges;
#[doc(hidden)]
mod results;
#[doc(hidden)]
pub mod support;
#[doc(hidden)]
mod time;

use core::time::Duration;

pub use self::inert::Inert;
use self::support::{Lap, Nanos, Piece, Resumed, Sealed, Timed};
use crate::Status;

/// Behaviour that unfolds over many updates, with a context `C` lent to each. Made by
/// [`sequence!`](crate::sequence!), and also implemented by a `Box` or a `&mut` of a sequence.
///
/// `T` is its result, which `run!` or [`Resume`] takes.
///
/// The trait is sealed: no other crate can implement it.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a sequence over the context `{C}`")]
pub trait Sequence<C: ?Sized, T = ()>: Sealed<C, T> {
    /// Runs the body up to its next wait. `dt` is the time since the last update.
    ///
    /// Once a sequence has ended, been cancelled or panicked, this does nothing and returns
    /// [`Status::Finished`].
    fn update(&mut self, ctx: &mut C, dt: Duration) -> Status;

    /// Ends the sequence where it stands, and runs its pending `finally!`s, latest first.
    fn cancel(&mut self, ctx: &mut C);

    /// How long a host may sleep before the next timed wait is over. A sequence that has such waits gives zero
    /// before its first update.
    #[inline]
    fn next_deadline(&self) -> Option<Duration> {
        self.__deadline().deadline()
    }
}

/// Takes the result of a [`Sequence`]. Every sequence implements it.
///
/// ```
/// use core::time::Duration;
/// use statechart_runtime::{sequence, traits::Resume};
///
/// let mut read = sequence!(|key: &mut Option<char>| -> char {
///     wait!(until let Some(pressed) = key.take());
///     pressed
/// });
/// assert_eq!(read.resume(&mut None, Duration::ZERO), None);
/// assert_eq!(read.resume(&mut Some('y'), Duration::ZERO), Some('y'));
/// assert_eq!(read.resume(&mut Some('n'), Duration::ZERO), None);
/// ```
pub trait Resume<C: ?Sized, T = ()>: Sequence<C, T> {
    /// Does what [`Sequence::update`] does, and gives the result on the update that ends the
    /// sequence.
    fn resume(&mut self, ctx: &mut C, dt: Duration) -> Option<T>;
}

impl<C: ?Sized, T, S: Sequence<C, T> + ?Sized> Resume<C, T> for S {
    #[inline]
    fn resume(&mut self, ctx: &mut C, dt: Duration) -> Option<T> {
        support::update(self, ctx, dt).result()
    }
}

macro_rules! forward {
    ($pointer:ty) => {
        impl<S: Timed + ?Sized> Timed for $pointer {
            #[inline]
            fn __deadline(&self) -> Nanos {
                S::__deadline(self)
            }

            #[inline]
            fn __pass_time(&mut self, lap: Lap) {
                S::__pass_time(self, lap);
            }

            #[cfg(feature = "explore")]
            fn __visit(&mut self, visit: crate::explore::Visitor<'_>) {
                S::__visit(self, visit);
            }
        }

        impl<C: ?Sized, T, S: Sequence<C, T> + ?Sized> Sealed<C, T> for $pointer {
            #[inline]
            fn __resume(&mut self, ctx: &mut C, dt: Duration, piece: Piece) -> Resumed<T> {
                S::__resume(self, ctx, dt, piece)
            }
        }

        impl<C: ?Sized, T, S: Sequence<C, T> + ?Sized> Sequence<C, T> for $pointer {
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
/// | `wait!(until let Some(x) = e)` | on the first later update on which it matches, with `x` bound |
/// | `step!(\|f\| done)` | on the update after the body returns `true`; `f` counts from 1 |
/// | `over!(0.5s, \|t\| ..)` | as after `wait!(0.5s)`; the body runs meanwhile, with `t` from 0 to 1 |
/// | `run!(other)`, `run!(other, &mut ctx.part)` | when the other sequence ends; `let x = run!(..);` takes its result |
/// | `all!({ .. }, { .. })` | when every branch has ended |
/// | `race!({ .. }, { .. })` | when the first branch ends; the others are cancelled |
/// | `finally!({ .. })` | at once; the block runs when the enclosing one is left in any way |
///
/// The closure may take a second parameter, `dt: Duration`. Before it, `move(a, b)` makes those
/// captures locals that the body can consume, and `#[carry_time]` cuts each update
/// where a wait ends, so that no time is lost. With `-> T` it has a result, and may use `?`.
///
/// In item position it declares **named sequences**. Each is a function and a type of one name, which
/// a `run` or another named sequence stores inline, clones and saves.
///
/// ```
/// use core::time::Duration;
///
/// statechart_runtime::sequence! {
///     #[derive(Clone)]
///     pub fn fade_to(level: f32, time: Duration) |light: &mut f32| {
///         let start: f32 = *light;
///         over!(time, |t| *light = start + (level - start) * t);
///     }
///
///     #[derive(Clone)]
///     pub fn pulse() |light: &mut f32| {
///         run!(fade_to(1.0, Duration::from_millis(100)));
///         run!(fade_to(0.0, Duration::from_millis(400)));
///     }
/// }
/// ```
#[macro_export]
macro_rules! sequence {
    ($($body:tt)*) => {
        $crate::for_macros::expand_sequence! { $crate $($body)* }
    };
}
