//! The queue of deferred events.

use super::{Lap, Nanos, Onset};

/// How long a deferred event may still be kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Expiry {
    /// A `defer` without `for` has kept it.
    None,
    Frames(u32),
    Time(Nanos, Onset),
}

/// What a queue stores with each event: an [`Expiry`], or `()` in a machine where no event has one.
pub trait StoredExpiry: Copy {
    fn new(expiry: Expiry) -> Self;
    fn get(self) -> Expiry;
}

impl StoredExpiry for () {
    #[inline(always)]
    fn new(_: Expiry) {}

    #[inline(always)]
    fn get(self) -> Expiry {
        Expiry::None
    }
}

impl StoredExpiry for Expiry {
    #[inline(always)]
    fn new(expiry: Expiry) -> Self {
        expiry
    }

    #[inline(always)]
    fn get(self) -> Expiry {
        self
    }
}

/// Where an event that is deferred may go.
#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    /// The event is to stay with the outer machine.
    None,
    Queue,
    /// Also into the spare slot, since it comes from a stream, which cannot take it back.
    Spare,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Offering {
    None,
    /// A transition has been taken, so the top layer's events are to be offered from the first.
    Due,
    All,
    /// An update has ended, so those with an expiry are being offered.
    Expiring,
}

/// Up to `LIMIT` events, oldest first, in `SLOTS` slots.
///
/// While they are offered there is a gap between those that have been and the others, so that taking one out
/// moves no other. The gap also shows the next call where a panic has stopped them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Deferred<E, X, const LIMIT: usize, const SLOTS: usize> {
    slots: [Option<(E, X)>; SLOTS],
    gap_start: u16,
    gap_end: u16,
    /// The events from here on were deferred after the last transition, and wait for the next.
    offer_end: u16,
    end: u16,
    offering: Offering,
    /// How many events [`Self::adopt`] has had no room for, and are yet to be reported. It outlives a panic.
    pub(super) lost_of_inner: u16,
}

/// The queue of a machine that defers nothing.
pub type NoDeferred<E> = Deferred<E, (), 0, 0>;

impl<E, X: StoredExpiry, const LIMIT: usize, const SLOTS: usize> Deferred<E, X, LIMIT, SLOTS> {
    pub const EMPTY: Self = Self {
        slots: [const { None }; SLOTS],
        gap_start: 0,
        gap_end: 0,
        offer_end: 0,
        end: 0,
        offering: Offering::None,
        lost_of_inner: 0,
    };

    #[inline(always)]
    pub fn count(&self) -> usize {
        (self.end - (self.gap_end - self.gap_start)) as usize
    }

    #[inline(always)]
    pub fn has_room(&self, room: Room) -> bool {
        match room {
            Room::None => false,
            Room::Queue => self.count() < LIMIT,
            Room::Spare => self.count() < SLOTS,
        }
    }

    /// The queue's limit, if an event is in the spare slot. With `is_to_drop` that event is dropped.
    #[inline]
    pub fn held(&mut self, is_to_drop: bool) -> Option<usize> {
        let limit = (self.count() > LIMIT).then_some(LIMIT)?;
        if is_to_drop {
            self.drop_last();
        }
        Some(limit)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&E, Expiry)> {
        self.slots
            .iter()
            .flatten()
            .map(|(event, expiry)| (event, expiry.get()))
    }

    /// The event at `index`, with its expiry.
    pub fn get(&self, index: usize) -> Option<&(E, X)> {
        let gap = if index < self.gap_start.into() {
            0
        } else {
            self.gap_end - self.gap_start
        };
        self.slots.get(index + usize::from(gap))?.as_ref()
    }

    /// For a queue that is being loaded, which has no gap.
    pub fn set_expiry(&mut self, index: usize, expiry: Expiry) {
        if let Some(Some((_, stored))) = self.slots.get_mut(index) {
            *stored = X::new(expiry);
        }
    }

    /// Hands `event` back if there is no room.
    #[inline]
    pub fn push(&mut self, event: E, expiry: Expiry, room: Room) -> Result<(), E> {
        if !self.has_room(room) {
            return Err(event);
        }
        if self.end as usize == SLOTS {
            self.close_gap();
        }
        self.slots[self.end as usize] = Some((event, X::new(expiry)));
        self.end += 1;
        Ok(())
    }

    /// Takes over an event that an inner machine still kept.
    #[inline]
    pub fn adopt(&mut self, event: E, expiry: Expiry, room: Room) {
        let is_lost = self.push(event, expiry, room).is_err();
        self.lost_of_inner = self.lost_of_inner.saturating_add(is_lost.into());
    }

