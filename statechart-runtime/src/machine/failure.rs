//! The errors of a machine with `on_error` rules, on their way to those rules.

use super::Shape;

/// Lives for one call.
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
    #[inline]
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
