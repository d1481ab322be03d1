//! How time reaches what is timed: as a piece of an update, or as a lap in which no code runs.

use super::{Nanos, Unseen};

/// How many times `#[carry_time]` cuts one update.
const CUTS: u16 = 1000;

/// What a plain update is to the timers and the counts of frames inside it.
#[derive(Clone, Copy)]
pub struct Piece {
    passed: Nanos,
    pub is_frame: bool,
    /// Whether an outer machine or sequence has seen to it that no deadline lies within it.
    is_cut: bool,
    /// Whether a [`Lap`] has handed out its time already.
    is_spent: bool,
    /// Whether a [`Lap`] has aged the deferred events by this frame already.
    has_aged: bool,
    /// The nanoseconds in a tick of an async machine's clock.
    #[cfg(feature = "async")]
    resolution: u32,
}

impl Piece {
    /// An update that the host has called.
    #[inline(always)]
    pub const fn whole(passed: Nanos) -> Self {
        Self {
            passed,
            is_frame: true,
            is_cut: false,
            is_spent: false,
            has_aged: false,
            #[cfg(feature = "async")]
            resolution: 0,
        }
    }

    /// The update of an async machine's turn, whose time has passed before it.
    #[cfg(feature = "async")]
    #[inline]
    pub const fn of_turn(resolution: u32) -> Self {
        Self {
            is_cut: true,
            resolution,
            ..Self::whole(Nanos::ZERO)
        }
    }

    /// The time that clocks and waits have yet to count.
    #[inline(always)]
    pub const fn unspent(self) -> Nanos {
        if self.is_spent {
            Nanos::ZERO
        } else {
            self.passed
        }
    }

    #[inline(always)]
    pub const fn spent(self) -> Self {
        Self {
            is_spent: true,
            has_aged: true,
            ..self
        }
    }

    /// The same piece with another time, none of which is spent.
    #[inline(always)]
    pub const fn lasting(self, passed: Nanos) -> Self {
        Self {
            passed,
            is_spent: false,
            ..self
        }
    }

    /// Makes this the piece of its unspent time and `owed`, which it takes.
    #[inline(always)]
    pub const fn add_owed(&mut self, owed: &mut Nanos) {
        if self.is_spent || owed.0 > 0 {
            *self = self.lasting(self.unspent().plus(*owed));
            owed.0 = 0;
        }
    }

    /// The piece for an inner machine whose `dt` is `passed`.
    #[inline(always)]
    pub const fn inside(self, passed: Nanos) -> Self {
        Self { passed, ..self }
    }

    /// For an inner machine whose time is scaled, and so is its own affair.
    #[inline(always)]
    pub const fn scaled(self) -> Self {
        Self {
            is_cut: false,
            is_spent: false,
            has_aged: false,
            ..self
        }
    }

    /// The length to give a wait for `time` that begins now. It may be late in a tick of a coarse clock,
    /// which would then count time from before it.
    #[inline(always)]
    pub const fn wait_for(self, time: Nanos) -> Nanos {
        #[cfg(feature = "async")]
        if time.0 > 0 {
            return time.plus(Nanos(self.resolution as u64));
        }
        time
    }

    /// The lap that hands out this piece's time before any code runs.
    #[inline(always)]
    pub const fn lap(self) -> Lap {
        Lap {
            is_uncut: !self.is_cut,
            is_frame: self.is_frame && !self.has_aged,
            ..Lap::exact(self.unspent())
        }
    }
}

/// The pieces that `#[carry_time]` cuts one update into.
pub struct Cuts {
    rest: Piece,
    cuts_left: u16,
    has_reached_end: bool,
}

impl Cuts {
    /// `owed` is what [`Lap::for_carrier`] has held back.
    #[inline(always)]
    pub fn new(whole: Piece, owed: &mut Nanos) -> Self {
        let passed = owed.plus(whole.unspent());
        *owed = Nanos::ZERO;
        // Time that has been handed out, as for an event in the middle of the update, cannot be cut any more.
        let is_to_cut = !whole.is_cut && passed.0 >= whole.passed.0;
        Self {
            rest: Piece {
                is_cut: true,
                // `Lap::for_carrier` holds back an uncut lap whole.
                has_aged: whole.has_aged && whole.is_cut,
                ..if is_to_cut {
                    whole.lasting(passed)
                } else {
                    whole
                }
            },
            cuts_left: if is_to_cut { CUTS } else { 0 },
            has_reached_end: false,
        }
    }