    /// Gives the expiry that the event had.
    pub fn drop_last(&mut self) -> Expiry {
        self.close_gap();
        self.end = self.end.saturating_sub(1);
        self.gap_start = self.gap_start.min(self.end);
        self.gap_end = self.gap_start;
        self.offer_end = self.offer_end.min(self.end);
        let last = self
            .slots
            .get_mut(usize::from(self.end))
            .and_then(Option::take);
        last.map_or(Expiry::None, |(_, expiry)| expiry.get())
    }

    /// Gives up all events, oldest first, each with the room that it had.
    pub fn drain(&mut self, to: &mut dyn FnMut(E, Expiry, Room)) {
        let events = core::mem::replace(self, Self::EMPTY).slots.into_iter();
        for (index, (event, expiry)) in events.flatten().enumerate() {
            let room = if index < LIMIT {
                Room::Queue
            } else {
                Room::Spare
            };
            to(event, expiry.get(), room);
        }
    }

    #[inline(always)]
    pub fn note_transition(&mut self) {
        self.offering = Offering::Due;
    }

    /// Whether any events are still to be offered. Between calls, that is after a panic or a dropped future.
    #[inline(always)]
    pub fn is_offering(&self) -> bool {
        !matches!(self.offering, Offering::None)
    }

    /// As [`Self::is_offering`], but first ends the offers of an empty queue.
    #[inline(always)]
    pub(super) fn has_offers(&mut self) -> bool {
        if self.end == 0 {
            self.offering = Offering::None;
        }
        self.is_offering()
    }

    /// For a save: the events that are still to be offered after a transition, from the first to after the last.
    pub fn offers(&self, floor: usize) -> Option<[usize; 2]> {
        let offer_end = self.offer_end.saturating_sub(self.gap_end - self.gap_start);
        match self.offering {
            Offering::Due => Some([floor, self.count()]),
            Offering::All => Some([self.gap_start.into(), offer_end.into()]),
            // The next update offers those with an expiry anyway.
            Offering::None | Offering::Expiring => None,
        }
        .filter(|[start, end]| start < end)
    }

    /// For a queue that has been loaded, and holds the events in question.
    pub fn set_offers(&mut self, [start, end]: [usize; 2]) {
        (self.gap_start, self.gap_end) = (start as u16, start as u16);
        (self.offer_end, self.offering) = (end as u16, Offering::All);
    }

    /// Begins to offer those from `floor` on that have an expiry, and says whether there may be any.
    #[inline]
    pub fn offer_expiring(&mut self, floor: u16) -> bool {
        let has_any = self.count() > floor.into();
        if has_any {
            self.begin_offers(floor, Offering::Expiring);
        }
        has_any
    }

    /// Fixes which events the last transition is to be followed by. Those before `floor` belong to covered layers.
    #[inline(always)]
    pub(super) fn begin_if_due(&mut self, floor: u16) {
        if SLOTS > 0 && matches!(self.offering, Offering::Due) {
            self.begin_offers(floor, Offering::All);
        }
    }

    fn begin_offers(&mut self, floor: u16, offering: Offering) {
        while self.gap_start > floor {
            self.gap_start -= 1;
            self.gap_end -= 1;
            self.shift(self.gap_start, self.gap_end);
        }
        while self.gap_start < floor && self.gap_end < self.end {
            self.pass_over();
        }
        self.offer_end = self.end;
        self.offering = offering;
    }

    /// Moves an event to a slot that is empty, or is its own.
    #[inline(always)]
    fn shift(&mut self, from: u16, to: u16) {
        self.slots[to as usize] = self.slots[from as usize].take();
    }

    #[inline]
    fn pass_over(&mut self) {
        self.shift(self.gap_end, self.gap_start);
        self.gap_start += 1;
        self.gap_end += 1;
    }

    /// Takes out the next event to offer.
    #[inline(always)]
    pub(super) fn next_offer(&mut self) -> Option<(E, X)> {
        while self.gap_end < self.offer_end {
            let slot = &mut self.slots[self.gap_end as usize];
            if matches!(self.offering, Offering::All)
                || matches!(slot, Some((_, expiry)) if expiry.get() != Expiry::None)
            {
                self.gap_end += 1;
                return slot.take();
            }
            self.pass_over();
        }
        self.end_offers();
        None
    }

    /// Gives the event on offer its old place. That fails if an inner machine's events have filled the queue.
    #[inline(always)]
    pub(super) fn put_back(&mut self, event: E, expiry: Expiry) -> bool {
        if self.gap_start == self.gap_end {
            return self.push(event, expiry, Room::Queue).is_ok();
        }
        self.slots[self.gap_start as usize] = Some((event, X::new(expiry)));
        self.gap_start += 1;
        true
    }

