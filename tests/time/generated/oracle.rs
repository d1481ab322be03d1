//! The law of time, checked as a generated machine reports what it does. It uses nothing of the library.
//!
//! Each state and each timed thing of a chart has a number of its own.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A state's clock, which is never due.
    Elapsed,
    After,
    Every,
    /// The start of a `run`, which is due at once.
    Start,
    Wait,
    Named,
    Boxed,
    /// An event that is deferred for a time, and is due when it is past its limit.
    Kept,
}

#[derive(Debug)]
struct Timed {
    kind: Kind,
    state: u32,
    /// The instant from which it counts, moved on by the time that it has been covered.
    began: Duration,
    /// When it began or was last uncovered.
    counts_since: Duration,
    /// The age at which it is next due.
    due: Duration,
    period: Duration,
    /// For an `every`, the ages at which it was last due and then fired.
    last: (Duration, Duration),
    is_covered: bool,
    /// Whether the transition that enters its state is still under way.
    is_entering: bool,
    /// Whether the update under way has yet to end it or, for an event, to offer it.
    is_owed: bool,
}

impl Timed {
    fn age(&self, at: Duration) -> Duration {
        at.max(self.counts_since) - self.began
    }

    /// The periods that have passed whole before it fired are skipped.
    fn set_period(&mut self, period: Duration) {
        let (due, fired) = self.last;
        let skipped = (fired.saturating_sub(due).as_nanos() / period.as_nanos()) as u32;
        (self.period, self.due) = (period, due + period * (skipped + 1));
    }
}

#[derive(Default)]
pub struct Oracle {
    pub now: Duration,
    /// The last instant that the machine has been told of. Only a slow block leaves it behind `now`.
    pub reading: Duration,
    /// Whether nothing may end late, as under `#[carry_time]`.
    pub is_exact: bool,
    /// Whether nothing may be due when an event is first offered, as under `clock`.
    pub timers_beat_events: bool,
    /// What must not depend on how the time is cut.
    pub log: Vec<String>,
    pub has_fired: bool,
    has_moved: bool,
    timed: BTreeMap<u32, Timed>,
    /// The event that the host has sent last, until it is first offered.
    pub new_event: Option<u32>,
    expired: BTreeSet<u32>,
    taken: BTreeSet<u32>,
}

thread_local! {
    static ORACLE: RefCell<Oracle> = RefCell::default();
    /// What has happened in any run so far.
    pub static COVERED: RefCell<BTreeSet<String>> = RefCell::default();
}

pub fn oracle<T>(ask: impl FnOnce(&mut Oracle) -> T) -> T {
    ORACLE.with_borrow_mut(ask)
}

pub fn cover(what: &str) {
    COVERED.with_borrow_mut(|covered| covered.insert(what.into()));
}

impl Oracle {
    #[track_caller]
    pub fn check(&self, holds: bool, failure: impl FnOnce() -> String) {
        if !holds {
            let recent = self.log[self.log.len().saturating_sub(25)..].join("\n");
            let timed = self.timed.iter().map(|timed| format!("\n{timed:?}"));
            let (now, timed) = (self.now, timed.collect::<String>());
            panic!("at {now:?}: {}\n{recent}{timed}", failure());
        }
    }

    fn note(&mut self, what: &str, number: u32) {
        self.log.push(format!("{:?} {what} {number}", self.now));
    }

    fn counting(&self) -> impl Iterator<Item = (&u32, &Timed)> {
        self.timed.iter().filter(|(_, timed)| !timed.is_covered)
    }

    /// A state's time starts when the transition that enters it is complete.
    pub fn pass(&mut self, time: Duration, is_in_entry: bool) {
        self.now += time;
        for timed in self.timed.values_mut() {
            timed.is_entering &= is_in_entry;
            if timed.is_covered || timed.is_entering {
                timed.began += time;
                timed.counts_since = self.now;
            }
        }
    }

    /// Lets time pass that the machine is told of.
    pub fn give(&mut self, time: Duration) {
        self.pass(time, false);
        self.read();
    }

    pub fn read(&mut self) {
        let now = self.now;
        self.reading = now;
        self.timed.retain(|&number, timed| {
            let has_expired = timed.kind == Kind::Kept && timed.age(now) >= timed.due;
            if has_expired {
                cover("expiry");
                self.expired.insert(number);
            }
            !has_expired
        });
    }

    pub fn deadline(&self) -> Option<Duration> {
        let timed = self.counting().map(|(_, timed)| timed);
        let due = timed.filter(|timed| timed.kind != Kind::Elapsed);
        due.map(|timed| timed.due.saturating_sub(timed.age(self.now)))
            .min()
    }

    pub fn kept_events(&self) -> usize {
        let timed = self.timed.values();
        timed.filter(|timed| timed.kind == Kind::Kept).count()
    }

    pub fn begin_update(&mut self) {
        (self.has_moved, self.has_fired) = (false, false);
        for timed in self.timed.values_mut() {
            timed.is_owed = timed.kind == Kind::Kept || timed.age(self.now) >= timed.due;
        }
    }

    /// Only a transition lets an update leave out what was due.
    pub fn end_update(&self) {
        let owed = self.counting().find(|(_, timed)| timed.is_owed);
        self.check(self.has_moved || owed.is_none(), || {
            format!("the update has left out {owed:?}")
        });
    }

