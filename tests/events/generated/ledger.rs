//! Part of the generated program: follows each event by what guards and blocks see of it and by its
//! drop, and finds its one fate.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use fastrand::Rng;
use statechart_runtime::traits::Machine;
use statechart_runtime::{Fault, Outcome, Status};

pub const QUEUE: usize = 3;
/// In frames, of a deferred `Brief`.
pub const LIFETIME: u32 = 3;

#[derive(Clone)]
pub enum Event {
    A(Ticket),
    B(Ticket),
    Brief(Ticket),
    /// Leaves all states, for one that takes every event.
    Flush,
}

pub trait Subject: Machine + Default {
    fn update(&mut self) -> Result<Status, ()>;
    fn send(&mut self, event: Event) -> Result<Outcome<Event>, ()>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Handled,
    Ignored,
    Expired,
    StillQueued,
    NamedByFault,
    /// It was in the hands of the code that panicked, or had been raised in that call.
    Panicked,
    /// It was raised by a machine that then ended, or the outermost has.
    Ended,
}

/// What the guards have said of an event since the last transition of any machine, in one call.
#[derive(Clone, Debug, Default)]
struct Offer {
    moment: u64,
    is_selected: bool,
    is_deferred: bool,
    has_failed: bool,
    /// It got past the last rule of the machine that it began in, or of one that may have kept it.
    has_passed: bool,
}

#[derive(Clone, Debug, Default)]
struct Entry {
    is_brief: bool,
    raised_by: Option<usize>,
    first_frame: u32,
    /// It has outlived a call.
    is_kept: bool,
    /// A bit for each machine whose queue it may have been in.
    keepers: u64,
    offer: Offer,
    /// How many transitions the outermost machine had taken when a guard last saw it.
    seen_after: u32,
    /// The states that have handled it, which are in different regions.
    handlers: Vec<usize>,
    is_drained: bool,
    is_dropped: bool,
    is_unwound: bool,
    fate: Option<Fate>,
}

#[derive(Default)]
struct Call {
    raises: u8,
    full_queues: usize,
    has_stack_fault: bool,
    /// The events that a guard has seen.
    seen: Vec<usize>,
    ended_machines: Vec<usize>,
}

#[derive(Default)]
struct Ledger {
    random: Rng,
    may_panic: bool,
    is_draining: bool,
    frame: u32,
    /// Changes with each call and each transition.
    moment: u64,
    outer_transitions: u32,
    /// How many `QueueFull` faults are yet to come, at least and at most. A panic may put them off.
    faults_due: (isize, isize),
    entries: Vec<Entry>,
    call: Call,
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
}

fn with<T>(work: impl FnOnce(&mut Ledger) -> T) -> T {
    LEDGER.with_borrow_mut(work)
}

struct InjectedPanic;

/// Regions get clones of an event, which is dropped with the last of them.
#[derive(Clone)]
pub struct Ticket(Rc<Number>);

struct Number(usize);

impl Drop for Number {
    fn drop(&mut self) {
        with(|ledger| {
            let entry = &mut ledger.entries[self.0];
            (entry.is_dropped, entry.is_unwound) = (true, std::thread::panicking());
        });
    }
}

fn new_event(raised_by: Option<usize>) -> Event {
    with(|ledger| {
        let kind = ledger.random.usize(..3);
        let ticket = Ticket(Rc::new(Number(ledger.entries.len())));
        ledger.entries.push(Entry {
            is_brief: kind == 2,
            raised_by,
            // One that is raised as an update starts the machine is aged by that update.
            first_frame: ledger.frame.saturating_sub(raised_by.is_some().into()),
            ..Entry::default()
        });
        [Event::A, Event::B, Event::Brief][kind](ticket)
    })
}

impl Ticket {
    fn note(&self, change: impl FnOnce(&mut Entry)) {
        with(|ledger| {
            let entry = &mut ledger.entries[self.0.0];
            let is_same_step = entry.seen_after == ledger.outer_transitions;
            assert!(
                entry.handlers.is_empty() || is_same_step,
                "offered after it was handled: {entry:?}"
            );
            if entry.offer.moment != ledger.moment {
                // An inner machine may move while the regions around it are still choosing.
                let is_same_choice = is_same_step && ledger.call.seen.contains(&self.0.0);
                entry.offer = Offer {
                    moment: ledger.moment,
                    has_failed: entry.offer.has_failed && is_same_choice,
                    ..Offer::default()
                };
            }
            entry.seen_after = ledger.outer_transitions;
            ledger.call.seen.push(self.0.0);
            change(entry);
        });
    }

