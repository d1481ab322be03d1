//! What passes between a machine and the one inside its state.

use super::{Expiry, Lap, Leaves, Nanos, Piece, Room, Shape, Verdict, vacant};
use crate::traits::Machine;

#[cfg(feature = "trace")]
use crate::trace::hooks::Observable;

#[cfg(not(feature = "trace"))]
pub trait Observable {}

#[cfg(not(feature = "trace"))]
impl<T> Observable for T {}

/// Keeps [`Machine`] for the types that `state_machine!` makes, and has what an outer machine needs no context for.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an inner machine",
    label = "expected a machine that is not `async`, or a type parameter bound by a trait of machines"
)]
pub trait Sealed: Observable {
    /// A constant here would rule out `dyn Machine`.
    type Facts: HasFacts
    where
        Self: Sized;

    /// `has_expiry` says whether the expiry of a deferred event counts.
    fn __deadline(&self, has_expiry: bool) -> Nanos;
    fn __pass_time(&mut self, lap: Lap);
    /// Shows its clocks, and empties the memories that no longer matter. `is_held` says that it is in a covered layer.
    #[cfg(feature = "explore")]
    fn __visit(&mut self, _is_held: bool, visit: crate::explore::Visitor<'_>) {
        visit(crate::explore::Part::CLOSED);
    }
    /// Takes over the last reading of another's clock, once it has started.
    #[cfg(feature = "explore")]
    fn __copy_reading(&mut self, _from: &Self)
    where
        Self: Sized,
    {
    }
    /// Drops the event that its last `send` has deferred, and gives the expiry that it had.
    fn __withdraw(&mut self) -> Expiry;
    /// As [`Deferred::held`](super::Deferred::held), for its own queue and those of its inner machines.
    fn __held(&mut self, is_to_drop: bool) -> Option<usize>;
    /// Whether a panic or a load has left it, or a machine inside it, anything to do.
    fn __has_leftovers(&self) -> bool {
        false
    }
    /// Whether it has been loaded, and `on_load` blocks or `on_changed` rules are yet to run.
    fn __is_loading(&self) -> bool {
        false
    }
}

/// What an outer machine tells an inner one of the state that holds it.
pub enum Notice {
    Covered,
    Uncovered,
    /// It is to run its `on_load` blocks.
    Loaded,
    /// It is to fire its pending `on_changed` rules.
    Changed,
    /// It is to take up what a panic has left undone.
    Woken,
}

pub trait HasFacts {
    const FACTS: Facts;
}

/// What an outer machine has to know of an inner one as it is compiled.
pub struct Facts {
    /// The index of `dt` among the arguments of its `update`.
    pub dt: Option<usize>,
    /// Whether it, or a machine at any depth inside it, scales the time of an inner machine.
    pub scales_time: bool,
    pub has_events: bool,
    /// Whether it can still keep events when it stops.
    pub keeps_events: bool,
    /// Whether an event that it keeps when it stops can have a limit in time.
    pub keeps_for_time: bool,
    pub views: &'static [&'static str],
    #[cfg(feature = "explore")]
    pub time_use: crate::explore::TimeUse,
}

pub const fn facts<M: Sealed>() -> Facts {
    M::Facts::FACTS
}

impl Facts {
    /// `is_dt` says of each argument that its `update` is given whether it is just the outer machine's `dt`.
    pub const fn is_scaled(&self, is_dt: &[bool]) -> bool {
        matches!(self.dt, Some(index) if index < is_dt.len() && !is_dt[index])
    }

    pub const fn has_view(&self, name: &str) -> bool {
        let mut views = self.views;
        while let [view, rest @ ..] = views {
            let (mut view, mut name) = (view.as_bytes(), name.as_bytes());
            while let ([a, view_rest @ ..], [b, name_rest @ ..]) = (view, name)
                && *a == *b
            {
                (view, name) = (view_rest, name_rest);
            }
            if view.is_empty() && name.is_empty() {
                return true;
            }
            views = rest;
        }
        false
    }
}

/// What a call from an outer machine gives. Unlike a `Result`, it has the value and the error.
pub struct Called<T, E> {
    pub value: T,
    /// An `Option`, or [`NoError`].
    pub error: E,
    /// Whether this call brought the machine to a top-level `final`.
    pub has_ended: bool,
    /// Whether it has taken a transition.
    pub has_moved: bool,
}

/// Who calls an inner machine, as far as a trace needs to know.
#[cfg(feature = "trace")]
pub type Origin = crate::trace::hooks::Outer;
#[cfg(not(feature = "trace"))]
pub type Origin = ();

/// The error of a machine that declares none.
pub struct NoError;

