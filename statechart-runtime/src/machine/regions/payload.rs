//! Lending one event to the rules of several regions.

use crate::machine::vacant;

#[inline]
pub fn peek_event<E>(event: &Option<E>) -> &E {
    event.as_ref().unwrap_or_else(|| vacant())
}

/// Moves the event to the only rule of a step that can bind its payload.
#[inline]
pub fn take_event<E>(event: &mut Option<E>) -> E {
    event.take().unwrap_or_else(|| vacant())
}

#[diagnostic::on_unimplemented(
    message = "two regions can bind this event's payload, so `{Self}` must be `Clone`",
    label = "this rule needs its own copy",
    note = "derive `Clone` for the events, or bind the payload in one region only"
)]
pub trait SharedByRegions: Sized {
    fn copy(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<E: Clone> SharedByRegions for E {
    #[inline]
    fn copy(&self) -> Self {
        self.clone()
    }
}

/// Clones the event for a rule whose payload another region can bind too.
#[inline]
pub fn clone_event<E: SharedByRegions>(event: &Option<E>) -> E {
    peek_event(event).copy()
}

/// The event that a rule or an inner machine has handed back.
#[inline]
pub fn returned_event<E>(event: Option<E>) -> E {
    event.unwrap_or_else(|| vacant())
}