    #[inline]
    pub fn end_offers(&mut self) {
        if SLOTS > 0 && self.is_offering() {
            self.close_gap();
            (self.gap_start, self.gap_end, self.offer_end) = (0, 0, 0);
            self.offering = Offering::None;
        }
    }

    fn close_gap(&mut self) {
        let (gap, mut index) = (self.gap_end - self.gap_start, self.gap_end);
        while gap > 0 && index < self.end {
            self.shift(index, index - gap);
            index += 1;
        }
        self.gap_end -= gap;
        self.offer_end -= gap;
        self.end -= gap;
    }
}

impl<E, const LIMIT: usize, const SLOTS: usize> Deferred<E, Expiry, LIMIT, SLOTS> {
    /// Ages the events from `floor` on, and hands those that have expired to `expire`.
    #[inline]
    pub fn age(&mut self, floor: u16, lap: Lap, expire: impl FnMut(E)) {
        self.drop_if(floor, |expiry| expiry.age(lap), expire);
    }

    /// As [`Self::age`] for a lap that is under way, which the others are yet to count.
    #[cfg(feature = "async")]
    #[inline]
    pub fn drop_expired(&mut self, floor: u16, lap: Lap, expire: impl FnMut(E)) {
        self.drop_if(floor, |expiry| { *expiry }.age(lap), expire);
    }

    #[inline]
    fn drop_if(
        &mut self,
        floor: u16,
        mut has_expired: impl FnMut(&mut Expiry) -> bool,
        mut expire: impl FnMut(E),
    ) {
        // Those after the gap stay after it, so that an event on offer keeps its place.
        let [gap_start, gap_end, offer_end, end] =
            [self.gap_start, self.gap_end, self.offer_end, self.end];
        let mut covered = floor;
        let mut free = 0;
        for index in (0..gap_start).chain(gap_end..end) {
            free = if index == gap_end { gap_end } else { free };
            let is_aged = covered == 0;
            covered = covered.saturating_sub(1);
            let slot = &mut self.slots[usize::from(index)];
            if let Some((event, _)) = slot.take_if(|(_, expiry)| is_aged && has_expired(expiry)) {
                self.gap_start -= u16::from(index < gap_start);
                self.offer_end -= u16::from(index >= gap_end && index < offer_end);
                self.end -= u16::from(index >= gap_end);
                expire(event);
            } else {
                self.shift(index, free);
                free += 1;
            }
        }
    }

    /// Keeps an async machine's next lap from the events that were covered when it began.
    #[inline]
    pub fn resume_ageing(&mut self, uncovered: core::ops::Range<u16>) {
        let events = self.slots.iter_mut().flatten().take(uncovered.end.into());
        for (_, expiry) in events.skip(uncovered.start.into()) {
            if let Expiry::Time(_, onset) = expiry {
                *onset = Onset::NEW;
            }
        }
    }

    /// Shows each expiry in time as a clock of the root. Those before `floor` stand still.
    #[cfg(feature = "explore")]
    pub fn visit(
        &mut self,
        floor: u16,
        chart: &'static crate::trace::Chart,
        is_held: bool,
        visit: crate::explore::Visitor<'_>,
    ) {
        use crate::explore::Part;
        for (index, (_, expiry)) in self.slots.iter_mut().flatten().enumerate() {
            if let Expiry::Time(left, _) = expiry {
                visit(Part::State(chart, 0, is_held || index < floor.into()));
                visit(Part::Left(left, 1));
            }
        }
    }

    /// The time until one from `floor` on expires, which is a nanosecond after its last.
    #[inline]
    pub fn deadline(&self, floor: u16) -> Nanos {
        let mut deadline = Nanos::NEVER;
        for index in floor.into()..self.count() {
            if let Some((_, Expiry::Time(left, onset))) = self.get(index) {
                deadline = deadline.earlier(onset.delay(left.plus(Nanos(1))));
            }
        }
        deadline
    }
}

impl Expiry {
    /// Says whether the event has expired.
    #[inline]
    fn age(&mut self, lap: Lap) -> bool {
        match self {
            Self::None => false,
            Self::Frames(left) => left
                .checked_sub(lap.is_frame.into())
                .map(|now| *left = now)
                .is_none(),
            Self::Time(left, onset) => {
                let passed = onset.discount(lap).passed;
                passed > core::mem::replace(left, left.less(passed))
            }
        }
    }
}
