//! Checks on the types of the context, of `update`'s arguments and of an action, with messages in the user's terms.

use core::time::Duration;

use super::Nanos;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is passed to every block, so it must be `Copy` or written as a reference",
    label = "declare this as `&mut {Self}` or `&{Self}`"
)]
pub trait Lent: Sized {
    fn copy(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Copy> Lent for T {
    #[inline(always)]
    fn copy(&self) -> Self {
        *self
    }
}

/// Passes on a parameter of the context, of `update` or of a view that is not a reference.
#[inline(always)]
pub fn copied<T: Lent>(value: &T) -> T {
    value.copy()
}

#[diagnostic::on_unimplemented(
    message = "`dt` must be a `core::time::Duration`, not `{Self}`",
    note = "convert it where you call `update`, or rename the argument if it is not the machine's time"
)]
pub trait CoreDuration {
    fn get(&self) -> Duration;
}

#[diagnostic::do_not_recommend]
impl CoreDuration for Duration {
    #[inline(always)]
    fn get(&self) -> Self {
        *self
    }
}

/// The time of an update, in a machine that has use for it.
#[inline(always)]
pub fn checked_dt(dt: &impl CoreDuration) -> Nanos {
    Nanos::new(dt.get())
}

/// The `dt` of a machine that only passes it on, so that it may be of any type.
pub struct AnyDt<'a, T>(pub &'a T);

impl AnyDt<'_, Duration> {
    #[inline(always)]
    pub fn __nanos(&self) -> Nanos {
        Nanos::new(*self.0)
    }
}

/// rustc takes this method only where the inherent one does not apply.
pub trait OtherDt {
    #[inline(always)]
    fn __nanos(&self) -> Nanos {
        Nanos::ZERO
    }
}

impl<T> OtherDt for AnyDt<'_, T> {}

#[diagnostic::on_unimplemented(
    message = "an action gives no value, since its transition goes on whatever it does",
    label = "to refuse the transition write a guard, and to end the action `return;`"
)]
pub trait NoValue {}

#[diagnostic::do_not_recommend]
impl NoValue for () {}

#[inline(always)]
pub fn action_value(_: impl NoValue) {}
