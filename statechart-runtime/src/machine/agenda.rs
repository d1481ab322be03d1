//! Run to completion: what a call still has to do after a rule has fired.

use core::num::NonZeroU16;

use super::shape::ROOT;
use super::{Deferred, Expiry, List, Reply, Room, StateSet, StoredExpiry};
use crate::Fault;

/// How many raised events and `always` or `done` rules one call may go through, and how many updates a `send` may run.
pub const STEP_LIMIT: u16 = 1000;

pub const TOO_MANY_STEPS: Fault = Fault::TooManySteps {
    limit: STEP_LIMIT as usize,
};

pub const fn queue_full(limit: usize) -> Fault {
    Fault::QueueFull { limit }
}

pub enum Work<E> {
    Always,
    Done(usize),
    /// A raised or a deferred event. Its reply goes to [`Agenda::answered`].
    Event(E),
    Fault(Fault),
}

#[repr(align(4))]
struct Done {
    state: u16,
    /// One more than the raised events that go first, so that an `Option` of it is no larger.
    place: NonZeroU16,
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
    /// How many events have found a queue full, and are yet to be reported.
    lost: u32,
    always_tried: bool,
    is_offering: bool,
    /// The expiry of the event on offer: the one that it has, or else that of the first `defer` to select it.
    pub expiry: Option<Expiry>,
    pub room: Room,
    pub has_moved: bool,
    /// Whether an outer machine has made this call.
    pub is_inner: bool,
}

impl<E, const QUEUE: usize, const DONES: usize> Agenda<E, QUEUE, DONES> {
    pub const EMPTY: Self = Self {
        raised: List::EMPTY,
        dones: List::EMPTY,
        budget: Budget::Left(STEP_LIMIT),
        lost: 0,
        always_tried: false,
        is_offering: false,
        expiry: None,
        room: Room::Queue,
        has_moved: false,
        is_inner: false,
    };

    /// Gives another update of the same call all the steps of one.
    #[inline]
    pub fn renew(&mut self) {
        self.budget = Budget::Left(STEP_LIMIT);
        self.always_tried = false;
    }

    #[inline]
    pub fn raise(&mut self, event: E) -> Result<(), Fault> {
        match self.raised.push(event) {
            Ok(()) => Ok(()),
            Err(_) => Err(queue_full(QUEUE)),
        }
    }

    /// For a machine with `on_fault`, which cannot run while the raising block borrows its data.
    #[inline]
    pub fn raise_or_report(&mut self, event: E) {
        self.lost = self
            .lost
            .saturating_add(self.raised.push(event).is_err().into());
    }

