//! Run to completion: what a call still has to do after a rule has fired.

use super::List;
use super::shape::ROOT;
use crate::{Fault, Outcome};

/// Raised events and `always` or `done` rules that one call may go through.
const STEP_LIMIT: u16 = 1000;

/// A table's answer to an event.
pub enum Reply<E> {
    Handled,
    /// An inner machine has deferred it.
    Kept,
    Defer(E),
    Ignored(E),
}

impl<E> Reply<E> {
    /// The event, if it is neither handled nor kept. `has_room` is of the queue of deferred events.
    #[inline]
    pub fn ignored(&self, has_room: bool) -> Option<&E> {
        match self {
            Self::Ignored(event) => Some(event),
            Self::Defer(event) if !has_room => Some(event),
            _ => None,
        }
    }

    /// For a machine that defers nothing.
    #[inline(always)]
    pub fn outcome(self) -> Outcome<E> {
        match self {
            Self::Handled => Outcome::Handled,
            Self::Kept => Outcome::Deferred,
            Self::Defer(event) | Self::Ignored(event) => Outcome::Ignored(event),
        }
    }

    #[inline]
    pub fn outcome_deferring<const N: usize>(self, deferred: &mut List<E, N>) -> Outcome<E> {
        match self {
            Self::Defer(event) => match deferred.push(event) {
                Ok(()) => Outcome::Deferred,
                Err(event) => Outcome::Ignored(event),
            },
            reply => reply.outcome(),
        }
    }
}

/// A machine's deferred events. Those before `floor` belong to covered layers, and wait.
pub struct Deferred<'a, E, const N: usize> {
    pub events: &'a mut List<E, N>,
    pub floor: u16,
}

pub enum Work<E> {
    Always,
    Done(usize),
    /// A raised or a deferred event. Its reply goes to [`Agenda::answered`].
    Event(E),
    Fault(Fault),
}

struct Done {
    state: u16,
    /// How many raised events go first.
    ahead: u16,
}

#[derive(PartialEq)]
enum Budget {
    Left(u16),
    Overrun,
    Reported,
}

/// Lives for one call, so a machine stores none of it. `DONES` is twice the number of states that
/// have a `done` rule: half for one each, half for those that are done again before it is handled.
pub struct Agenda<E, const QUEUE: usize, const DONES: usize> {
    raised: List<E, QUEUE>,
    dones: List<Done, DONES>,
    budget: Budget,
    unreported_drops: u32,
    always_tried: bool,
    moved: bool,
    /// The deferred events that the last transition has yet to be followed by.
    offers: core::ops::Range<usize>,
    offering: bool,
    /// Whether `offers` are those at the end of an update, which pass over events without a limit.
    only_limited: bool,
}

impl<E, const QUEUE: usize, const DONES: usize> Agenda<E, QUEUE, DONES> {
    pub const EMPTY: Self = Self {
        raised: List::EMPTY,
        dones: List::EMPTY,
        budget: Budget::Left(STEP_LIMIT),
        unreported_drops: 0,
        always_tried: false,
        moved: false,
        offers: 0..0,
        offering: false,
        only_limited: false,
    };

    #[inline]
    pub fn raise(&mut self, event: E) -> Result<(), Fault> {
        self.raised
            .push(event)
            .map_err(|_| Fault::QueueFull { limit: QUEUE })
    }

    /// For a machine with `on_fault`, which cannot run while the raising block borrows its data.
    #[inline]
    pub fn raise_or_report(&mut self, event: E) {
        if self.raise(event).is_err() {
            self.unreported_drops = self.unreported_drops.saturating_add(1);
        }
    }

    pub fn queue_done(&mut self, state: usize) {
        let state = state as u16;
        let is_pending = |state: u16, among: usize| {
            self.dones
                .iter()
                .take(among)
                .any(|done| done.state == state)
        };
        let repeats = || {
            let pending = self.dones.iter().enumerate();
            pending
                .filter(|(index, done)| is_pending(done.state, *index))
                .count()
        };
        if !is_pending(state, DONES) || repeats() < DONES / 2 {
            let _ = self.dones.push(Done {
                state,
                ahead: self.raised.len() as u16,
            });
        }
    }

    #[inline]
    pub fn forget_done(&mut self, state: usize) {
        self.dones.retain(|done| usize::from(done.state) != state);
    }

    /// Sets aside the pending `done`s of a layer that is being covered.
    pub fn cover<const N: usize>(&mut self, waiting: &mut List<u16, N>) {
        self.dones.retain(|done| {
            let is_root = usize::from(done.state) == ROOT;
            if !is_root && waiting.iter().all(|&state| state != done.state) {
                let _ = waiting.push(done.state);
            }
            is_root
        });
    }

