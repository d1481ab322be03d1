//! Part of the generated program: drives a machine at random, and checks what must always hold.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use statechart_runtime::Outcome;

pub const ROOT: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Plain,
    Parallel,
    Final,
}

pub struct State {
    pub parent: usize,
    pub kind: Kind,
    pub is_observed: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Call {
    Update(Duration),
    Send(usize),
    Stop,
}

#[derive(Debug)]
pub struct Sight {
    pub active: Vec<usize>,
    pub drawn: Vec<usize>,
    pub leaf: usize,
    pub is_finished: bool,
    pub deadline: Option<Duration>,
}

pub trait Subject: Default {
    fn call(&mut self, world: &mut World, call: Call) -> String;
    fn look(&self) -> Sight;
}

pub trait Describe {
    fn describe(self) -> String;
}

impl<E> Describe for Outcome<E> {
    fn describe(self) -> String {
        match self {
            Self::Handled => "Handled".into(),
            Self::Deferred => "Deferred".into(),
            Self::Ignored(_) => "Ignored".into(),
        }
    }
}

impl<E> Describe for Result<Outcome<E>, ()> {
    fn describe(self) -> String {
        self.map_or("Err(())".into(), Outcome::describe)
    }
}

thread_local! {
    /// The owner of each `Datum` that has not been dropped.
    static ALIVE: RefCell<Vec<Option<usize>>> = const { RefCell::new(Vec::new()) };
}

/// A state's data, or with no owner a payload, an argument or a local.
pub struct Datum {
    pub owner: Option<usize>,
}

impl Datum {
    fn new(owner: Option<usize>) -> Self {
        ALIVE.with_borrow_mut(|alive| alive.push(owner));
        Self { owner }
    }

    pub fn loose() -> Self {
        Self::new(None)
    }
}

impl Clone for Datum {
    fn clone(&self) -> Self {
        Self::new(self.owner)
    }
}

impl Drop for Datum {
    fn drop(&mut self) {
        ALIVE.with_borrow_mut(|alive| {
            let place = alive.iter().position(|&owner| owner == self.owner);
            alive.swap_remove(place.expect("a datum is dropped once"));
        });
    }
}

/// What the blocks of one state have reported.
#[derive(Clone, Default)]
struct Tally {
    is_active: bool,
    covered: usize,
    has_data: bool,
    /// It has been entered, resumed or executed in this call.
    has_had_its_turn: bool,
    open_runs: usize,
}

struct InjectedPanic;

pub struct World {
    states: &'static [State],
    tallies: Vec<Tally>,
    random: fastrand::Rng,
    may_panic: bool,
    has_panicked: bool,
    is_starting: bool,
    trace: Vec<String>,
}

impl World {
    pub fn note(&mut self, entry: impl Into<String>) {
        self.trace.push(entry.into());
    }

    pub fn chance(&mut self, odds: u8) -> bool {
        if self.may_panic && self.random.u8(..150) == 0 {
            resume_unwind(Box::new(InjectedPanic));
        }
        self.random.u8(..odds) == 0
    }

    /// True now and then, and the same until something is noted.
    pub fn is_at_entry(&self, every: usize) -> bool {
        self.trace.len().is_multiple_of(every)
    }

    #[allow(clippy::result_unit_err)]
    pub fn risk(&mut self) -> Result<bool, ()> {
        if self.chance(15) { Err(()) } else { Ok(true) }
    }

    pub fn datum(&mut self, state: usize) -> Datum {
        self.tallies[state].has_data = true;
        self.chance(1);
        Datum::new(Some(state))
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        (1..self.states.len()).filter(move |&child| self.states[child].parent == parent)
    }

    fn activate(&mut self, block: &str, state: usize) {
        self.note(format!("{block} {state}"));
        let parent = self.states[state].parent;
        let is_orphan = self.states[parent].is_observed && !self.tallies[parent].is_active;
        assert!(state == ROOT || !is_orphan, "its parent is not active");
        assert!(!self.tallies[state].is_active, "it is already active");
        self.tallies[state].is_active = true;
        self.tallies[state].has_had_its_turn = !self.is_starting;
    }

    fn deactivate(&mut self, state: usize) {
        let has_child = self.children(state).any(|s| self.tallies[s].is_active);
        assert!(!has_child, "a child is still active");
        assert!(self.tallies[state].is_active, "it is not active");
        self.tallies[state].is_active = false;
    }

    fn uncover(&mut self, state: usize) {
        assert!(self.tallies[state].covered > 0, "it is not covered");
        self.tallies[state].covered -= 1;
    }

    pub fn enter(&mut self, state: usize) {
        self.activate("enter", state);
    }

    pub fn exit(&mut self, state: usize) {
        self.note(format!("exit {state}"));
        if self.tallies[state].is_active {
            self.deactivate(state);
        } else {
            self.uncover(state);
        }
        let tally = &self.tallies[state];
        let is_cancelled = tally.open_runs <= tally.covered;
        assert!(is_cancelled || self.has_panicked, "its run is still open");
    }

    pub fn pause(&mut self, state: usize) {
        self.note(format!("pause {state}"));
        self.deactivate(state);
        self.tallies[state].covered += 1;
    }

    pub fn resume(&mut self, state: usize) {
        self.activate("resume", state);
        self.uncover(state);
    }

    pub fn execute(&mut self, state: usize) {
        self.note(format!("execute {state}"));
        let tally = &mut self.tallies[state];
        assert!(tally.is_active == self.states[state].is_observed);
        assert!(!tally.has_had_its_turn, "it must wait for the next update");
        tally.has_had_its_turn = true;
    }

