/// What a machine did with an event given to `send`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome<E> {
    /// A rule took the event.
    Handled,
    /// A `defer` rule kept the event, to offer it again after the next transition.
    Deferred,
    /// Nothing took the event, so here it is back.
    Ignored(E),
}

impl<E> Outcome<E> {
    /// Whether this is [`Outcome::Handled`].
    #[inline]
    #[must_use]
    pub const fn is_handled(&self) -> bool {
        matches!(self, Self::Handled)
    }
}