    fn begin(&mut self, kind: Kind, state: u32, number: u32, length: Duration) {
        self.note("begin", number);
        let timed = Timed {
            kind,
            state,
            began: self.now,
            counts_since: self.now,
            due: length,
            period: length,
            last: Default::default(),
            is_covered: false,
            is_entering: matches!(kind, Kind::Elapsed | Kind::After | Kind::Every),
            is_owed: false,
        };
        let old = self.timed.insert(number, timed);
        self.check(old.is_none(), || format!("{number} has begun twice"));
    }

    #[track_caller]
    fn get(&self, number: u32) -> &Timed {
        let timed = self.timed.get(&number).filter(|timed| !timed.is_covered);
        self.check(timed.is_some(), || format!("{number} is not counting"));
        timed.unwrap()
    }

    fn leave(&mut self, what: &str, state: u32) {
        self.note(what, state);
        self.has_moved = true;
        self.pass(Duration::ZERO, false);
    }

    /// A kept event belongs to the layer, and so goes with any of its states.
    fn set_covered(&mut self, state: u32, is_covered: bool) {
        for timed in self.timed.values_mut() {
            if timed.state == state || timed.kind == Kind::Kept {
                timed.is_covered = is_covered;
            }
        }
    }

    fn offer(&mut self, event: u32, limit: Option<Duration>) {
        self.check(!self.expired.contains(&event), || {
            format!("{event} is offered past its limit")
        });
        if self.new_event.take_if(|new| *new == event).is_some() {
            let is_due = self.timers_beat_events && self.deadline() == Some(Duration::ZERO);
            self.check(!is_due, || format!("{event} has beaten a timer"));
        }
        if let Some(kept) = self.timed.get_mut(&event) {
            kept.is_owed = false;
        } else if let Some(limit) = limit
            && !self.taken.contains(&event)
        {
            self.begin(Kind::Kept, 0, event, limit + Duration::from_nanos(1));
        }
    }
}

pub fn enter(state: u32) {
    oracle(|it| {
        it.has_moved = true;
        it.begin(Kind::Elapsed, state, state, Duration::MAX);
    });
}

pub fn exit(state: u32) {
    oracle(|it| {
        it.leave("exit", state);
        it.timed.retain(|_, timed| timed.state != state);
    });
}

pub fn pause(state: u32) {
    oracle(|it| {
        it.leave("pause", state);
        it.set_covered(state, true);
    });
}

pub fn resume(state: u32) {
    cover("resume");
    oracle(|it| {
        it.leave("resume", state);
        it.set_covered(state, false);
    });
}

pub fn elapsed(state: u32, elapsed: Duration) {
    cover("elapsed");
    oracle(|it| {
        let age = it.timed[&state].age(it.reading);
        it.check(elapsed == age, || {
            format!("{state} says {elapsed:?}, and is {age:?} old")
        });
    });
}

pub fn begin(kind: Kind, state: u32, number: u32, micros: u64) -> Duration {
    let length = Duration::from_micros(micros);
    oracle(|it| it.begin(kind, state, number, length));
    length
}

/// The expression of an `every`, which alternates between two lengths.
pub fn period(state: u32, number: u32, [first, second]: [u64; 2]) -> Duration {
    let renewed = oracle(|it| {
        let every = it.timed.get_mut(&number)?;
        let [first, second] = [first, second].map(Duration::from_micros);
        every.set_period(if every.period == first { second } else { first });
        cover("new period");
        Some(every.period)
    });
    renewed.unwrap_or_else(|| begin(Kind::Every, state, number, first))
}

pub fn end(number: u32) {
    oracle(|it| {
        it.note("end", number);
        it.has_fired = true;
        let timed = it.get(number);
        let (kind, age, due) = (timed.kind, timed.age(it.now), timed.due);
        it.check(age >= due, || format!("{number} is early"));
        it.check(age == due || !it.is_exact, || format!("{number} is late"));
        cover(&format!("{kind:?}"));
        let mut timed = it.timed.remove(&number).unwrap();
        if kind == Kind::Every {
            (timed.last, timed.is_owed) = ((due, timed.age(it.reading)), false);
            timed.set_period(timed.period);
            it.timed.insert(number, timed);
        }
    });
}

/// The `t` of an `over!`.
pub fn progress(number: u32, t: f32) {
    cover("over");
    oracle(|it| {
        let timed = it.get(number);
        let share = timed.age(it.reading).div_duration_f32(timed.due).min(1.0);
        it.check((t - share).abs() < 1e-5, || {
            format!("{number} is at {t}, and not at {share}")
        });
    });
}

/// The end of a `race!`, whose waits have these numbers.
pub fn cancel(numbers: std::ops::Range<u32>) {
    oracle(|it| it.timed.retain(|number, _| !numbers.contains(number)));
}

/// The guard of a `defer .. for`.
pub fn keeps(event: u32, micros: u64) -> bool {
    oracle(|it| it.offer(event, Some(Duration::from_micros(micros))));
    true
}

/// The guard of a rule that takes no event.
pub fn sees(event: u32) -> bool {
    oracle(|it| it.offer(event, None));
    false
}

pub fn take(event: u32) {
    oracle(|it| {
        it.offer(event, None);
        it.note("take", event);
        it.taken.insert(event);
        if it.timed.remove(&event).is_some() {
            cover("Kept");
        }
    });
}