    pub fn start_run(&mut self, state: usize) {
        self.tallies[state].open_runs += 1;
    }

    pub fn end_run(&mut self, state: usize) {
        self.note(format!("finally {state}"));
        assert!(self.tallies[state].open_runs > 0, "`finally!` runs once");
        self.tallies[state].open_runs -= 1;
    }

    fn check_configuration(&self, sight: &Sight) {
        let is_active = |state: usize| state == ROOT || sight.active.contains(&state);
        assert!(sight.active.is_sorted_by(|a, b| a < b));
        let first_leaf = sight
            .active
            .iter()
            .find(|&&s| self.children(s).count() == 0);
        assert_eq!(first_leaf, Some(&sight.leaf));
        for (id, (state, tally)) in self.states.iter().zip(&self.tallies).enumerate() {
            let children = self.children(id).count();
            let expected = match state.kind {
                _ if !is_active(id) => 0,
                Kind::Parallel => children,
                _ => children.min(1),
            };
            let active_children = self.children(id).filter(|&s| is_active(s)).count();
            assert_eq!(active_children, expected, "the children of {id}");
            if state.is_observed {
                assert_eq!(tally.is_active, is_active(id), "the blocks of {id}");
                let copies = usize::from(tally.is_active) + tally.covered;
                let data = ALIVE.with_borrow(|all| all.iter().filter(|&&o| o == Some(id)).count());
                assert_eq!(data, copies * usize::from(tally.has_data), "data of {id}");
            }
        }
        let mut top = sight.active.clone();
        top.retain(|&state| self.states[state].is_observed);
        assert!(sight.drawn.ends_with(&top), "the top layer is drawn last");
    }

    fn check_finished(&self, sight: &Sight) {
        assert!(sight.deadline.is_none());
        for (id, tally) in self.tallies.iter().enumerate() {
            assert!(!tally.is_active && tally.covered == 0, "{id} has no exit");
            assert!(tally.open_runs == 0 || self.has_panicked, "the run of {id}");
        }
        let outlives = |owner: &Option<usize>| owner.is_some_and(|owner| owner != ROOT);
        assert!(!ALIVE.with_borrow(|alive| alive.iter().any(outlives)));
    }

    /// One machine's life, from unstarted to dropped.
    fn live<M: Subject>(&mut self) {
        let mut machine = M::default();
        let mut was_cut_short = false;
        for turn in (0..=60).rev() {
            let call = match self.random.usize(..8) {
                _ if turn == 0 => Call::Stop,
                event @ 0..5 => Call::Send(event),
                _ => Call::Update(Duration::from_millis(self.random.u64(..25))),
            };
            self.note(format!("{call:?}"));
            // What a panic has left is taken up before the update, so a state that it enters is visited too.
            self.is_starting = turn == 60 || was_cut_short;
            for tally in &mut self.tallies {
                tally.has_had_its_turn = false;
            }
            let result = catch_unwind(AssertUnwindSafe(|| machine.call(self, call)));
            was_cut_short = result.is_err();
            let result = match result {
                Ok(result) => result,
                Err(panic) if panic.is::<InjectedPanic>() => "panic".into(),
                Err(panic) => resume_unwind(panic),
            };
            let sight = machine.look();
            self.note(format!("{result} {sight:?}"));
            self.has_panicked |= result == "panic";
            if !sight.is_finished {
                assert!(turn > 0, "`stop` finishes");
                self.check_configuration(&sight);
                continue;
            }
            if result != "panic" {
                self.check_finished(&sight);
            }
            let entries = self.trace.len();
            machine.call(self, Call::Update(Duration::ZERO));
            machine.call(self, Call::Send(0));
            machine.call(self, Call::Stop);
            assert_eq!(self.trace.len(), entries, "a finished machine runs nothing");
            break;
        }
        drop(machine);
        assert_eq!(ALIVE.take(), [], "every datum is dropped");
    }
}

/// The trace of many lives of the machine.
pub fn exercise<M: Subject>(states: &'static [State], seed: u64) -> Vec<String> {
    let mut trace = Vec::new();
    for life in 0..30 {
        let mut world = World {
            states,
            tallies: vec![Tally::default(); states.len()],
            random: fastrand::Rng::with_seed(seed * 1000 + life),
            may_panic: life % 3 == 2,
            has_panicked: false,
            is_starting: true,
            trace: Vec::new(),
        };
        if catch_unwind(AssertUnwindSafe(|| world.live::<M>())).is_err() {
            let last = &world.trace[world.trace.len().saturating_sub(40)..];
            panic!("seed {seed}, life {life}, after:\n{}", last.join("\n"));
        }
        trace.append(&mut world.trace);
    }
    trace
}

/// The one trace that all `traces` are.
pub fn agreed(seed: u64, traces: &[Vec<String>]) -> Vec<String> {
    for padded in &traces[1..] {
        for (at, (plain, other)) in traces[0].iter().zip(padded).enumerate() {
            let before = &padded[at.saturating_sub(20)..at];
            assert_eq!(plain, other, "seed {seed}, padded, after {before:#?}");
        }
        assert_eq!(traces[0].len(), padded.len());
    }
    traces[0].clone()
}

/// Guards against a generator that never reaches a construct.
pub fn assert_covered(trace: &[String]) {
    if !crate::is_long_run() {
        return;
    }
    let constructs = "push pop clear_to resume back reenter H ( done after every when finally \
                      Deferred Err caught panic fault previous";
    for start in constructs.split(' ') {
        let is_reached = trace.iter().any(|entry| entry.starts_with(start));
        assert!(is_reached, "no chart reached `{start}`");
    }
}
