//! Errors on their way to the caller or to `on_error` rules, and faults that panic.

use super::Shape;
use crate::Fault;

/// The errors of one call of a machine with `on_error` rules.
pub struct Failure<E> {
    /// The first error of the step under way, which is to be offered.
    first: Option<E>,
    /// The innermost state that may get it.
    state: u16,
    /// The first error since then, which is never offered.
    later: Option<E>,
    is_offering: bool,
}

impl<E> Failure<E> {
    pub const EMPTY: Self = Self {
        first: None,
        state: 0,
        later: None,
        is_offering: false,
    };

    /// Every block that can fail calls it, so on bare metal there is one copy.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn note(&mut self, error: E, state: u16) {
        if self.first.is_some() || self.is_offering {
            self.later.get_or_insert(error);
        } else {
            self.first = Some(error);
            self.state = state;
        }
    }

    /// Notes that `state`, which is below `domain`, cannot get the error since it was exited or covered.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn note_exits<S: Shape>(&mut self, domain: usize) {
        let state = usize::from(self.state);
        if state != domain && S::contains(domain, state) {
            self.state = S::parent_of(state) as u16;
        }
    }

    /// The error to offer and its state. [`Self::end_offer`] must follow.
    #[inline]
    pub fn begin_offer(&mut self) -> Option<(E, usize)> {
        let error = self.first.take()?;
        self.is_offering = true;
        Some((error, self.state.into()))
    }

    /// `untaken` is the error, if no rule took it. `returned` is the one that the call gives.
    #[inline]
    pub fn end_offer(&mut self, untaken: Option<E>, returned: &mut Option<E>) {
        self.is_offering = false;
        *returned = returned.take().or(untaken).or(self.later.take());
    }
}

/// As `note_error`, for code of `state`.
#[inline]
pub fn note_failure<T: Default, E>(
    result: Result<T, E>,
    failure: &mut Failure<E>,
    state: u16,
) -> T {
    result.unwrap_or_else(|error| {
        failure.note(error, state);
        T::default()
    })
}

/// The value of a block or guard. An error is kept if it is the call's first, and gives `false`
/// for a guard.
#[inline]
pub fn note_error<T: Default, E>(result: Result<T, E>, first: &mut Option<E>) -> T {
    result.unwrap_or_else(|error| {
        first.get_or_insert(error);
        T::default()
    })
}

#[inline]
pub fn first_error<T, E>(value: T, first: Option<E>) -> Result<T, E> {
    first.map_or(Ok(value), Err)
}

/// A fault in a machine without `on_fault`.
#[cold]
#[track_caller]
pub fn panic_on<S: Shape>(fault: Fault, state: usize) -> ! {
    panic!(
        "machine `{}` in state `{}`: {fault}",
        S::MACHINE,
        S::name_of(state)
    )
}

/// Safe Rust must say what happens if the data of an active state is not there.
#[cold]
#[inline(never)]
pub fn vacant() -> ! {
    panic!("a state machine's storage does not match its active states")
}

/// Stands in for a value where the macro has reported an error, so that no second one follows.
pub fn missing<T>() -> T {
    vacant()
}