    /// A guard gives the same answer throughout a moment.
    fn guard(&self, place: u64, odds: u8, if_true: impl FnOnce(&mut Entry)) -> Result<bool, ()> {
        self.note(|_| {});
        maybe_panic();
        let seed = with(|ledger| ledger.moment << 32 | (self.0.0 as u64) << 16 | place);
        let mut random = Rng::with_seed(seed);
        if with(|ledger| ledger.is_draining) || random.u8(..6) >= odds {
            Ok(false)
        } else if random.u8(..20) == 0 {
            self.note(|entry| entry.offer.has_failed = true);
            Err(())
        } else {
            self.note(if_true);
            Ok(true)
        }
    }

    pub fn select(&self, place: u64) -> Result<bool, ()> {
        self.guard(place, 2, |entry| entry.offer.is_selected = true)
    }

    pub fn defer(&self, place: u64, machines: u64) -> Result<bool, ()> {
        self.guard(place, 5, |entry| {
            entry.offer.is_deferred = true;
            entry.keepers |= machines;
        })
    }

    /// The guard of a machine's last rule.
    pub fn pass(&self, machine: usize) -> bool {
        self.note(|entry| {
            let owner = entry.raised_by.unwrap_or(0);
            entry.offer.has_passed |= machine == owner || entry.keepers >> machine & 1 == 1;
        });
        false
    }

    pub fn handle(&self, state: usize) {
        with(|ledger| {
            let entry = &mut ledger.entries[self.0.0];
            assert!(!entry.handlers.contains(&state), "handled twice: {entry:?}");
            entry.handlers.push(state);
        });
    }

    pub fn drain(&self) {
        self.note(|entry| {
            assert!(
                !std::mem::replace(&mut entry.is_drained, true),
                "queued twice"
            )
        });
    }
}

fn maybe_panic() {
    if with(|ledger| ledger.may_panic && !ledger.is_draining && ledger.random.u8(..40) == 0) {
        resume_unwind(Box::new(InjectedPanic));
    }
}

pub fn chance(odds: u8) -> bool {
    with(|ledger| !ledger.is_draining && ledger.random.u8(..odds) == 0)
}

pub fn risk() -> Result<(), ()> {
    maybe_panic();
    if chance(20) { Err(()) } else { Ok(()) }
}

pub fn to_raise(machine: usize) -> Option<Event> {
    let is_raised = chance(2) && with(|ledger| ledger.call.raises < 8);
    with(|ledger| ledger.call.raises += u8::from(is_raised));
    is_raised.then(|| new_event(Some(machine)))
}

pub fn note_fault(fault: Fault) {
    with(|ledger| match fault {
        Fault::QueueFull { .. } => ledger.call.full_queues += 1,
        Fault::StackFull { .. } | Fault::StackEmpty => ledger.call.has_stack_fault = true,
        _ => panic!("{fault}"),
    });
}

pub fn note_transition(machine: usize) {
    with(|ledger| {
        ledger.moment += 1;
        ledger.outer_transitions += u32::from(machine == 0);
    });
}

pub fn note_end(machine: usize) {
    with(|ledger| ledger.call.ended_machines.push(machine));
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Returned,
    Handled,
    Deferred,
    Ignored,
    Error,
    Panic,
}

impl Ledger {
    /// What explains the drop of an event, short of a fault, and whether a full queue could also have.
    fn fate(&self, number: usize, is_sent: bool, ending: Ending) -> (Option<Fate>, bool) {
        let entry = &self.entries[number];
        let offer = &entry.offer;
        let was_seen = self.call.seen.contains(&number);
        let is_new = entry.raised_by.is_some() && !entry.is_kept;
        let has_ended = entry
            .raised_by
            .is_some_and(|it| self.call.ended_machines.contains(&it));
        let outlasts_ignoring = entry.is_brief && entry.is_kept;
        let is_refused = offer.is_selected && self.call.has_stack_fault;
        let is_unwanted = offer.has_failed || is_refused || offer.has_passed && !offer.is_deferred;
        let is_in_hand = entry.is_unwound && (is_sent || was_seen);
        let fate = match () {
            () if !entry.handlers.is_empty() => return (Some(Fate::Handled), false),
            () if entry.is_drained => return (Some(Fate::StillQueued), false),
            () if is_sent && ending == Ending::Ignored => return (Some(Fate::Ignored), false),
            () if entry.is_brief && self.frame - entry.first_frame > LIFETIME => Fate::Expired,
            () if was_seen && is_unwanted && !outlasts_ignoring => {
                return (Some(Fate::Ignored), entry.keepers != 0);
            }
            () if is_sent && ending == Ending::Error && offer.is_deferred => Fate::Ignored,
            () if ending == Ending::Panic && (is_in_hand || is_new && entry.keepers == 0) => {
                Fate::Panicked
            }
            () if is_new && has_ended && !was_seen => Fate::Ended,
            () => return (None, true),
        };
        (Some(fate), true)
    }

