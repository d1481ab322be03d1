//! The results of sequences, and `?` in one that has a result.

use crate::Status;

/// What one update of a sequence came to.
pub enum Resumed<T> {
    Running,
    /// It ended in this update.
    Ended(T),
    /// It had ended before, or was cancelled.
    AlreadyEnded,
}

impl<T> Resumed<T> {
    #[inline(always)]
    pub fn status(&self) -> Status {
        match self {
            Self::Running => Status::Running,
            Self::Ended(_) | Self::AlreadyEnded => Status::Finished,
        }
    }

    #[inline]
    pub fn result(self) -> Option<T> {
        match self {
            Self::Ended(result) => Some(result),
            Self::Running | Self::AlreadyEnded => None,
        }
    }
}

/// What one update of a body came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Running,
    /// It reached its end or a `return` in this update.
    Ended,
    /// A `goto!` or an error ended it, or it had ended before.
    Aborted,
}

impl Progress {
    /// `result` is what the body gave, which it has done if it ended.
    #[inline(always)]
    pub fn with<T>(self, result: Option<T>) -> Resumed<T> {
        match (self, result) {
            (Self::Running, _) => Resumed::Running,
            (Self::Ended, Some(result)) => Resumed::Ended(result),
            _ => Resumed::AlreadyEnded,
        }
    }
}

#[inline]
#[track_caller]
pub fn take_result<T>(result: &mut Option<T>) -> T {
    let message = "this sequence had already ended, so `run!` has no result to give";
    result.take().expect(message)
}

/// A call whose value is left unused, so that rustc warns of a `Result` that a `run!` drops.
#[inline]
pub const fn result_of_run<T>(result: T) -> T {
    result
}

/// `?` in a sequence whose result is `R`.
#[diagnostic::on_unimplemented(
    message = "`?` on `{Self}` cannot leave a sequence whose result is `{R}`",
    label = "a `Result` needs a result of `Result`, and an `Option` one of `Option`"
)]
pub trait QuestionMark<R> {
    type Value;
    fn value_or_result(self) -> Result<Self::Value, R>;
}

impl<T, E, U, F: From<E>> QuestionMark<Result<U, F>> for Result<T, E> {
    type Value = T;

    #[inline]
    fn value_or_result(self) -> Result<T, Result<U, F>> {
        self.map_err(|error| Err(error.into()))
    }
}

impl<T, U> QuestionMark<Option<U>> for Option<T> {
    type Value = T;

    #[inline]
    fn value_or_result(self) -> Result<T, Option<U>> {
        self.ok_or(None)
    }
}