    /// `pending` is the machine's own note of the states in `dones`, which outlives a panic.
    pub fn queue_done<const N: usize>(&mut self, state: usize, pending: &mut StateSet<N>) {
        if !pending.contains(state) || self.dones.len() < pending.count() + DONES / 2 {
            pending.set(state, true);
            let _ = self.dones.push(Done {
                state: state as u16,
                place: NonZeroU16::MIN.saturating_add(self.raised.len() as u16),
            });
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn forget_done<const N: usize>(&mut self, state: usize, pending: &mut StateSet<N>) {
        if pending.contains(state) {
            pending.set(state, false);
            self.dones.retain(|done| usize::from(done.state) != state);
        }
    }

    /// Takes up the `done`s that an earlier call has left, innermost first.
    pub fn take_up<const N: usize>(&mut self, pending: &StateSet<N>) {
        for state in (0..8 * N as u16).rev() {
            if pending.contains(state.into()) {
                let place = NonZeroU16::MIN;
                let _ = self.dones.push(Done { state, place });
            }
        }
    }

    /// Sets aside the pending `done`s of a layer that is being covered.
    pub fn cover<const W: usize, const N: usize>(
        &mut self,
        waiting: &mut List<u16, W>,
        pending: &mut StateSet<N>,
    ) {
        self.dones.retain(|done| {
            let is_root = usize::from(done.state) == ROOT;
            if !is_root && pending.contains(done.state.into()) {
                pending.set(done.state.into(), false);
                let _ = waiting.push(done.state);
            }
            is_root
        });
    }

    /// Takes them up again. They are older than anything raised since.
    pub fn uncover<const W: usize, const N: usize>(
        &mut self,
        waiting: &mut List<u16, W>,
        pending: &mut StateSet<N>,
    ) {
        while let Some(state) = waiting.pop() {
            pending.set(state.into(), true);
            let _ = self.dones.insert(
                0,
                Done {
                    state,
                    place: NonZeroU16::MIN,
                },
            );
        }
    }

    /// Counts an `always` or `done` rule that is about to fire, and says whether it may.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn spend(&mut self) -> bool {
        match &mut self.budget {
            Budget::Left(0) => self.budget = Budget::Overrun,
            Budget::Left(left) => *left -= 1,
            Budget::Overrun | Budget::Reported => {}
        }
        matches!(self.budget, Budget::Left(_))
    }

    /// Counts an `always` rule, after which all `always` rules are tried again.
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

    /// Whether [`Self::next`] may have anything to do in a machine without `always`. Firmware saves the code.
    #[inline(always)]
    pub fn has_work<X: StoredExpiry, const LIMIT: usize, const SLOTS: usize, const N: usize>(
        &self,
        deferred: &mut Deferred<E, X, LIMIT, SLOTS>,
        pending: &StateSet<N>,
    ) -> bool {
        cfg!(target_os = "none")
            || QUEUE > 0 && !self.raised.is_empty()
            || SLOTS > 0 && (deferred.has_offers() || deferred.lost_of_inner > 0)
            || DONES > 0 && !(self.dones.is_empty() && pending.is_empty())
            || self.lost > 0
    }

    /// What to do next, or `None` when the machine has come to rest. The deferred events before `floor` belong
    /// to covered layers.
    #[inline]
    pub fn next<X: StoredExpiry, const LIMIT: usize, const SLOTS: usize, const N: usize>(
        &mut self,
        has_always: bool,
        is_halted: bool,
        deferred: &mut Deferred<E, X, LIMIT, SLOTS>,
        floor: u16,
        pending: &mut StateSet<N>,
    ) -> Option<Work<E>> {
        // An inner machine's events are of no use once the outermost machine has finished.
        if SLOTS > 0 && deferred.lost_of_inner > 0 && (self.is_inner || !is_halted) {
            self.lost += u32::from(core::mem::take(&mut deferred.lost_of_inner));
        }
        if QUEUE + SLOTS > 0 && self.lost > 0 {
            self.lost -= 1;
            return Some(Work::Fault(Fault::QueueFull {
                limit: QUEUE.max(LIMIT),
            }));
        }
        if !is_halted && matches!(self.budget, Budget::Left(_)) {
            deferred.begin_if_due(floor);
            self.always_tried = !self.always_tried;
            if has_always && self.always_tried {
                return Some(Work::Always);
            }
            if QUEUE + DONES > 0
                && let Some(work) = self.next_queued(pending)
            {
                return Some(work);
            }
            if matches!(self.budget, Budget::Left(_)) {
                if SLOTS == 0 {
                    return None;
                }
                return match deferred.next_offer() {
                    Some((event, expiry)) => {
                        (self.is_offering, self.expiry) = (true, Some(expiry.get()));
                        Some(Work::Event(event))
                    }
                    None => None,
                };
            }
        }
        self.raised.clear();
        self.dones.clear();
        *pending = StateSet::EMPTY;
        deferred.end_offers();
        let is_unreported =
            !is_halted && core::mem::replace(&mut self.budget, Budget::Reported) == Budget::Overrun;
        is_unreported.then_some(Work::Fault(TOO_MANY_STEPS))
    }

    #[inline(always)]
    fn next_queued<const N: usize>(&mut self, pending: &mut StateSet<N>) -> Option<Work<E>> {
        if DONES > 0
            && let Some(done) = self.dones.get(0)
            && done.place == NonZeroU16::MIN
        {
            let state = self.dones.remove(0)?.state;
            pending.set(
                state.into(),
                self.dones.iter().any(|done| done.state == state),
            );
            return Some(Work::Done(state.into()));
        }
        if self.raised.is_empty() {
            return None;
        }
        let event = self.raised.remove(0);
        if DONES > 0 {
            for done in self.dones.iter_mut() {
                done.place = NonZeroU16::new(done.place.get() - 1).unwrap_or(NonZeroU16::MIN);
            }
        }
        match event {
            Some(event) if self.spend() => Some(Work::Event(event)),
            _ => None,
        }
    }

    /// Whether the event on offer comes from the deferred ones.
    #[inline]
    pub fn is_offering(&self) -> bool {
        self.is_offering
    }

    /// Whether it also stays there if it is ignored.
    #[inline]
    pub fn is_offering_expiring(&self) -> bool {
        self.is_offering && self.expiry != Some(Expiry::None)
    }

    /// The room for the event on offer in an inner machine, which would not know its expiry.
    #[inline]
    pub fn room_inside(&self) -> Room {
        if self.is_offering_expiring() {
            Room::None
        } else {
            self.room
        }
    }

    /// Puts a new event in the queue, if that is the reply to it.
    #[inline]
    pub fn keep<X: StoredExpiry, const LIMIT: usize, const SLOTS: usize>(
        &mut self,
        reply: Reply<E>,
        deferred: &mut Deferred<E, X, LIMIT, SLOTS>,
    ) -> Reply<E> {
        let expiry = self.expiry;
        self.expiry = None;
        let Reply::Defer(event) = reply else {
            return reply;
        };
        match deferred.push(event, expiry.unwrap_or(Expiry::None), self.room) {
            Ok(()) => Reply::Kept,
            Err(event) => Reply::NoRoom(event),
        }
    }

    /// Deals with the reply to a raised or a deferred event. No caller can take one back, so lack of room is a fault.
    #[inline]
    pub fn answered<X: StoredExpiry, const LIMIT: usize, const SLOTS: usize>(
        &mut self,
        reply: Reply<E>,
        deferred: &mut Deferred<E, X, LIMIT, SLOTS>,
    ) {
        self.has_moved |= matches!(reply, Reply::Handled(true));
        let is_lost = match (self.is_offering, self.expiry, reply) {
            (true, Some(expiry), Reply::Defer(event) | Reply::NoRoom(event))
            | (
                true,
                Some(expiry @ (Expiry::Frames(_) | Expiry::Time(..))),
                Reply::Failed(event) | Reply::Ignored(event),
            ) => !deferred.put_back(event, expiry),
            (_, _, Reply::Handled(_)) => false,
            (_, _, reply) => matches!(self.keep(reply, deferred), Reply::NoRoom(_)),
        };
        (self.is_offering, self.expiry) = (false, None);
        self.lost += is_lost as u32;
    }
}
