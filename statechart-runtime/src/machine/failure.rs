//! Errors on their way to the caller or to `on_error` rules, and faults that panic.

use super::{List, Shape};
use crate::Fault;

/// The errors of one call of a machine with `on_error` rules. `ENTRIES` states have an `enter` that an `always` relies on.
pub struct Failure<E, const ENTRIES: usize> {
    /// The first error of the step under way, which is to be offered.
    first: Option<E>,
    /// The innermost state that may get it.
    state: u16,
    /// The errors of those `enter`s since then, which are offered next, with their states.
    of_entries: List<(E, u16), ENTRIES>,
    /// The first other error since then, which is never offered.
    later: Option<E>,
    is_offering: bool,
    /// Whether such an `enter` is running.
    pub is_relied_on: bool,
}

impl<E, const ENTRIES: usize> Failure<E, ENTRIES> {
    pub const EMPTY: Self = Self {
        first: None,
        state: 0,
        of_entries: List::EMPTY,
        later: None,
        is_offering: false,
        is_relied_on: false,
    };

    /// Every block that can fail calls it, so on bare metal there is one copy.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    fn note(&mut self, error: E, state: u16) {
        if self.first.is_none() && !self.is_offering {
            self.first = Some(error);
            self.state = state;
        } else if ENTRIES > 0 && self.is_relied_on {
            // Each state has one place, since its exit gives that up.
            let _ = self.of_entries.push((error, state));
        } else {
            self.later.get_or_insert(error);
        }
    }

    /// Notes that `state`, which is below `domain`, cannot get the error since it was exited or covered.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn note_exits<S: Shape>(&mut self, domain: usize) {
        let is_exited =
            |state: u16| usize::from(state) != domain && S::contains(domain, state.into());
        if is_exited(self.state) {
            self.state = S::parent_of(self.state.into()) as u16;
        }
        for index in (0..self.of_entries.len()).rev() {
            if self
                .of_entries
                .get(index)
                .is_some_and(|&(_, state)| is_exited(state))
            {
                self.later = self
                    .later
                    .take()
                    .or(self.of_entries.remove(index).map(|(error, _)| error));
            }
        }
    }

    /// The error to offer and its state. [`Self::end_offer`] must follow.
    #[inline]
    pub fn begin_offer(&mut self) -> Option<(E, usize)> {
        let (error, state) = match self.first.take() {
            None if ENTRIES > 0 => self.of_entries.remove(0)?,
            first => (first?, self.state),
        };
        self.is_offering = true;
        Some((error, state.into()))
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
pub fn note_failure<T: Default, E, const ENTRIES: usize>(
    result: Result<T, E>,
    failure: &mut Failure<E, ENTRIES>,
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

/// The error type of code that must not fail, because no `on_error` rule would stop what follows it.
pub enum NoOnErrorRule {}

/// No type implements this trait. It words the message for a `?` that would give a [`NoOnErrorRule`].
#[diagnostic::on_unimplemented(
    label = "add an `on_error` rule to this state or one around it, such as `on_error _ => Failed;`"
)]
pub trait CaughtByOnError {
    fn convert(self) -> NoOnErrorRule;
}

impl<E: CaughtByOnError> From<E> for NoOnErrorRule {
    fn from(error: E) -> Self {
        error.convert()
    }
}

#[inline(always)]
pub fn unfailing<T>(result: Result<T, NoOnErrorRule>) -> T {
    let Ok(value) = result;
    value
}