    /// Takes them up again. They are older than anything raised since.
    pub fn uncover<const N: usize>(&mut self, waiting: &mut List<u16, N>) {
        while let Some(state) = waiting.pop() {
            let _ = self.dones.insert(0, Done { state, ahead: 0 });
        }
    }

    #[inline]
    pub fn note_transition(&mut self) {
        self.moved = true;
    }

    /// Counts an `always` or `done` rule that is about to fire, and says whether it may.
    #[inline]
    pub fn spend(&mut self) -> bool {
        match &mut self.budget {
            Budget::Left(0) => self.budget = Budget::Overrun,
            Budget::Left(left) => *left -= 1,
            Budget::Overrun | Budget::Reported => {}
        }
        matches!(self.budget, Budget::Left(_))
    }

    /// The same for an `always` rule, after which they are all tried again.
    #[inline]
    pub fn spend_on_always(&mut self) -> bool {
        self.always_tried = false;
        self.spend()
    }

    /// Leaves the `always` rules until something else has happened.
    #[inline]
    pub fn rest_always(&mut self) {
        self.always_tried = true;
    }

    /// Gives a timer of a `#[carry_time]` machine all the steps of a call, unless they have run out.
    #[inline]
    pub fn renew_budget(&mut self) {
        if let Budget::Left(left) = &mut self.budget {
            *left = STEP_LIMIT;
        }
    }

    /// Offers the deferred events from `floor` to `end` that have a limit, and says whether there may be any.
    #[inline]
    pub fn offer_limited(&mut self, floor: u16, end: usize) -> bool {
        self.offers = floor.into()..end;
        self.only_limited = true;
        self.rest_always();
        !self.offers.is_empty()
    }

    #[inline]
    pub fn offers_only_limited(&self) -> bool {
        self.only_limited
    }

    /// The place of the event that is being offered, if it is a deferred one.
    #[inline]
    pub fn offered_index(&self) -> Option<usize> {
        self.offering.then_some(self.offers.start)
    }

    /// What to do next, or `None` when the machine has come to rest.
    #[inline]
    pub fn next<const N: usize>(
        &mut self,
        halted: bool,
        deferred: Deferred<'_, E, N>,
    ) -> Option<Work<E>> {
        if QUEUE > 0 && self.unreported_drops > 0 {
            self.unreported_drops -= 1;
            return Some(Work::Fault(Fault::QueueFull { limit: QUEUE }));
        }
        if halted {
            return None;
        }
        if N > 0 && core::mem::take(&mut self.moved) {
            self.offers = deferred.floor.into()..deferred.events.len();
            self.only_limited = false;
        }
        if matches!(self.budget, Budget::Left(_)) {
            self.always_tried = !self.always_tried;
            if self.always_tried {
                return Some(Work::Always);
            }
            if let Some(work) = self.next_queued() {
                return Some(work);
            }
        }
        if matches!(self.budget, Budget::Left(_)) {
            return self.next_offer(deferred.events);
        }
        self.raised.clear();
        self.dones.clear();
        let unreported = core::mem::replace(&mut self.budget, Budget::Reported) == Budget::Overrun;
        unreported.then_some(Work::Fault(Fault::TooManySteps {
            limit: STEP_LIMIT.into(),
        }))
    }

    #[inline]
    fn next_queued(&mut self) -> Option<Work<E>> {
        if self.dones.get(0).is_some_and(|done| done.ahead == 0) {
            return self
                .dones
                .remove(0)
                .map(|done| Work::Done(done.state.into()));
        }
        let event = self.raised.remove(0)?;
        for done in self.dones.iter_mut() {
            done.ahead = done.ahead.saturating_sub(1);
        }
        self.spend().then_some(Work::Event(event))
    }

    #[inline]
    fn next_offer<const N: usize>(&mut self, deferred: &mut List<E, N>) -> Option<Work<E>> {
        if N == 0 || self.offers.is_empty() {
            return None;
        }
        self.offers.end -= 1;
        self.offering = true;
        deferred.remove(self.offers.start).map(Work::Event)
    }

    /// Whether the event on offer comes from the deferred ones.
    #[inline]
    pub fn is_offering(&self) -> bool {
        self.offering
    }

    /// Keeps an event that was deferred, in its old place if it had one. With no caller to hand it
    /// back to, one that is ignored or finds no room is dropped.
    #[inline]
    pub fn answered<const N: usize>(&mut self, reply: Reply<E>, deferred: &mut List<E, N>) {
        let offered = core::mem::take(&mut self.offering);
        match reply {
            Reply::Defer(event) if offered => {
                let _ = deferred.insert(self.offers.start, event);
                self.offers = self.offers.start + 1..self.offers.end + 1;
            }
            Reply::Defer(event) => drop(deferred.push(event)),
            Reply::Handled | Reply::Kept | Reply::Ignored(_) => {}
        }
    }
}