    /// Gives a fate to each event that the call has dropped, and checks those that are left.
    fn close_call(
        &mut self,
        sent: Option<usize>,
        ending: Ending,
        is_finished: bool,
        has_stack: bool,
    ) {
        let (mut unexplained, mut may_be_faults) = (Vec::new(), 0);
        for number in 0..self.entries.len() {
            let (fate, may_be_fault) = self.fate(number, sent == Some(number), ending);
            let entry = &mut self.entries[number];
            if entry.fate.is_some() {
                continue;
            } else if is_finished {
                entry.fate = Some(Fate::Ended);
            } else if entry.is_dropped {
                entry.fate = fate.or(Some(Fate::NamedByFault));
                unexplained.extend(fate.is_none().then(|| entry.clone()));
                may_be_faults += usize::from(may_be_fault);
            } else {
                assert!(
                    entry.handlers.is_empty(),
                    "handled and still queued: {entry:?}"
                );
                assert!(entry.keepers != 0 && !self.is_draining, "stuck: {entry:?}");
                let is_due = !has_stack && entry.keepers == 1 && ending != Ending::Panic;
                assert!(
                    !is_due || entry.seen_after == self.outer_transitions,
                    "not offered again: {entry:?}"
                );
                entry.is_kept = true;
            }
        }
        let faults = self.call.full_queues;
        assert!(
            unexplained.len() <= faults || ending == Ending::Panic,
            "{faults} faults for {unexplained:?}"
        );
        let (least, most) = &mut self.faults_due;
        *least = (*least + unexplained.len() as isize - faults as isize).max(0);
        *most += may_be_faults as isize - faults as isize;
        assert!(*most >= 0 || is_finished, "more faults than lost events");
        assert!(
            *least == 0 || !self.is_draining || is_finished,
            "a panic has swallowed a fault"
        );
        if !self.may_panic {
            *most = 0;
        }
        if let Some(entry) = sent.map(|number| &self.entries[number]) {
            let is_consistent = match ending {
                Ending::Handled => !entry.handlers.is_empty(),
                Ending::Deferred => entry.keepers != 0,
                Ending::Ignored => entry.handlers.is_empty() && entry.is_dropped,
                _ => true,
            };
            assert!(is_consistent, "`send` gave {ending:?} for {entry:?}");
        }
        self.call = Call::default();
        self.moment += 1;
    }
}

fn call(machine: &mut impl Subject, event: Option<Event>) -> Ending {
    let result = catch_unwind(AssertUnwindSafe(|| match event {
        None => machine.update().map(|_| Ending::Returned),
        Some(event) => machine.send(event).map(|outcome| match outcome {
            Outcome::Handled => Ending::Handled,
            Outcome::Deferred => Ending::Deferred,
            Outcome::Ignored(_) => Ending::Ignored,
        }),
    }));
    match result {
        Ok(result) => result.unwrap_or(Ending::Error),
        Err(panic) if panic.is::<InjectedPanic>() => Ending::Panic,
        Err(panic) => resume_unwind(panic),
    }
}

fn live<M: Subject>(has_stack: bool) {
    let mut machine = M::default();
    for turn in (0..40).rev() {
        let next_number = with(|ledger| ledger.entries.len());
        let event = (turn > 0 && !chance(3)).then(|| new_event(None));
        let sent = event.is_some().then_some(next_number);
        with(|ledger| {
            ledger.is_draining = turn == 0;
            ledger.frame += u32::from(turn > 0 && sent.is_none());
        });
        let ending = call(&mut machine, event.or((turn == 0).then_some(Event::Flush)));
        with(|ledger| ledger.close_call(sent, ending, machine.is_finished(), has_stack));
        if machine.is_finished() {
            break;
        }
    }
}

/// The fates of all events in many lives of the machine.
pub fn audit<M: Subject>(seed: u64, has_stack: bool) -> Vec<Fate> {
    let mut fates = Vec::new();
    for life in 0..300 {
        LEDGER.set(Ledger {
            random: Rng::with_seed(seed * 1000 + life),
            may_panic: life % 2 == 1,
            moment: life * 1000,
            ..Ledger::default()
        });
        assert!(
            catch_unwind(|| live::<M>(has_stack)).is_ok(),
            "seed {seed}, life {life}"
        );
        for entry in LEDGER.take().entries {
            assert!(
                entry.is_dropped,
                "seed {seed}, life {life}: leaked {entry:?}"
            );
            fates.push(entry.fate.unwrap());
        }
    }
    fates
}

/// Guards against a generator that never reaches a fate.
pub fn assert_covered(fates: &[Fate]) {
    use Fate::*;
    for fate in [
        Handled,
        Ignored,
        Expired,
        StillQueued,
        NamedByFault,
        Panicked,
    ] {
        let is_missed = test_support::is_long_run() && !fates.contains(&fate);
        assert!(!is_missed, "no event was {fate:?}");
    }
}