/// The event of a machine that declares none.
pub enum NoEvents {}

#[diagnostic::on_unimplemented(
    message = "this inner machine can fail, so the outer machine needs `error:` too",
    label = "declare `error: MyError;` in this machine"
)]
pub trait CannotFail {}

#[diagnostic::do_not_recommend]
impl CannotFail for NoError {}

#[inline(always)]
pub fn without_error(_: impl CannotFail) {}

#[diagnostic::on_unimplemented(
    message = "the error of this inner machine does not convert to `{E}`",
    label = "implement `From` of the inner machine's error for `{E}`"
)]
pub trait InnerError<E> {
    fn into_result(self) -> Result<(), E>;
}

#[diagnostic::do_not_recommend]
impl<E> InnerError<E> for NoError {
    #[inline(always)]
    fn into_result(self) -> Result<(), E> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<E: From<Inner>, Inner> InnerError<E> for Option<Inner> {
    #[inline(always)]
    fn into_result(self) -> Result<(), E> {
        self.map_or(Ok(()), |error| Err(error.into()))
    }
}

/// The inner machine of a state whose entry is complete.
#[inline(always)]
pub fn started<M>(inner: &Option<M>) -> &M {
    inner.as_ref().unwrap_or_else(|| vacant())
}

#[inline(always)]
pub fn started_mut<M>(inner: &mut Option<M>) -> &mut M {
    inner.as_mut().unwrap_or_else(|| vacant())
}

/// The leaves of an outer machine, whatever its states are.
pub trait Halt {
    fn halt(&mut self);
}

impl<S: Shape, const R: usize> Halt for Leaves<S, R> {
    #[inline(always)]
    fn halt(&mut self) {
        Self::halt(self);
    }
}

/// Finishes the outer machine if a panic finishes the inner one. A call that returns forgets it.
pub struct PanicWatch<'a, M: Machine> {
    pub inner: &'a mut M,
    pub outer: &'a mut dyn Halt,
}

impl<M: Machine> Drop for PanicWatch<'_, M> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.inner.is_finished() {
            self.outer.halt();
        }
    }
}

/// What a call of the inner machine `M` gives.
#[diagnostic::on_unimplemented(
    message = "`{M}` cannot be an inner machine",
    label = "expected a machine that is not `async`, or a type parameter bound by a trait of machines"
)]
pub trait FromInner<M> {
    type Called;
    fn get(self) -> Self::Called;
}

#[diagnostic::do_not_recommend]
impl<M, T, E> FromInner<M> for Called<T, E> {
    type Called = Self;

    #[inline(always)]
    fn get(self) -> Self {
        self
    }
}

#[inline(always)]
pub fn called<M, R: FromInner<M>>(result: R) -> R::Called {
    result.get()
}

/// What a machine without `#[can_send]` answers.
pub struct NotAsked;

#[diagnostic::on_unimplemented(
    message = "`{M}` is offered events by a machine with `#[can_send]`, so it needs that attribute too",
    label = "put `#[can_send]` on the inner machine, or on its trait"
)]
pub trait CanBeAsked<M> {
    fn get(self) -> Verdict;
}

#[diagnostic::do_not_recommend]
impl<M> CanBeAsked<M> for Verdict {
    #[inline(always)]
    fn get(self) -> Self {
        self
    }
}

#[inline(always)]
pub fn asked<M>(answer: impl CanBeAsked<M>) -> Verdict {
    answer.get()
}

/// Stands behind the methods that an outer machine calls, so that [`called`] and [`asked`] can word
/// the message for a type without them. An editor would offer them on every value, were they not hidden.
pub trait NotInner: Sized {
    #[doc(hidden)]
    fn __start_inside<C, A, O>(_: C, _: A, _: O) {}
    #[doc(hidden)]
    fn __update_inside<C, A, O>(&mut self, _: C, _: A, _: Piece, _: &mut dyn Halt, _: O) {}
    #[doc(hidden)]
    fn __send_inside<C, E, O>(&mut self, _: C, _: E, _: Room, _: &mut dyn Halt, _: O) {}
    #[doc(hidden)]
    fn __cover_inside<C, O>(&mut self, _: C, _: Notice, _: &mut dyn Halt, _: O) {}
    #[doc(hidden)]
    fn __hand_over_inside<E>(&mut self, _: &mut dyn FnMut(E, Expiry, Room)) {}
    #[doc(hidden)]
    fn __stop_inside<C, O>(&mut self, _: C, _: O) {}
    #[doc(hidden)]
    fn __can_send_inside<C, E>(&mut self, _: C, _: E) -> NotAsked {
        NotAsked
    }
}

impl<T> NotInner for T {}