    /// The time that a panic has kept from the remaining pieces.
    #[inline(always)]
    pub fn rest(&self) -> Option<Lap> {
        match self.has_reached_end {
            true => None,
            false => Some(Lap::exact(self.rest.unspent())),
        }
    }

    /// The next piece and its `dt`. A deadline at the very end of the update can bring more of zero, which follow
    /// as they would if the update went on.
    #[inline]
    pub fn next(
        &mut self,
        deadline: impl FnOnce() -> Nanos,
    ) -> Option<(Piece, core::time::Duration)> {
        let deadline = if self.cuts_left > 0 {
            deadline()
        } else {
            Nanos::NEVER
        };
        let mut piece = self.rest;
        if self.has_reached_end && deadline.0 != 0 {
            return None;
        } else if self.has_reached_end || deadline.0 < piece.passed.0 {
            self.cuts_left -= 1;
            self.rest.passed.0 -= deadline.0;
            piece = Piece {
                passed: deadline,
                is_frame: false,
                ..piece
            };
        } else {
            self.has_reached_end = true;
            self.rest.passed = Nanos::ZERO;
            self.cuts_left = if deadline.0 == piece.passed.0 {
                self.cuts_left
            } else {
                0
            };
        }
        Some((piece, piece.passed.get()))
    }
}

/// Time that passes with no code run.
#[derive(Clone, Copy)]
pub struct Lap {
    pub passed: Nanos,
    /// Whether an update is to follow, in which what has `#[carry_time]` cuts this time.
    pub is_uncut: bool,
    /// Whether it ages deferred events by a frame.
    pub is_frame: bool,
    /// Whether waits are left out, since some may have begun within the lap.
    pub skips_waits: bool,
    /// For a reading of an async machine's clock, the nanoseconds in its tick.
    pub resolution: Option<u32>,
}

impl Lap {
    /// A lap throughout which all that it reaches has been timed.
    #[inline(always)]
    pub const fn exact(passed: Nanos) -> Self {
        Self {
            passed,
            is_uncut: false,
            is_frame: false,
            skips_waits: false,
            resolution: None,
        }
    }

    /// The lap for what has `#[carry_time]`, which holds back in `owed` the time that it is to cut. If a rule keeps
    /// the update from it, any other lap hands that time out.
    #[inline]
    pub fn for_carrier(self, owed: &mut Nanos) -> Option<Self> {
        let passed = core::mem::take(owed).plus(self.passed);
        if self.is_uncut {
            *owed = passed;
            return None;
        }
        Some(Self { passed, ..self })
    }
}

/// The nanoseconds of an async machine's coming laps that are from before something began.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Onset(Unseen<u32>);

impl Onset {
    /// It began at some time since the clock's last reading, so all of the next lap may be from before.
    pub const NEW: Self = Self(Unseen(u32::MAX));
    pub const PAST: Self = Self(Unseen(0));

    /// `lap`, less what is from before. A reading is rounded down, so the first one leaves a tick more to discount.
    #[inline]
    pub fn discount(&mut self, lap: Lap) -> Lap {
        let Some(resolution) = lap.resolution else {
            return lap;
        };
        let before = &mut self.0.0;
        let passed = if *before == u32::MAX {
            *before = resolution;
            Nanos::ZERO
        } else {
            let passed = Nanos(lap.passed.0.saturating_sub((*before).into()));
            *before -= (lap.passed.0 - passed.0) as u32;
            passed
        };
        Lap { passed, ..lap }
    }

    /// `deadline`, as the clock will count it.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn delay(self, deadline: Nanos) -> Nanos {
        let is_as_is = self.0.0 == u32::MAX || deadline == Nanos::ZERO;
        if is_as_is {
            deadline
        } else {
            deadline.plus(Nanos(self.0.0.into()))
        }
    }
}
