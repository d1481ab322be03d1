/// Whether a machine or a sequence has more to do after an `update`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// It wants another `update`.
    Running,
    /// It has ended, and ignores further updates.
    Finished,
}

impl Status {
    /// Whether this is [`Status::Running`].
    #[inline]
    #[must_use]
    pub const fn is_running(self) -> bool {
        matches!(self, Self::Running)
    }

    /// Whether this is [`Status::Finished`].
    #[inline]
    #[must_use]
    pub const fn is_finished(self) -> bool {
        matches!(self, Self::Finished)
    }
}
